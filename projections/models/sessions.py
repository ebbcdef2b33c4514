"""Sessions that have not ended, for the timer that ends idle ones."""

from collections.abc import Sequence

from msgspec.structs import asdict
from sqlalchemy import Connection

from domain.accounts.session import SessionEnded, SessionOpened
from projections.storage.rows import Rows
from projections.storage.schema import open_sessions
from projections.storage.transactions import Transaction, entries_of


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    entries = entries_of(transactions, "session")
    events = [recorded for _, recorded in entries]
    sessions = Rows(connection, open_sessions, (recorded.stream for recorded in events))
    for position, recorded in entries:
        if isinstance(event := recorded.event, SessionOpened):
            opened = {"position": position, "opened_at_ms": recorded.at_ms}
            sessions.add(id=recorded.stream, **opened, **asdict(event))
        session = sessions[recorded.stream]
        session["idle_at_ms"] = recorded.at_ms + session["idle_limit_ms"]
    sessions.save("idle_at_ms")
    if ended := [each.stream for each in events if isinstance(each.event, SessionEnded)]:
        connection.execute(open_sessions.delete().where(open_sessions.c.id.in_(ended)))
