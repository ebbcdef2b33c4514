"""Sessions that have not ended, for the timer that ends idle ones."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.accounts.session import SessionEnded, SessionOpened
from projections.storage.rows import Rows
from projections.storage.schema import open_sessions
from projections.storage.transactions import Transaction, entries_of


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    events = [recorded for _, recorded in entries_of(transactions, "session")]
    sessions = Rows(connection, open_sessions, (recorded.stream for recorded in events))
    for recorded in events:
        if isinstance(event := recorded.event, SessionOpened):
            sessions.add(id=recorded.stream, player=event.player, idle_limit_ms=event.idle_limit_ms)
        session = sessions[recorded.stream]
        session["idle_at_ms"] = recorded.at_ms + session["idle_limit_ms"]
    sessions.save("idle_at_ms")
    if ended := [each.stream for each in events if isinstance(each.event, SessionEnded)]:
        connection.execute(open_sessions.delete().where(open_sessions.c.id.in_(ended)))
