"""What the overview costs a browser while rounds come in.

Two cores cannot deal a thousand rounds a second beside Chromium. So the rounds are dealt first, in
a copy of the casino, and their events are then appended to the served log at the wanted rate.
"""

import asyncio
import shutil
import sqlite3
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

from bench.filling import deal_waves, seat_players, settle
from bench.lines import Figure, Line, Lines
from infra.config.settings import Config, Settings
from tests.support.client import Staff
from tests.support.processes import Server, pitledger

ROUNDS_IN_A_WAVE = 50
QUIET, BUSY = 50, 1000
CLICKS = 10

_COLUMNS = "originator_id, originator_version, topic, state"
_TIME_CLICKS = """() => {
  window.delays = [];
  addEventListener("click", ({ timeStamp }) =>
    requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))));
}"""


class Cost(NamedTuple):
    rounds_per_second: float
    busy_ms_per_second: float
    elements: int
    click_ms: float


class Rounds(NamedTuple):
    """Waves of rounds in another log. Each is the events between two of its positions."""

    log: Path
    waves: Sequence[tuple[int, int]]


def live_page_lines(folder: Path, chromium: str, seconds: float) -> Lines:
    served, copy = (Config(folder / name, Settings()) for name in ("served", "copy"))
    callers = asyncio.run(seat_players(served, ROUNDS_IN_A_WAVE))
    asyncio.run(settle(served, 0))
    key = pitledger("keys", "create", "--role", "admin", "--name", "bench", config=served).stdout
    shutil.copytree(served.data, copy.data)
    few, many = (round(rate * seconds / ROUNDS_IN_A_WAVE) for rate in (QUIET, BUSY))
    first, *waves = list(pairwise(asyncio.run(deal_waves(copy, callers, 1 + few + many))))
    dealt = copy.data / "events.db"

    with Server(served, folder / "log") as server, sync_playwright() as playwright:
        staff = Staff.at(server.url, key.strip())
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        # So that the page has all of its parts before it is measured.
        _append(served, Rounds(dealt, [first]), 0)
        page.goto(f"{server.url}/#key={staff.secret}")
        page.get_by_role("img", name="Turnover by").wait_for()
        quiet, busy = (
            _cost(page, staff, served, Rounds(dealt, part), seconds)
            for part in (waves[:few], waves[few:])
        )

    def line(what: str, field: str, unit: str, most: float | None = None) -> Line:
        own, other = (Figure(getattr(cost, field), unit) for cost in (busy, quiet))
        return Line(
            f"The overview, {BUSY:,} rounds/s against {QUIET}: {what}", own, other, most=most
        )

    yield line("rounds that reached its figures", "rounds_per_second", "rounds/s")
    yield line("its main thread's CPU time", "busy_ms_per_second", "ms/s", 1.5)
    yield line("its DOM", "elements", "elements", 1.1)
    yield line("a click, to the next frame", "click_ms", "ms")


def _cost(page: Page, staff: Staff, served: Config, rounds: Rounds, seconds: float) -> Cost:
    """The page is left alone for the first half of the time, and clicked in the second."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_ms() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * float(next(m["value"] for m in metrics if m["name"] == "TaskDuration"))

    def counted() -> int:
        while (answer := staff.get("/v1/figures", currency="EUR", days=2)).status_code == 503:
            pass
        return int(answer.json()["totals"]["rounds"])

    page.evaluate(_TIME_CLICKS)
    before, began, was_busy = counted(), time.perf_counter(), busy_ms()
    with ThreadPoolExecutor() as threads:
        appended = threads.submit(_append, served, rounds, seconds)
        page.wait_for_timeout(seconds * 500)
        busy = (busy_ms() - was_busy) / (time.perf_counter() - began)
        elements = page.evaluate("document.querySelectorAll('*').length")
        measures = page.get_by_label("Measure").get_by_role("button")
        for click in range(CLICKS):
            measures.nth((click + 1) % 2).click()
            due = began + seconds * (CLICKS + click) / (2 * CLICKS)
            page.wait_for_timeout(max(0, due - time.perf_counter()) * 1000)
        appended.result()
    rate = (counted() - before) / (time.perf_counter() - began)
    devtools.detach()
    return Cost(rate, busy, elements, statistics.median(page.evaluate("delays")))


def _append(served: Config, rounds: Rounds, seconds: float) -> None:
    began, log = time.perf_counter(), served.data / "events.db"
    with closing(sqlite3.connect(log, timeout=60, isolation_level=None)) as connection:
        connection.execute("ATTACH ? AS dealt", [str(rounds.log)])
        for number, wave in enumerate(rounds.waves, 1):
            time.sleep(max(0, began + seconds * number / len(rounds.waves) - time.perf_counter()))
            connection.execute(
                f"INSERT INTO main.events ({_COLUMNS}) SELECT {_COLUMNS} FROM dealt.events"
                " WHERE rowid > ? AND rowid <= ? ORDER BY rowid",
                wave,
            )
