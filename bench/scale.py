"""Whether anything slows, or needs more memory, as a casino or one account grows old."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import uvloop

from bench.filling import external_id, settle
from bench.large_casinos import filled, serving
from bench.lines import Figure, Line, Lines
from bench.pages import BANKER, customer, visits
from bench.timing import medians_ms, megabytes_of, run
from infra.config.settings import Config
from tests.support.client import Staff, ok
from tests.support.postgres import Postgres
from tests.support.processes import Server

ROUNDS_FOR_EACH_PLAYER = 100
MOST_MEGABYTES = 300
STATEMENT_LINES = 34_000


class Pair:
    """A large casino, and one a tenth of its size."""

    def __init__(self, folder: Path, rounds: int, postgres: Postgres | None) -> None:
        self.store = "PostgreSQL" if postgres else "SQLite"
        self.sizes = (rounds, rounds // 10)
        self.players = [size // ROUNDS_FOR_EACH_PLAYER for size in self.sizes]
        self.casinos = [
            filled(folder, size, players, postgres)
            for size, players in zip(self.sizes, self.players, strict=True)
        ]
        for casino, size in zip(self.casinos, self.sizes, strict=True):
            uvloop.run(settle(casino, size))

    def line(self, what: str, values: list[float], unit: str) -> Line:
        large, small = (Figure(value, unit) for value in values)
        title = f"{self.store}, {self.sizes[0]:,} rounds against {self.sizes[1]:,}"
        return Line(f"{title}: {what}", large, small, most=1.5)

    def peak(self, what: str, megabytes: float) -> Line:
        title = f"{self.store}, {self.sizes[0]:,} rounds: memory of {what}"
        return Line(title, Figure(megabytes, "MB"), most=MOST_MEGABYTES)


def page_lines(pair: Pair) -> Lines:
    starts = [[_start_up_seconds(casino) for casino in pair.casinos] for _ in range(3)]
    yield pair.line("start-up", [sorted(own)[1] for own in zip(*starts, strict=True)], "s")
    with ExitStack() as stack:
        served = [stack.enter_context(serving(casino)) for casino in pair.casinos]
        both = [
            visits(staff, count) for (_, staff), count in zip(served, pair.players, strict=True)
        ]
        for what in both[0]:
            yield pair.line(what, medians_ms([own[what] for own in both], times=30), "ms")
        yield pair.peak("the server", megabytes_of(served[0][0].process.pid))


def history_lines(pair: Pair) -> Lines:
    """The commands that read the whole log."""
    export = pair.casinos[0].data / "export.jsonl"
    commands = {"rebuild": [], "export": ["--out", export], "verify": [export]}
    runs = [
        {name: run(own, name, *more) for name, more in commands.items()} for own in pair.casinos
    ]
    export.unlink()
    for name in commands:
        times = [own[name].seconds / size * 1e6 for own, size in zip(runs, pair.sizes, strict=True)]
        yield pair.line(f"`{name}`, for each round", times, "µs")
        yield pair.peak(f"`{name}`", runs[0][name].megabytes)


def aged_account_lines(folder: Path, postgres: Postgres | None) -> Lines:
    """A round of baccarat has a line for its stake, and more than half have one for a payout."""
    store, rounds = "PostgreSQL" if postgres else "SQLite", STATEMENT_LINES * 100 // 153
    casino = filled(folder, rounds, 1, postgres)
    uvloop.run(settle(casino, rounds))
    with serving(casino) as (_, staff):
        own = {"player": external_id(0), "from": "2000-01-01", "to": "today"}
        lines = len(ok(staff.get("/v1/reports/statement", **own))["rows"])
        for form in ("json", "csv"):
            [ms] = medians_ms([lambda f=form: _download(staff, "statement", format=f, **own)], 5)
            what = f"{store}: a statement of {lines:,} lines, as {form.upper()}"
            yield Line(what, Figure(ms / 1000, "s"), most=1)
        players = (customer(staff, 0), staff.new_player())
        old, new = medians_ms([lambda p=each: ok(p.bet(**BANKER)) for each in players], times=300)
    what = f"{store}: a bet on an account with {rounds:,} rounds"
    yield Line(what, Figure(old, "ms"), Figure(new, "ms", "new account"), most=1.2)


def report_lines(folder: Path, rounds: int, postgres: Postgres | None) -> Lines:
    """The journal is the largest report: it has a row for each posting."""
    casino = filled(folder, rounds, rounds // ROUNDS_FOR_EACH_PLAYER, postgres)
    uvloop.run(settle(casino, rounds))
    with serving(casino) as (server, staff), ThreadPoolExecutor(1) as thread:
        player, reader = staff.new_player(10**6), Staff.at(server.url, staff.secret)
        quiet, busy = [], []
        for _ in range(2):
            quiet += medians_ms([lambda: ok(player.bet(**BANKER))], times=300)
            report = thread.submit(_download, reader, "journal", format="csv", period="ltd")
            while not report.done():
                busy += medians_ms([lambda: ok(player.bet(**BANKER))], times=1)
            report.result()
    what = (
        f"{'PostgreSQL' if postgres else 'SQLite'}: a bet during the journal of {rounds:,} rounds"
    )
    during, usual = statistics.median(busy), statistics.mean(quiet)
    yield Line(what, Figure(during, "ms"), Figure(usual, "ms", "otherwise"), most=1.5)


def memory_lines(folder: Path, players: int, postgres: Postgres | None) -> Lines:
    """Each of the players has deposited and played a round."""
    casino = filled(folder, players, players, postgres)
    export, backup = casino.data / "export.jsonl", casino.data / "backup.zip"

    def peak(what: str, megabytes: float) -> Line:
        title = f"{'PostgreSQL' if postgres else 'SQLite'}, {players:,} players: memory of {what}"
        return Line(title, Figure(megabytes, "MB"), most=MOST_MEGABYTES)

    yield peak("`rebuild`", run(casino, "rebuild").megabytes)
    uvloop.run(settle(casino, players))
    try:
        yield peak("`export`", run(casino, "export", "--out", export).megabytes)
        yield peak("`backup`", run(casino, "backup", "--out", backup).megabytes)
        yield peak("`verify` of the store", run(casino, "verify").megabytes)
    finally:
        export.unlink(missing_ok=True)
        backup.unlink(missing_ok=True)
    with serving(casino) as (server, staff):
        cursor = None
        # More accounts and sessions than the server's cache holds.
        for _ in range(min(12, players // 1000)):
            page = ok(staff.get("/v1/players", limit=1000, **{"cursor": cursor} if cursor else {}))
            cursor = page["next"]
            for each in page["items"]:
                staff.sign_in(each["id"])
        for visit in visits(staff, players).values():
            visit()
        for name in ("balances", "player-summary", "aml", "reconciliation"):
            _download(staff, name, format="csv", period="ltd")
        yield peak("a server, and its reports", megabytes_of(server.process.pid))


def _download(staff: Staff, report: str, **query: str) -> None:
    answer = staff.send("GET", f"/v1/reports/{report}", params=query, timeout=3600)
    answer.raise_for_status()


def _start_up_seconds(casino: Config) -> float:
    began = time.perf_counter()
    with Server(casino, casino.data / "log", forked=False) as server:
        ok(Staff.at(server.url, None).get("/readyz"))
        return time.perf_counter() - began
