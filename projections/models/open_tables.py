"""The shared tables that are open: for the lobby, and for the timer that runs their clocks."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection

from domain.tables.table import Table, TableClosed, TableOpened, evolve
from projections.storage.rows import Row, Rows
from projections.storage.schema import shared_tables
from projections.storage.transactions import Transaction, entries_of


def table_in(row: Row) -> Table:
    return msgspec.json.decode(row["state"], type=Table)


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    entries = entries_of(transactions, "table")
    rows = Rows(connection, shared_tables, (recorded.stream for _, recorded in entries))
    for position, recorded in entries:
        if isinstance(event := recorded.event, TableOpened):
            table = evolve(None, recorded)
            rows.add(
                position=position,
                id=table.id,
                game=event.game,
                kind=event.kind,
                currency=event.currency,
            )
        else:
            table = evolve(table_in(rows[recorded.stream]), recorded)
        rows[table.id].update(
            state=msgspec.json.encode(table).decode(),
            free_seats=table.opening.seats - len(table.seats),
            due_at_ms=table.due_at_ms(),
        )
    rows.save("state", "free_seats", "due_at_ms")
    if closed := [each.stream for _, each in entries if isinstance(each.event, TableClosed)]:
        connection.execute(shared_tables.delete().where(shared_tables.c.id.in_(closed)))
