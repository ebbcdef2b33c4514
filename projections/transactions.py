"""The log read as whole commands, so that no projection ever shows half of one."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from domain.command import CommandRecorded
from domain.events import BrokenStream
from domain.house import House
from infra.casino import Casino, Entry


class Transaction(Struct):
    """`booking` fills in the gaming day that it is booked on, and the house as it found it."""

    position: int
    at_ms: int
    command: CommandRecorded
    entries: list[Entry]
    day: date = date.min
    house: House = House("", "")


def read_transactions(
    casino: Casino, after: int, limit: int, until: int | None = None
) -> tuple[list[Transaction], Entry] | None:
    """About `limit` events' worth of commands, and the last entry among them."""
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
        transactions.append(
            Transaction(position, recorded.at_ms, command, entries[start + 1 : end])
        )
        start = end
    return transactions, entries[-1]


def entries_of(transactions: Sequence[Transaction], topic_prefix: str) -> list[Entry]:
    return [
        entry
        for transaction in transactions
        for entry in transaction.entries
        if entry.recorded.event.topic.startswith(topic_prefix)
    ]
