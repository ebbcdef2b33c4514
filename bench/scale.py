"""Whether anything slows as a casino, or one account, grows old. On SQLite."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random

import uvloop

from bench.filling import external_id, fill, settle
from bench.lines import Figure, Line, Lines
from bench.timing import medians_ms, megabytes_of, run
from infra.config.settings import Config, Settings
from tests.support.client import Player, Staff, ok
from tests.support.processes import Server, pitledger

ROUNDS_FOR_EACH_PLAYER = 100
MOST_MEGABYTES = 300

_BANKER = {"game": "baccarat", "bets": [{"spot": "banker", "amount": 100}]}
_OVERVIEW = (
    "/v1/figures?currency=EUR",
    "/v1/figures/players?currency=EUR",
    "/v1/alerts",
    "/v1/reconciliation",
    "/v1/log",
    "/v1/rounds?limit=10",
)
_MONTH = [f"{path}&days=30" if "figures" in path else path for path in _OVERVIEW]


def scale_lines(folder: Path, rounds: int) -> Lines:
    sizes = (rounds, rounds // 10)
    casinos = [filled(folder, size, size // ROUNDS_FOR_EACH_PLAYER) for size in sizes]

    def line(what: str, values: list[float], unit: str, most: float = 1.5) -> Line:
        large, small = (Figure(value, unit) for value in values)
        return Line(f"{sizes[0]:,} rounds against {sizes[1]:,}: {what}", large, small, most=most)

    def peak(what: str, megabytes: float) -> Line:
        figure = Figure(megabytes, "MB")
        return Line(f"{sizes[0]:,} rounds: memory of {what}", figure, most=MOST_MEGABYTES)

    export = folder / "export.jsonl"
    commands = {"rebuild": [], "export": ["--out", export], "verify": [export]}
    runs = [{name: run(each, name, *more) for name, more in commands.items()} for each in casinos]
    export.unlink()
    for name in commands:
        each_round = [own[name].seconds / size * 1e6 for own, size in zip(runs, sizes, strict=True)]
        yield line(f"`{name}`, for each round", each_round, "µs")
        yield peak(f"`{name}`", runs[0][name].megabytes)

    for casino, size in zip(casinos, sizes, strict=True):
        uvloop.run(settle(casino, size))
    starts = [[_start_up_seconds(casino) for casino in casinos] for _ in range(3)]
    yield line("start-up", [sorted(own)[1] for own in zip(*starts, strict=True)], "s")
    with ExitStack() as stack:
        served = [stack.enter_context(_serving(casino)) for casino in casinos]
        visits = [_visits(staff, size) for (_, staff), size in zip(served, sizes, strict=True)]
        for what in visits[0]:
            yield line(what, medians_ms([own[what] for own in visits], times=60), "ms")
        yield peak("the server", megabytes_of(served[0][0].process.pid))


def aged_account_lines(folder: Path, rounds: int) -> Lines:
    casino = filled(folder, rounds, 1)
    uvloop.run(settle(casino, rounds))
    with _serving(casino) as (_, staff):
        players = (_customer(staff, 0), staff.new_player(10**9))
        old, new = medians_ms([_betting(player) for player in players], times=2000)
    what = f"a bet on an account with {rounds:,} rounds"
    yield Line(what, Figure(old, "ms"), Figure(new, "ms", "new account"), most=1.2)


def filled(folder: Path, rounds: int, players: int) -> Config:
    """One that an earlier run left in the folder is used again."""
    data = folder / f"{rounds}-rounds-{players}-players"
    if not data.exists():
        shutil.rmtree(draft := folder / "filling", ignore_errors=True)
        uvloop.run(fill(Config(draft, Settings()), rounds, players))
        draft.rename(data)
    return Config(data, Settings())


@contextmanager
def _serving(casino: Config) -> Iterator[tuple[Server, Staff]]:
    key = pitledger("keys", "create", "--role", "admin", "--name", "bench", config=casino).stdout
    with Server(casino, casino.data / "log", forked=False) as server:
        # Until its second process has started.
        time.sleep(3)
        yield server, Staff.at(server.url, key.strip())


def _start_up_seconds(casino: Config) -> float:
    began = time.perf_counter()
    with Server(casino, casino.data / "log", forked=False) as server:
        ok(Staff.at(server.url, None).get("/readyz"))
        return time.perf_counter() - began


def _customer(staff: Staff, number: int) -> Player:
    return staff.sign_in(staff.items("/v1/players", external_id=external_id(number))[0]["id"])


def _betting(player: Player) -> Callable[[], object]:
    return lambda: ok(player.bet(**_BANKER))


def _visits(staff: Staff, rounds: int) -> dict[str, Callable[[], object]]:
    """Players and rounds are drawn from the whole log, so few of them are in any cache."""
    chance = Random(1)
    numbers = chance.choices(range(rounds // ROUNDS_FOR_EACH_PLAYER), k=100)
    players = [_customer(staff, number) for number in numbers]
    played = [[each["id"] for each in player.items("/v1/rounds")] for player in players]

    def a_round() -> str:
        return f"/v1/rounds/{chance.choice(chance.choice(played))}"

    return {
        "a bet": lambda: _betting(chance.choice(players))(),
        "a round's look-up": lambda: ok(staff.get(a_round())),
        "a receipt": lambda: ok(staff.get(f"{a_round()}/receipt")),
        "the overview's requests": lambda: [ok(staff.send("GET", path)) for path in _OVERVIEW],
        "the overview over 30 days": lambda: [ok(staff.send("GET", path)) for path in _MONTH],
        "a day's `revenue`": lambda: ok(staff.get("/v1/reports/revenue")),
    }
