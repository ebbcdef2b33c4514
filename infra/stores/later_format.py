"""Detects, before anything is written, that a later release has been using the store."""

from domain.events import BrokenStream, LaterFormat
from infra.stores.casino import Casino
from infra.stores.codec import read_event

# Bounded, so that startup does not slow as the log grows. Older events are checked when read.
NEWEST_POSITIONS_CHECKED = 50_000


def refuse_later_format(casino: Casino, newest: int | None = NEWEST_POSITIONS_CHECKED) -> None:
    """Raises LaterFormat if a later release wrote one of the `newest` events (None means all)."""
    head = casino.head()
    for rows in casino.pages(max(head - (newest or head), 0), head):
        for _, stream, version, topic, state in rows:
            try:
                read_event(stream, version, topic, state)
            except LaterFormat:
                raise
            except BrokenStream:
                # Damage is for `verify` to describe.
                continue
