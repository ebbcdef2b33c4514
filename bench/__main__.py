"""Prints one Markdown table. Run it with nothing else running."""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench.load import Tally
from bench.subjects import measure_pitledger, measure_textbook
from infra.settings import Config, Settings
from tests.support.postgres import Postgres, find_binaries


def main() -> None:
    parser = argparse.ArgumentParser("bench", description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--games", nargs="+", default=["baccarat", "blackjack-six-deck"])
    parser.add_argument("--connections", nargs="+", type=int, default=[64, 1])
    parser.add_argument("--stores", nargs="+", default=["SQLite", "PostgreSQL"])
    parser.add_argument("--textbook", type=Path, help="the baseline: a module with an ASGI `app`")
    options = parser.parse_args()

    print(
        "| store | subject | connections | rounds/s | requests/s | median ms | 99th ms | B/round |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for store in options.stores:
        with ExitStack() as stack:
            postgres = None
            if store == "PostgreSQL":
                if not (binaries := find_binaries()):
                    print("PostgreSQL is not installed, so it was not measured.")
                    continue
                postgres = stack.enter_context(Postgres(binaries))
            for connections in options.connections:
                load = (connections, options.seconds)
                if options.textbook:
                    config = _new_casino(stack, postgres)
                    tally = measure_textbook(config, options.textbook.resolve(), *load)
                    _print_row(store, "textbook", connections, tally)
                for game in options.games:
                    config = _new_casino(stack, postgres)
                    tally = measure_pitledger(config, game, *load)
                    _print_row(store, f"`{game}`", connections, tally)


def _new_casino(stack: ExitStack, postgres: Postgres | None) -> Config:
    data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    return Config(data, Settings(), postgres.new_database() if postgres else None)


def _print_row(store: str, subject: str, connections: int, tally: Tally) -> None:
    figures = (
        f"{tally.rounds / tally.seconds:,.0f}",
        f"{len(tally.latencies) / tally.seconds:,.0f}",
        f"{tally.percentile_ms(50):.1f}",
        f"{tally.percentile_ms(99):.1f}",
        f"{tally.stored_bytes / tally.rounds:,.0f}",
    )
    print(f"| {store} | {subject} | {connections} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
