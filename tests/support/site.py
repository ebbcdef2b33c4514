"""A casino served over loopback from a thread, so that a test can move its clock."""

import asyncio
import sqlite3
import threading
from concurrent.futures import Future
from contextlib import closing
from datetime import datetime

import psycopg

from api.bootstrap import open_services, prepare
from api.http.app import create_app
from api.server import address_of, answer_http, listen
from domain.games.shuffle import shuffled_shoe
from infra.commands.house import create_key
from infra.runner.callers import THE_CONSOLE, Call
from projections.processes.day_closing import close_days_that_are_over
from projections.processes.timeouts import time_out
from tests.support.client import Staff, ok


class Clock:
    def __init__(self, moment="2026-01-01T12:00:00Z"):
        self.set(moment)

    def set(self, moment):
        self.now_ms = int(datetime.fromisoformat(moment).timestamp() * 1000)

    def __call__(self):
        return self.now_ms

    def advance(self, *, hours=0, minutes=0, seconds=0):
        self.now_ms += int(((hours * 60 + minutes) * 60 + seconds) * 1000)


class Site:
    def __init__(self, config, clock=None, *, background=True):
        self.config = config
        self.clock = clock or Clock()
        self._background = background

    def __enter__(self):
        ready = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)))
        self._thread.start()
        self.url = ready.result(60)
        _, key = self.run(create_key(self.pit, Call(THE_CONSOLE), "admin", "tests"))
        self.admin = Staff.at(self.url, key)
        return self

    def __exit__(self, *_):
        self.admin.http.close()
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        try:
            async with open_services(self.config, self.clock) as self.services:
                self.pit = self.services.pit
                await prepare(self.services)
                with listen("127.0.0.1", 0) as listener:
                    work = [answer_http(create_app(self.services), listener, self._stop)]
                    if self._background:
                        work.append(self.services.background().run(self._stop))
                    ready.set_result(address_of(listener))
                    await asyncio.gather(*work)
        except Exception as error:
            ready.set_exception(error)

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)

    def run_timers(self):
        projector = self.services.projector
        projector.catch_up()
        self.run(time_out(self.pit, self.services.queries))
        # A day is cut, and closed once the cut has been projected.
        for _ in range(2):
            self.run(close_days_that_are_over(self.pit, projector.database))
            projector.catch_up()

    def report(self, name, **query):
        self.services.projector.catch_up()
        days = {} if query.keys() & {"from", "to", "period"} else {"period": "ltd"}
        return ok(self.admin.get(f"/v1/reports/{name}", **days, **query))

    def log(self):
        return [entry.recorded for entry in self.pit.casino.read_log(0, 100_000)]

    def next_seed(self, player_or_table):
        """Only the holder of the master key can know this."""
        return self.pit.master_keys.unseal(self.pit.casino.load(player_or_table.id).state.seed)

    def seed_for(self, player, ranks, decks=6):
        return seed_for(self.next_seed(player), ranks, decks)

    def deal(self, player, ranks="T 789 789 T", amount=1000, key=None):
        """By default an open round: 17 to 19 against 17 to 19."""
        return ok(player.bet(amount, key=key, client_seed=self.seed_for(player, ranks)), 201)


def seed_for(server_seed, ranks, decks=6, after=""):
    """A client seed under which the shoe begins with a card from each group; T is any ten."""
    wanted = ["TJQK" if group == "T" else group for group in ranks.split()]
    for attempt in range(10**7):
        shoe = shuffled_shoe(server_seed, f"{after}{attempt}", decks)
        cards = []
        for allowed, card in zip(wanted, shoe, strict=False):
            if card[0] not in allowed or card in cards:
                break
            cards.append(card)
        else:
            return str(attempt)
    raise LookupError(ranks)


def sql(config, *statements):
    """Runs statements on the log's database as its administrator could; gives the last rows."""
    if config.database_url:
        connection = psycopg.connect(config.database_url, autocommit=True)
    else:
        connection = sqlite3.connect(config.data / "events.db", isolation_level=None)
    with closing(connection):
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def forge(config, round_id, version, change):
    """Rewrites a stored event, behind the triggers' back."""
    where = f"WHERE originator_id = '{round_id}' AND originator_version = {version}"
    state = change(bytes(sql(config, f"SELECT state FROM events {where}")[0][0]).decode())
    digits = state.encode().hex()
    value = f"'\\x{digits}'" if config.database_url else f"x'{digits}'"
    tamper(config, f"UPDATE events SET state = {value} {where}")


def tamper(config, *statements):
    """`@position` is the column that orders the log."""
    if config.database_url:
        unlock, column = ["ALTER TABLE events DISABLE TRIGGER USER"], "notification_id"
    else:
        triggers = ("refuse_update", "refuse_delete", "only_append")
        unlock, column = [f"DROP TRIGGER IF EXISTS events_{name}" for name in triggers], "rowid"
    return sql(config, *unlock, *(each.replace("@position", column) for each in statements))
