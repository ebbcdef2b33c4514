"""Places among the notices. They name a command, since a restore may renumber the positions."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple, Self

from domain.command import CommandRecorded
from domain.house.custody import LogRestored
from domain.house.house import HOUSE
from domain.proof.leaves import leaf_of
from domain.refusals import BadInput
from infra.stores.casino import Casino
from infra.stores.codec import read_event
from infra.stores.store import StoredRow

BEGINNING = "0"
CURSOR_PATTERN = "^(0|[0-9a-f]{32}-[0-9a-f]{12}-[0-9]{1,15}-[0-9]{1,9}-[0-9]{1,9})$"

# Servers' clocks differ a little, so a search by time also looks this many positions back.
_OUT_OF_ORDER = 2000


class UnknownCursor(BadInput):
    def __init__(self) -> None:
        super().__init__("cursor", "is not from this log")


class Record(NamedTuple):
    """The record that opens a command. `digest` tells it from one of the same id that was lost."""

    position: int
    stream: str
    digest: str
    at_ms: int

    @classmethod
    def of(cls, row: StoredRow) -> Self:
        digest = hashlib.sha256(leaf_of(*row[1:])).hexdigest()
        return cls(row[0], row[1], digest, read_event(*row[1:]).at_ms)

    def cursor(self, event: int = 0, part: int = 0) -> str:
        """The place before that notice of that event. The record itself is event 0."""
        return f"{self.stream}-{self.digest[:12]}-{self.at_ms}-{event}-{part}"


class Place(NamedTuple):
    """Reading starts with the command at `position`, and skips what lies before the rest."""

    position: int
    event: int = 0
    part: int = 0


def locate(casino: Casino, cursor: str) -> Place:
    """A cursor into what a restore has lost leads to the first command after the loss."""
    if cursor == BEGINNING:
        return Place(1)
    stream, _, _, event, part = cursor.split("-")
    for position in casino.positions(stream, 1, 1):
        for row in casino.read_rows(position - 1, 1):
            if _is_record(row) and cursor.startswith(Record.of(row).cursor().removesuffix("0-0")):
                return Place(position, int(event), int(part))
    for recorded in casino.read_stream(HOUSE, 1, casino.stale({HOUSE: 0}).get(HOUSE, 0)):
        if isinstance(recorded.event, LogRestored) and recorded.at_ms >= time_of(cursor):
            [position] = casino.positions(HOUSE, recorded.version, recorded.version)
            declared = Place(next(_records_back_from(casino, position))[0])
            # After a failover, play may have gone on before anyone declared the restore.
            return min(declared, locate(casino, cursor_at_time(casino, time_of(cursor))))
    raise UnknownCursor


def time_of(cursor: str) -> int:
    return 0 if cursor == BEGINNING else int(cursor.split("-")[2])


def cursor_at_end(casino: Casino) -> str:
    head = casino.head()
    if (row := next(_records_back_from(casino, head), None)) is None:
        return BEGINNING
    record = read_event(*row[1:]).event
    return Record.of(row).cursor(
        1 + (record.event_count if isinstance(record, CommandRecorded) else 0)
    )


def cursor_at_time(casino: Casino, at_ms: int) -> str:
    """The place before the first command of that time or later."""
    end = cursor_at_end(casino)
    low, high = 0, casino.head()
    while low < high:
        middle = (low + high) // 2
        if any(entry.recorded.at_ms < at_ms for entry in casino.read_log(middle, 1)):
            low = middle + 1
        else:
            high = middle
    for rows in casino.pages(max(0, low - _OUT_OF_ORDER), low + 1, _OUT_OF_ORDER + 1):
        for record in map(Record.of, filter(_is_record, rows)):
            if record.at_ms >= at_ms:
                return record.cursor()
    return end


def _is_record(row: StoredRow) -> bool:
    return row[3] == CommandRecorded.topic


def _records_back_from(casino: Casino, position: int) -> Iterator[StoredRow]:
    reach = 64
    while position > 0:
        start = max(0, position - reach)
        rows = reversed(casino.read_rows(start, reach))
        yield from (row for row in rows if row[0] <= position and _is_record(row))
        position, reach = start, min(4 * reach, 4096)
