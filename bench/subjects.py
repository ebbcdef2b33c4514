"""What is measured: Pitledger with everything on, and the textbook use of its libraries."""

import secrets
import shutil
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import psycopg
import uvloop

from bench.load import PlayRound, Post, Tally, drive
from infra.config.settings import Config
from projections.processes.case_filing import FILING_SECONDS
from tests.support.client import Staff
from tests.support.metrics import scrape
from tests.support.processes import Server, pitledger

PLAYERS = 256


def measure_pitledger(
    config: Config, game: str, connections: int, seconds: float, wallet: str | None = None
) -> Tally:
    with ready_to_play(config, game, wallet) as play:
        before = stored_bytes(config)
        tally = play(connections, seconds)
        tally.stored_bytes = stored_bytes(config) - before
    return tally


@contextmanager
def ready_to_play(
    config: Config,
    game: str,
    wallet: str | None = None,
    *,
    workers: int = 1,
    servers: int = 1,
    sticky: bool = False,
) -> Iterator[Callable[[int, float], Tally]]:
    """Yields a function that plays on so many connections for so many seconds."""
    key = pitledger("keys", "create", "--role", "admin", "--name", "bench", config=config).stdout
    with ExitStack() as stack:
        running = [
            stack.enter_context(
                Server(own, own.data / "log", "--workers", str(workers), forked=False)
            )
            for own in [config, *(_second_folder(config, each) for each in range(1, servers))]
        ]
        staff, ports = Staff.at(running[0].url, key.strip()), [each.port for each in running]
        spot = staff.get(f"/v1/games/{game}").json()["spots"][0]
        players = [_player(staff, game, spot, wallet) for _ in range(PLAYERS)]
        _wait_until_idle(staff)

        def play(connections: int, seconds: float) -> Tally:
            appends = scrape(staff.http)["commit_seconds_count",]
            tally = uvloop.run(drive(ports, players, connections, seconds, sticky))
            # A search answers only once the projections have caught up.
            began = time.perf_counter()
            while staff.get("/v1/rounds", limit=1).status_code == 503:
                pass
            tally.seconds += time.perf_counter() - began
            tally.appends = int(scrape(staff.http)["commit_seconds_count",] - appends)
            return tally

        yield play


def _second_folder(config: Config, number: int) -> Config:
    (data := config.data / f"server-{number}").mkdir()
    for key in config.data.glob("*.key"):
        shutil.copy(key, data)
    return replace(config, data=data)


def _wait_until_idle(staff: Staff) -> None:
    """Each player's huge deposit opens a case, which is no part of what a bet costs."""
    seen = None
    while seen != (newest := staff.get("/v1/audit", limit=1).text):
        seen = newest
        time.sleep(1.5 * FILING_SECONDS)


def _player(staff: Staff, game: str, spot: str, wallet: str | None) -> PlayRound:
    if wallet:
        account = {"external_id": secrets.token_hex(8), "currency": "EUR", "wallet": wallet}
        player = staff.sign_in(staff.post("/v1/players", account).json()["id"])
    else:
        player = staff.new_player(balance=10**9)
    commitment = player.account()["commitment"]

    async def play_round(post: Post) -> None:
        nonlocal commitment
        bet = {
            "game": game,
            "bets": [{"spot": spot, "amount": 100}],
            "client_seed": secrets.token_hex(8),
            "commitment": commitment,
        }
        round_ = await post("/v1/rounds", bet, player.secret)
        while round_["status"] == "open":
            hit = round_["hands"][0]["total"] < 15
            action = "decline" if "decline" in round_["actions"] else "hit" if hit else "stand"
            choice = {"action": action, "step": round_["step"]}
            round_ = await post(f"/v1/rounds/{round_['id']}/actions", choice, player.secret)
        commitment = round_["fairness"]["next_commitment"]

    return play_round


@contextmanager
def textbook_ready(config: Config, module: Path) -> Iterator[Callable[[int, float], Tally]]:
    if config.database_url:
        url = psycopg.conninfo.conninfo_to_dict(config.database_url)
        store = {f"POSTGRES_{name.upper()}": str(value) for name, value in url.items()}
        store |= {"PERSISTENCE_MODULE": "eventsourcing.postgres", "POSTGRES_PASSWORD": "unused"}
    else:
        store = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": "textbook.db"}
    command = (sys.executable, "-B", "-m", "uvicorn", f"{module.stem}:app", "--no-access-log")

    async def play_round(post: Post) -> None:
        await post("/v1/rounds", {"game": "baccarat"}, "")

    folder = ("--app-dir", str(module.parent))
    with Server(config, config.data / "log", *folder, command=command, env=store) as server:
        players = [play_round] * PLAYERS
        yield lambda *load: uvloop.run(drive([server.port], players, *load))


def stored_bytes(config: Config) -> int:
    """Every table and index, of the log and the projections alike."""
    if config.database_url:
        with psycopg.connect(config.database_url) as connection:
            sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
            return int(connection.execute(sizes).fetchall()[0][0])
    total = 0
    for path in config.data.glob("*.db"):
        with closing(sqlite3.connect(path)) as database:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            total += database.execute(size).fetchone()[0]
    return total
