"""Finds the events that give notices, from the log alone and with a bound on the work."""

import hashlib
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from domain.accounts import account
from domain.accounts.standing import StatusChanged
from domain.command import CommandRecorded
from domain.events import BrokenStream, Event, Recorded
from domain.house.alert_board import AlertCleared, AlertRaised
from domain.house.custody import LogRestored
from domain.house.days import ClockCorrected, DayClosed
from domain.proof.leaves import leaf_of
from domain.protection import events as protection
from infra.stores.casino import Casino
from infra.stores.codec import read_event
from infra.stores.store import StoredRow
from projections.notices.cursors import Record, locate

MOST_EVENTS_IN_A_SEARCH = 50_000

_FIRST_READ, _LARGEST_READ = 200, 5000

# The types that each event can give.
_TYPES: dict[type[Event], tuple[str, ...]] = {
    account.Paid: ("round.settled",),
    account.RoundUndone: ("round.voided",),
    account.PaymentBegun: ("payment.requested",),
    account.PaymentCompleted: ("payment.confirmed",),
    account.PaymentDropped: ("payment.cancelled",),
    account.PaymentUndone: ("payment.reversed",),
    account.PaymentRedone: ("payment.reinstated",),
    account.Adjusted: ("balance.adjusted",),
    StatusChanged: ("status.changed",),
    protection.LimitSet: ("limit.set", "limit.requested"),
    protection.LimitConfirmed: ("limit.set",),
    protection.ReturnRequested: ("exclusion.return_requested",),
    protection.ExclusionBegun: ("exclusion.begun",),
    protection.ExclusionAdded: ("exclusion.begun", "exclusion.carried", "exclusion.imported"),
    protection.ExclusionEnded: ("exclusion.ended",),
    protection.ExclusionWithdrawn: ("exclusion.withdrawn",),
    DayClosed: ("day.closed", "day.totals"),
    ClockCorrected: ("day.corrected",),
    AlertRaised: ("alert.raised",),
    AlertCleared: ("alert.cleared",),
    LogRestored: ("log.restored",),
}


class Source(NamedTuple):
    """What one notice is drawn from: a `part` of the command's event of this `number`."""

    type: str
    record: Record
    number: int
    part: int
    row: StoredRow
    recorded: Recorded

    @property
    def id(self) -> str:
        """It rests on stored bytes alone, which never change. Receivers keep it: never alter it."""
        text = f"{self.record.digest} {self.part} ".encode() + leaf_of(*self.row[1:])
        return f"ntc_{hashlib.sha256(text).hexdigest()[:32]}"

    @property
    def cursor(self) -> str:
        """The place just before the notice."""
        return self.record.cursor(self.number, self.part)

    @property
    def cursor_after(self) -> str:
        return self.record.cursor(self.number, self.part + 1)


class Found(NamedTuple):
    """`cursor` is where the search ended. `next_at_ms` is the time there, unless the log ends."""

    sources: list[Source]
    cursor: str
    next_at_ms: int | None


def find(
    casino: Casino,
    cursor: str,
    types: frozenset[str],
    limit: int,
    until: int,
    most_events: int = MOST_EVENTS_IN_A_SEARCH,
) -> Found:
    """Searches from the cursor up to the position `until`, which must end a command."""
    start, topics = locate(casino, cursor), _topics_of(types)
    sources: list[Source] = []
    opening: StoredRow | None = None
    number = 0
    for row in _rows(casino, start.position - 1, until):
        if row[3] == CommandRecorded.topic:
            opening, number = row, 0
        elif opening is None:
            raise BrokenStream(f"the event at position {row[0]} belongs to no command")
        else:
            number += 1
        is_first_command = opening[0] == start.position
        if is_first_command and number < start.event:
            continue
        first_part = start.part if is_first_command and number == start.event else 0
        if (most_events := most_events - 1) < 0:
            record = Record.of(opening)
            return Found(sources, record.cursor(number, first_part), record.at_ms)
        if row[3] in topics:
            for source in _sources(opening, number, row, types, first_part):
                if len(sources) == limit:
                    return Found(sources, source.cursor, source.recorded.at_ms)
                sources.append(source)
    return Found(sources, Record.of(opening).cursor(number + 1) if opening else cursor, None)


def _rows(casino: Casino, after: int, until: int) -> Iterator[StoredRow]:
    """Reads little at first, because most searches end soon."""
    size = _FIRST_READ
    while after < until and (rows := casino.read_rows(after, size)):
        yield from (row for row in rows if row[0] <= until)
        after, size = rows[-1][0], min(2 * size, _LARGEST_READ)


def _sources(
    opening: StoredRow, number: int, row: StoredRow, types: Collection[str], first_part: int
) -> Iterator[Source]:
    recorded = read_event(*row[1:])
    for part, name in enumerate(_types_of(recorded.event)):
        if part >= first_part and name in types:
            yield Source(name, Record.of(opening), number, part, row, recorded)


def _types_of(event: Event) -> tuple[str, ...]:
    """A notice's place in this list is in its id, so a new type goes at the end."""
    match event:
        case account.Paid(ending=None):
            return ()
        case DayClosed(totals=totals):
            return ("day.closed", *("day.totals" for _ in totals))
        case protection.LimitSet(needs_confirmation=awaits):
            # A receiver takes `limit.set` to mean that the limit will change.
            return ("limit.requested" if awaits else "limit.set",)
        case protection.ExclusionAdded(origin=origin, source=source):
            how = "carried" if source else "imported" if origin == "import" else "begun"
            return (f"exclusion.{how}",)
    return _TYPES[type(event)]


@lru_cache(maxsize=128)
def _topics_of(types: frozenset[str]) -> set[str]:
    return {event.topic for event, names in _TYPES.items() if types.intersection(names)}
