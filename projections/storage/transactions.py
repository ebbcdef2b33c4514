"""The log read as whole commands, so that no projection ever shows half of one."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from domain.aggregates import EVENTS
from domain.command import CommandRecorded
from domain.events import BrokenStream
from domain.house.house import House
from infra.stores.casino import Casino, Entry

_KINDS = {event: topic.partition(".")[0] for topic, event in EVENTS.items()}


class Transaction(Struct):
    """A command and its events. `booking` fills in `day`, `hour` and the `house` before it ran."""

    position: int
    at_ms: int
    command: CommandRecorded
    record: Entry
    entries: list[Entry]
    # The same entries by their kind of stream, so that a projection need not look through all.
    by_kind: dict[str, list[Entry]]
    day: date = date.min
    hour: int = 0
    house: House = House("", "")
    # By round and seat, the words for each round that this command ended.
    outcomes: dict[tuple[str, int], str] = {}


def read_transactions(
    casino: Casino, after: int, limit: int, until: int | None = None
) -> tuple[list[Transaction], Entry] | None:
    """Reads whole commands, about `limit` events in all. Also returns the last entry read."""
    entries = casino.read_log(after, limit)
    if until is not None:
        entries = [entry for entry in entries if entry.position <= until]
    if not entries:
        return None
    transactions, start = [], 0
    while start < len(entries):
        position, recorded = entries[start]
        if not isinstance(command := recorded.event, CommandRecorded):
            raise BrokenStream(f"the event at position {position} belongs to no command")
        end = start + 1 + command.event_count
        if end > len(entries):
            entries += casino.read_log(entries[-1].position, end - len(entries))
            if end > len(entries):
                raise BrokenStream(f"the command at position {position} lacks events")
        own = entries[start + 1 : end]
        transactions.append(
            Transaction(position, recorded.at_ms, command, entries[start], own, _by_kind(own))
        )
        start = end
    return transactions, entries[-1]


def entries_of(transactions: Sequence[Transaction], kind: str) -> list[Entry]:
    return [entry for transaction in transactions for entry in transaction.by_kind.get(kind, ())]


def _by_kind(entries: list[Entry]) -> dict[str, list[Entry]]:
    by_kind = defaultdict(list)
    for entry in entries:
        by_kind[_KINDS[type(entry.recorded.event)]].append(entry)
    return dict(by_kind)
