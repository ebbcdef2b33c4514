"""Follows the log in batches, committing each batch's rows together with its position.

A projector can therefore be killed at any point, and two can safely run at once. The same holds for
a rebuild, which fills the staged tables and then swaps them in: any process can resume it.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, inspect, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from domain.events import BrokenStream
from domain.house.house import HOUSE, House
from infra.stores.casino import Casino, Entry
from projections.models import (
    balances,
    booking,
    desk,
    open_tables,
    payments,
    rounds,
    search_aids,
    sessions,
    transfers,
)
from projections.models.look_ahead import LookAhead
from projections.models.outcomes import add_outcomes
from projections.storage import staging
from projections.storage.database import Database
from projections.storage.outdated import is_outdated, mark_outdated
from projections.storage.own_database import UnfitDatabase
from projections.storage.schema import VERSION, metadata, progress
from projections.storage.swapping import swap
from projections.storage.transactions import Transaction, read_transactions
from projections.storage.widening import missing_columns, widen

EVENTS_IN_A_BATCH = 20_000
# Smaller, because updates to the live tables wait while a staged batch is written.
EVENTS_IN_A_STAGED_BATCH = 10_000
# How long a swap waits for readers to let go of the live tables, and its pause between tries.
SWAP_PATIENCE_SECONDS = 10.0
SWAP_PAUSE_SECONDS = 0.7

# In this order, after `booking`: each may read what the earlier ones wrote.
_PROJECTIONS = (
    balances.project,
    payments.project,
    rounds.project,
    sessions.project,
    open_tables.project,
    transfers.project,
    desk.project,
    search_aids.project,
)

_INCOMPATIBLE_ROW_ERRORS = (BrokenStream, IntegrityError, LookupError, TypeError, ValueError)

OnStep = Callable[[int, int], None]


class Progress(NamedTuple):
    position: int
    build: str


class _State(NamedTuple):
    """The one row of a progress table."""

    version: int
    position: int
    landmark: str
    build: str


class Projector:
    def __init__(self, casino: Casino, database: Database) -> None:
        self.casino = casino
        self.database = database
        self._look_ahead = LookAhead(casino)
        self._first_try_to_swap: dict[str, float] = {}

    def prepare(self) -> None:
        """Creates missing tables. Tables of another version are kept and marked for a rebuild."""
        self.database.discard_if_damaged()
        with self.database.reading() as connection:
            self._refuse_another_casinos(connection)
            if _is_prepared(connection):
                return
        with self.database.writing() as connection:
            if (live := _live_state(connection)) and live.version != VERSION:
                mark_outdated(connection)
                widen(connection)
            elif not _is_prepared(connection):
                _reset_tables(connection)

    def clear(self) -> None:
        """Empties the live tables. Unlike `rebuild`, this leaves searches and timers waiting."""
        self.database.discard_if_damaged(thorough=True)
        with self.database.writing() as connection:
            self._refuse_another_casinos(connection)
            _reset_tables(connection)

    def progress(self) -> Progress:
        with self.database.reading() as connection:
            live = _state(connection)
        # Rows that were made from some other log must not be shown as this one's.
        if live is None or (self.database.has_own_database and not self._follows_this_log(live)):
            return Progress(0, "")
        return Progress(live.position, live.build)

    def is_outdated(self) -> bool:
        with self.database.reading() as connection:
            return is_outdated(connection)

    def step(self, until: int | None = None) -> int:
        """Projects one batch, of commands that begin by `until`. Returns the position reached."""
        with self.database.writing() as connection:
            live = _state(connection)
            if live and self._follows_this_log(live):
                if live.version >= VERSION:
                    return self._step_from(connection, live.position, until)
                # If this release cannot update the outdated rows, fall through and start over.
                with suppress(*_INCOMPATIBLE_ROW_ERRORS), connection.begin_nested():
                    return self._step_from(connection, live.position, until)
            self._refuse_another_casinos(connection)
            _reset_tables(connection)
            return self._step_from(connection, 0, until)

    def follow(self, on_step: OnStep = lambda reached, head: None) -> None:
        """Updates the live tables to the log's current end, even if they are outdated."""
        head = self.casino.head()
        while True:
            reached = self.step()
            on_step(min(reached, head), head)
            if reached >= min(head, self.casino.head()):
                return

    def catch_up(self, on_step: OnStep = lambda reached, head: None) -> None:
        """Runs up to where the log ends now, and rebuilds the tables if they are outdated."""
        if not self.is_outdated():
            self.follow(on_step)
        while self.is_outdated():
            self._finish_rebuild(on_step)
            self.follow()

    def rebuild(self, on_step: OnStep = lambda reached, head: None) -> None:
        """Projects the whole log beside the live tables, which stay in use, and swaps."""
        self.database.discard_if_damaged(thorough=True)
        with self.database.writing() as connection:
            self._refuse_another_casinos(connection)
            staging.create_staged(connection, VERSION)
        self._finish_rebuild(on_step)
        self.catch_up(on_step)

    def staged_progress(self) -> Progress | None:
        """How far a rebuild has come, if one is under way."""
        with self.database.reading() as connection:
            staged = _staged_state(connection)
        return Progress(staged.position, staged.build) if staged else None

    def step_rebuild(self) -> bool:
        """Does the next step of a rebuild that is due or under way. Returns False if none is."""
        with self.database.reading() as connection:
            staged = _staged_state(connection)
            if staged is None and not _is_rebuild_due(connection):
                return False
        if staged and staged.version == VERSION and self._follows_this_log(staged):
            self._advance(staged)
            return True
        with self.database.writing() as connection:
            if _staged_state(connection) != staged:
                return True
            self._refuse_another_casinos(connection)
            if replaced := staging.tables_named(connection, staging.REPLACED):
                connection.exec_driver_sql(f'DROP TABLE "{replaced[0]}"')
            elif staged or is_outdated(connection):
                staging.create_staged(connection, VERSION)
        return True

    def _step_from(self, connection: Connection, position: int, until: int | None = None) -> int:
        batch = read_transactions(self.casino, position, EVENTS_IN_A_BATCH, until)
        return self._project(connection, *batch, until) if batch else position

    def _finish_rebuild(self, on_step: OnStep) -> None:
        while self.step_rebuild():
            if staged := self.staged_progress():
                on_step(staged.position, self.casino.head())

    def _advance(self, staged: _State) -> None:
        try:
            # Read before taking the lock, so that the live tables can be updated meanwhile.
            batch = read_transactions(self.casino, staged.position, EVENTS_IN_A_STAGED_BATCH)
            if batch:
                self._look_ahead_until(None).read_ahead(batch[0])
            with self.database.writing() as connection:
                if _staged_state(connection) != staged:
                    return
                if batch:
                    with staging.redirected(connection):
                        self._project(connection, *batch)
                size = sum(1 + len(each.entries) for each in batch[0]) if batch else 0
                if size >= EVENTS_IN_A_STAGED_BATCH or self._swap(connection, staged.build):
                    return
        except BrokenStream:
            # This rebuild can never finish, so drop its tables or another process would resume it.
            with self.database.writing() as connection:
                staging.drop_tables(connection, staging.STAGED)
            raise
        time.sleep(SWAP_PAUSE_SECONDS)

    def _swap(self, connection: Connection, build: str) -> bool:
        """Brings the staged tables to the log's end, so no reader sees older data, then swaps."""
        with staging.redirected(connection):
            staged = _state(connection)
            self._step_from(connection, staged.position if staged else 0)
        since = self._first_try_to_swap.get(build, time.monotonic())
        self._first_try_to_swap = {build: since}
        return swap(connection, insist=time.monotonic() - since >= SWAP_PATIENCE_SECONDS)

    def _project(
        self,
        connection: Connection,
        transactions: Sequence[Transaction],
        last: Entry,
        until: int | None = None,
    ) -> int:
        booking.project(connection, transactions, self._look_ahead_until(until))
        add_outcomes(self.casino, transactions)
        for project in _PROJECTIONS:
            project(connection, transactions)
        connection.execute(
            progress.update().values(position=last.position, landmark=_event_hash(last))
        )
        return last.position

    def _look_ahead_until(self, until: int | None) -> LookAhead:
        if (look_ahead := self._look_ahead).until != until:
            look_ahead = self._look_ahead = LookAhead(self.casino, until)
        look_ahead.refresh()
        return look_ahead

    def _refuse_another_casinos(self, connection: Connection) -> None:
        """Two casinos in one set of tables would each show the other's books."""
        if self.database.has_own_database and (theirs := booking.log_id_of(connection)):
            house = self.casino.load(HOUSE).state
            if not isinstance(house, House) or house.log_id != theirs:
                raise UnfitDatabase("with another casino's projections: give each casino its own")

    def _follows_this_log(self, state: _State) -> bool:
        if not state.position:
            return True
        entries = self.casino.read_log(state.position - 1, 1)
        return [state.landmark] == [_event_hash(entry) for entry in entries]


