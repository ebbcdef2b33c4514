"""Prints one Markdown table, and exits 1 if a bound is missed. Run it on an idle machine."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from bench.case_rules import case_rule_lines
from bench.daily import daily_lines
from bench.importing import import_lines
from bench.lines import HEADING, Lines
from bench.live_page import live_page_lines
from bench.play import play_lines
from bench.scale import aged_account_lines, scale_lines
from bench.simulating import simulation_lines
from bench.wallets import wallet_lines
from infra.config.settings import Config, Settings
from tests.support.chromium import find_chromium
from tests.support.postgres import Postgres, find_binaries

PARTS = (
    "SQLite",
    "PostgreSQL",
    "wallets",
    "cases",
    "simulate",
    "scale",
    "daily",
    "aged",
    "live",
    "import",
)


def main() -> None:
    parser = argparse.ArgumentParser("bench", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    add(
        "--seconds",
        type=float,
        default=30,
        help="of play at 64 connections, and at each rate in `live`",
    )
    add("--rounds", type=int, default=1_000_000, help="in the large casino; 1,000 or more")
    add("--keep", type=Path, help="a folder in which filled casinos are kept for the next run")
    add("--textbook", type=Path, help="the baseline: a module with an ASGI `app`")
    add("--cardsharp", type=Path, help="a Python that has cardsharp installed")
    options = parser.parse_args()
    if options.rounds < 1000:
        parser.error("--rounds must be 1,000 or more")

    print(HEADING)
    missed = []
    for part in options.only:
        with ExitStack() as stack:
            for line in _lines(part, options, stack):
                print(line, flush=True)
                if not line.is_met:
                    missed.append(line)
    for line in missed:
        print(f"Missed: {line.what} should be {line.bound}.", file=sys.stderr)
    sys.exit(1 if missed else 0)


def _lines(part: str, options: argparse.Namespace, stack: ExitStack) -> Lines:
    def new_folder() -> Path:
        return Path(stack.enter_context(tempfile.TemporaryDirectory()))

    def casinos(store: str) -> Callable[[], Config]:
        server = stack.enter_context(Postgres(find_binaries())) if store == "PostgreSQL" else None
        return lambda: Config(new_folder(), Settings(), server and server.new_database())

    stores = ["SQLite", *(["PostgreSQL"] if find_binaries() else [])]
    match part:
        case "SQLite" | "PostgreSQL" if part in stores:
            textbook = options.textbook and options.textbook.resolve()
            return play_lines(part, casinos(part), options.seconds, textbook)
        case "wallets":
            return chain.from_iterable(
                wallet_lines(store, casinos(store), options.seconds) for store in stores
            )
        case "cases":
            return chain.from_iterable(
                case_rule_lines(store, casinos(store), options.seconds) for store in stores
            )
        case "import":
            makers = {store: casinos(store) for store in stores}
            return chain.from_iterable(
                import_lines(store, new_casino(), kind)
                for store, new_casino in makers.items()
                for kind in ("csv", "xlsx")
            )
        case "simulate":
            return simulation_lines(options.cardsharp and options.cardsharp.absolute())
        case "scale":
            return scale_lines(options.keep or new_folder(), options.rounds)
        case "daily":
            return daily_lines(options.keep or new_folder(), new_folder(), options.rounds)
        case "aged":
            return aged_account_lines(options.keep or new_folder(), options.rounds // 20)
        case "live" if chromium := find_chromium():
            return live_page_lines(new_folder(), chromium, options.seconds)
    missing = "Chromium" if part == "live" else part
    print(f"{missing} is not installed, so `{part}` was not measured.", file=sys.stderr)
    return iter(())


if __name__ == "__main__":
    main()
