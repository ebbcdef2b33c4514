"""Noticing, before anything is written, that a later release has been using the store."""

from domain.events import BrokenStream, LaterFormat
from infra.stores.casino import Casino
from infra.stores.codec import read_event

# Bounded, so that a start does not slow with the log's age. Older events are met when read.
NEWEST_POSITIONS_CHECKED = 50_000
_PAGE = 5000


def refuse_later_format(casino: Casino, newest: int | None = NEWEST_POSITIONS_CHECKED) -> None:
    """Raises LaterFormat. With no `newest` it reads the whole log."""
    head = casino.head()
    after = max(head - (newest or head), 0)
    while after < head and (rows := casino.read_rows(after, _PAGE)):
        for _, stream, version, topic, state in rows:
            try:
                read_event(stream, version, topic, state)
            except LaterFormat:
                raise
            except BrokenStream:
                # Damage is for `verify` to describe.
                continue
        after = rows[-1][0]
