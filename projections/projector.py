"""Follows the log in batches, committing each batch's rows together with its position.

So it can be killed anywhere, and two of them can run at once without harm.
"""

import hashlib
import secrets
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, inspect, select

from infra.casino import Casino, Entry
from projections import balances, booking, payments, rounds, sessions, shared_tables
from projections.database import Database
from projections.tables import VERSION, metadata, progress
from projections.transactions import read_transactions

EVENTS_IN_A_BATCH = 20_000

# In this order: each may read what the earlier ones wrote.
_PROJECTIONS = (
    booking.project,
    balances.project,
    payments.project,
    rounds.project,
    sessions.project,
    shared_tables.project,
)


class Progress(NamedTuple):
    position: int
    build: str


class Projector:
    def __init__(self, casino: Casino, database: Database) -> None:
        self.casino = casino
        self.database = database

    def prepare(self) -> None:
        """Makes the tables, unless this version of them is there already."""
        self.database.discard_if_damaged()
        with self.database.writing() as connection:
            present = set(inspect(connection).get_table_names()) >= metadata.tables.keys()
            if not present or connection.scalar(select(progress.c.version)) != VERSION:
                _start_afresh(connection)

    def clear(self) -> None:
        self.database.discard_if_damaged(thorough=True)
        with self.database.writing() as connection:
            _start_afresh(connection)

    def progress(self) -> Progress:
        with self.database.reading() as connection:
            found = connection.execute(select(progress.c.position, progress.c.build)).first()
        return Progress(*found) if found else Progress(0, "")

    def step(self, until: int | None = None) -> int:
        """Projects one batch, of commands that begin by `until`. Returns the position reached."""
        with self.database.writing() as connection:
            position: int
            version, position, landmark = connection.execute(
                select(progress.c.version, progress.c.position, progress.c.landmark)
            ).one()
            if version < VERSION or not self._follows_this_log(position, landmark):
                _start_afresh(connection)
                position = 0
            batch = read_transactions(self.casino, position, EVENTS_IN_A_BATCH, until)
            if batch is None:
                return position
            transactions, last = batch
            for project in _PROJECTIONS:
                project(connection, transactions)
            connection.execute(
                progress.update().values(position=last.position, landmark=_landmark(last))
            )
            return last.position

    def catch_up(self, on_step: Callable[[int, int], None] = lambda reached, head: None) -> None:
        """Runs up to where the log ends now."""
        head = self.casino.head()
        while True:
            reached = self.step()
            on_step(min(reached, head), head)
            if reached >= min(head, self.casino.head()):
                return

    def _follows_this_log(self, position: int, landmark: str) -> bool:
        if not position:
            return True
        return [landmark] == [_landmark(entry) for entry in self.casino.read_log(position - 1, 1)]


def _landmark(entry: Entry) -> str:
    return hashlib.sha256(msgspec.json.encode(entry.recorded)).hexdigest()


def _start_afresh(connection: Connection) -> None:
    # Readers of a snapshot lock this table first, so taking it first rules out a deadlock.
    progress.drop(connection, checkfirst=True)
    metadata.drop_all(connection)
    metadata.create_all(connection)
    connection.execute(
        progress.insert().values(
            version=VERSION, position=0, landmark="", build=secrets.token_hex(8)
        )
    )