def _event_hash(entry: Entry) -> str:
    return hashlib.sha256(msgspec.json.encode(entry.recorded)).hexdigest()


def _state(connection: Connection) -> _State | None:
    found = connection.execute(select(*progress.c[_State._fields])).first()
    return _State(*found) if found else None


def _live_state(connection: Connection) -> _State | None:
    has_all_columns = all(column.table is not progress for column in missing_columns(connection))
    return _state(connection) if has_all_columns else None


def _staged_state(connection: Connection) -> _State | None:
    name = staging.staged(progress.name)
    if not inspect(connection).has_table(name):
        return None
    try:
        with staging.redirected(connection):
            return _state(connection)
    except DBAPIError:
        # Another process may have swapped the tables since they were looked up.
        connection.rollback()
        if inspect(connection).has_table(name):
            raise
        return None


def _is_prepared(connection: Connection) -> bool:
    live = None if missing_columns(connection) else _state(connection)
    return live is not None and live.version == VERSION


def _is_rebuild_due(connection: Connection) -> bool:
    return is_outdated(connection) or bool(staging.tables_named(connection, staging.REPLACED))


def _reset_tables(connection: Connection) -> None:
    if not staging.tables_named(connection, staging.LIVE):
        metadata.create_all(connection)
        staging.record_start(connection, VERSION)
        return
    staging.create_staged(connection, VERSION)
    swap(connection, insist=True)
    staging.drop_tables(connection, staging.REPLACED)
