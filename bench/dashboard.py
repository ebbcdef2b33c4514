"""Times what the Overview asks, on casinos that played more and more rounds in the same 30 days."""

import argparse
import asyncio
import statistics
import tempfile
import time
from itertools import cycle
from pathlib import Path
from random import Random

import structlog

from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Choice
from domain.games.layout import Layout
from domain.play import BetSlip
from domain.round import Round
from infra.callers import Call, Caller
from infra.commands.rounds import act, place_bet
from infra.settings import Config, Settings
from tests.support.busy_day import Floor
from tests.support.client import ok
from tests.support.site import Site

HOURS = 30 * 24
QUESTIONS = (
    "/v1/figures?currency=EUR",
    "/v1/figures?currency=EUR&days=30",
    "/v1/figures/players?currency=EUR",
    "/v1/figures/players?currency=EUR&days=30",
    "/v1/alerts",
    "/v1/reconciliation",
    "/v1/rounds?limit=8",
)


def main() -> None:
    parser = argparse.ArgumentParser("bench.dashboard", description=__doc__)
    parser.add_argument("--rounds", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--players", type=int, default=500)
    options = parser.parse_args()
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    columns = [_measure(rounds, options.players) for rounds in options.rounds]
    print(f"| CPU ms | {' | '.join(f'{rounds:,} rounds' for rounds in options.rounds)} |")
    print("|---|" + "--:|" * len(columns))
    for question, *times in zip(QUESTIONS, *columns, strict=True):
        print(f"| `{question}` | {' | '.join(f'{each:.0f}' for each in times)} |")


def _measure(rounds: int, players: int) -> list[float]:
    settings, chance = Settings(session_idle_seconds=HOURS * 3600), Random(1)
    games = cycle(["baccarat"] * 27 + list(CATALOGUE))
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Config(Path(folder), settings), background=False) as site,
    ):
        floor = Floor(site)
        regulars = [floor.player(10**9) for _ in range(players)]

        async def play(seated: list[Caller]) -> None:
            await asyncio.gather(*(_play(site, player, next(games)) for player in seated))

        for hour in range(HOURS):
            due = rounds * (hour + 1) // HOURS - rounds * hour // HOURS
            for done in range(0, due, players):
                site.run(play(chance.sample(regulars, min(players, due - done))))
            site.clock.advance(minutes=59, seconds=59)
        site.run_timers()
        return [statistics.median(_cpu_ms(site, path) for _ in range(9)) for path in QUESTIONS]


async def _play(site: Site, player: Caller, game: str) -> None:
    slip = BetSlip(game, (Bet(CATALOGUE[game].rules.spots()[0], 100),), "s")
    round_ = (await place_bet(site.pit, Call(player), slip)).the(Round)
    while turn := Layout(round_.events()).turn if round_.status == "open" else None:
        choice = Choice(next(each for each in ("decline", "stand", "raise") if each in turn.offers))
        round_ = (await act(site.pit, Call(player), round_.id, choice, round_.step)).the(Round)


def _cpu_ms(site: Site, path: str) -> float:
    """Of the client and the server together, since they share this process."""
    began = time.process_time()
    ok(site.admin.send("GET", path))
    return (time.process_time() - began) * 1000


if __name__ == "__main__":
    main()
