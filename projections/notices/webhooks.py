"""How far each webhook's deliveries have come, as any process can see it.

The log holds where they began and an occasional mark. The exact place is in a table that a rebuild
leaves alone. If that table is lost, notices are sent again from the last mark.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sqlalchemy import BigInteger, Column, MetaData, Table, Text, select

from domain.house.webhook import WebhookMark
from infra.commands.webhooks import add_webhook, webhook_stream
from infra.runner.pit import Pit
from infra.system.errors import Unavailable
from projections.notices.cursors import (
    UnknownCursor,
    cursor_at_end,
    cursor_at_time,
    locate,
    time_of,
)
from projections.notices.finding import find
from projections.storage.database import Database

LATE_AFTER_MS = 60_000

_EVENTS_SEARCHED_FOR_LAG = 2000

_deliveries = Table(
    "webhook_deliveries",
    MetaData(),
    Column("name", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("run", "cursor")),
    *(Column(name, BigInteger) for name in ("delivered_at_ms", "failed_at_ms", "failing_since_ms")),
    *(Column(name, Text) for name in ("failure", "gone_url")),
)


class Progress(NamedTuple):
    """`gone_url` is the address that answered 410. Nothing more is sent there in this run."""

    run: str
    cursor: str
    delivered_at_ms: int | None = None
    failed_at_ms: int | None = None
    failing_since_ms: int | None = None
    failure: str | None = None
    gone_url: str | None = None


class Mark(NamedTuple):
    run: str
    cursor: str
    at_ms: int


class Status(NamedTuple):
    """`waiting_since_ms` is the time of the oldest notice that is not delivered, if any is."""

    name: str
    progress: Progress
    is_gone: bool
    waiting_since_ms: int | None

    def lag_ms(self, now_ms: int) -> int:
        return 0 if self.waiting_since_ms is None else max(0, now_ms - self.waiting_since_ms)


class Webhooks:
    """The webhooks in the settings. Methods that are not `async` block."""

    def __init__(self, pit: Pit, database: Database) -> None:
        self.settings = pit.settings.webhook_settings()
        self._pit = pit
        self._database = database
        self._has_table = False

    def check_secrets(self) -> None:
        for name, webhook in self.settings.items():
            webhook.signing_keys(name)

    async def add_new_ones(self) -> None:
        """A new name begins at the log's end. This runs before play, so that it misses nothing."""
        for name in self.settings:
            if await asyncio.to_thread(self.mark, name) is None:
                await add_webhook(self._pit, name, await asyncio.to_thread(self._start_of, name))

    def mark(self, name: str) -> Mark | None:
        casino, stream = self._pit.casino, webhook_stream(name)
        version = casino.stale({stream: 0}).get(stream, 0)
        for recorded in casino.read_stream(stream, max(1, version), version):
            if isinstance(event := recorded.event, WebhookMark):
                return Mark(event.run, event.cursor, recorded.at_ms)
        return None

    def progress(self, name: str, mark: Mark) -> Progress:
        if (saved := self._saved(name)) and saved.run == mark.run:
            with suppress(UnknownCursor):
                if locate(self._pit.casino, saved.cursor) >= locate(self._pit.casino, mark.cursor):
                    return saved
        return Progress(mark.run, mark.cursor)

    def save(self, name: str, progress: Progress) -> None:
        with self._table(), self._database.writing() as connection:
            values, own = progress._asdict(), _deliveries.c.name == name
            if not connection.execute(_deliveries.update().where(own), values).rowcount:
                connection.execute(_deliveries.insert(), {"name": name, **values})

    def statuses(self) -> list[Status]:
        return [status for name in sorted(self.settings) if (status := self.status(name))]

    def status(self, name: str) -> Status | None:
        if name not in self.settings or (mark := self.mark(name)) is None:
            return None
        casino, webhook = self._pit.casino, self.settings[name]
        progress, types = self.progress(name, mark), webhook.wanted_types(name)
        found = find(casino, progress.cursor, types, 0, casino.head(), _EVENTS_SEARCHED_FOR_LAG)
        return Status(name, progress, progress.gone_url == webhook.url, found.next_at_ms)

    def _saved(self, name: str) -> Progress | None:
        query = select(*_deliveries.c[Progress._fields]).where(_deliveries.c.name == name)
        with self._table(), self._database.reading() as connection:
            row = connection.execute(query).first()
        return Progress(*row) if row else None

    def _start_of(self, name: str) -> str:
        """If the table knows a name that the log does not, the log was put back to before it."""
        with suppress(Unavailable):
            if saved := self._saved(name):
                return cursor_at_time(self._pit.casino, time_of(saved.cursor))
        return cursor_at_end(self._pit.casino)

    @contextmanager
    def _table(self) -> Iterator[None]:
        """Makes the table on first use, and again after a failure, which may have been its loss."""
        if not self._has_table:
            self._database.discard_if_damaged()
            with self._database.writing() as connection:
                _deliveries.metadata.create_all(connection)
            self._has_table = True
        try:
            yield
        except Unavailable:
            self._has_table = False
            raise
