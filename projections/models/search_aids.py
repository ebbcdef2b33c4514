"""Two small tables that tell a search where in a large one to look."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from domain.accounts.account import AccountOpened
from domain.house.calendar import QUARTER_HOUR_MS
from projections.storage.case_folding import case_folded
from projections.storage.rows import Rows
from projections.storage.schema import name_blocks, time_spans
from projections.storage.transactions import Transaction, entries_of

NAMES_IN_A_BLOCK = 64


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    _note_times(connection, transactions)
    _note_names(connection, transactions)


def _note_times(connection: Connection, transactions: Sequence[Transaction]) -> None:
    firsts = {each.at_ms // QUARTER_HOUR_MS: each for each in reversed(transactions)}
    lasts = {each.at_ms // QUARTER_HOUR_MS: each for each in transactions}
    spans = Rows(connection, time_spans, firsts)
    for quarter, last in lasts.items():
        span = spans.tally(quarter, first_position=firsts[quarter].position)
        span["last_position"] = (last.entries or [last.record])[-1].position
    spans.save("last_position")


def _note_names(connection: Connection, transactions: Sequence[Transaction]) -> None:
    named = [
        (position, recorded.event.external_id)
        for position, recorded in entries_of(transactions, "account")
        if type(recorded.event) is AccountOpened and recorded.event.external_id
    ]
    if not named:
        return
    number = connection.scalar(select(func.max(name_blocks.c.id))) or 0
    blocks = Rows(connection, name_blocks, [number])
    for position, name in named:
        if number in blocks and blocks[number]["count"] >= NAMES_IN_A_BLOCK:
            number += 1
        block = blocks.tally(number, first_position=position, count=0, names="")
        block["last_position"] = position
        block["count"] += 1
        block["names"] += f"{case_folded(name)}\n"
    blocks.save("last_position", "count", "names")
