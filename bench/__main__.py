"""Prints one Markdown table, and exits 1 if a bound is missed. Run it on an idle machine."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from bench import scale
from bench.case_rules import case_rule_lines
from bench.ceiling import append_lines, spread_lines
from bench.daily import daily_lines
from bench.importing import import_lines
from bench.large_casinos import KeptPostgres
from bench.lines import HEADING, Lines
from bench.live_page import live_page_lines
from bench.play import every_round_lines, play_lines
from bench.simulating import find_cardsharp, simulation_lines
from bench.wallets import wallet_lines
from infra.config.settings import Config, Settings
from tests.support.chromium import find_chromium
from tests.support.postgres import Postgres, find_binaries

STORES = ("SQLite", "PostgreSQL")
# The first two are play on that store. Those up to `memory` run on each of `--stores`.
PARTS = (
    *STORES,
    *("webhook", "ceiling", "wallets", "cases", "import"),
    *("scale", "history", "aged", "reports", "memory"),
    *("daily", "simulate", "live"),
)


def main() -> None:
    parser = argparse.ArgumentParser("bench", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    add("--stores", nargs="+", choices=STORES, default=STORES, help="the stores to run them on")
    add("--seconds", type=float, default=30, help="of play, and at each rate in `live`")
    add("--rounds", type=int, default=1_000_000, help="in the large casino; 1,000 or more")
    add("--keep", type=Path, help="a folder in which filled casinos are kept for the next run")
    add("--textbook", type=Path, default=Path(__file__).with_name("textbook.py"), help="a baseline")
    add("--cardsharp", type=Path, help="a Python that has cardsharp; by default one is set up")
    options = parser.parse_args()
    if options.rounds < 1000:
        parser.error("--rounds must be 1,000 or more")
    if "PostgreSQL" in options.stores and not find_binaries():
        print("PostgreSQL is not installed, so nothing is measured on it.", file=sys.stderr)
        options.stores = [store for store in options.stores if store != "PostgreSQL"]

    print(HEADING)
    missed = []
    with tempfile.TemporaryDirectory() as spare:
        # PostgreSQL runs as another user if this is root.
        Path(spare).chmod(0o711)
        options.keep = options.keep or Path(spare)
        for part in options.only:
            for line in _lines(part, options):
                print(line, flush=True)
                if not line.is_met:
                    missed.append(line)
    for line in missed:
        print(f"Missed: {line.what} should be {line.bound}.", file=sys.stderr)
    sys.exit(1 if missed else 0)


def _lines(part: str, options: argparse.Namespace) -> Lines:
    with tempfile.TemporaryDirectory() as folder:
        if part == "daily":
            yield from daily_lines(options.keep, Path(folder), options.rounds)
        elif part == "simulate":
            yield from simulation_lines(options.cardsharp or find_cardsharp(options.keep))
        elif part == "live" and (chromium := find_chromium()):
            yield from live_page_lines(Path(folder), chromium, options.seconds)
        elif part == "live":
            print("Chromium is not installed, so `live` was not measured.", file=sys.stderr)
        else:
            for store in options.stores if part not in STORES else {part} & {*options.stores}:
                with ExitStack() as stack:
                    yield from _lines_on(store, part, options, stack)


def _lines_on(store: str, part: str, options: argparse.Namespace, stack: ExitStack) -> Lines:
    seconds, kept, rounds = options.seconds, options.keep, options.rounds

    def large() -> Postgres | None:
        return stack.enter_context(KeptPostgres(kept)) if store == "PostgreSQL" else None

    def new() -> Callable[[], Config]:
        server = stack.enter_context(Postgres(find_binaries())) if store == "PostgreSQL" else None
        return lambda: Config(
            Path(stack.enter_context(tempfile.TemporaryDirectory())),
            Settings(),
            server and server.new_database(),
        )

    match part:
        case "SQLite" | "PostgreSQL":
            yield from play_lines(store, new(), seconds, options.textbook.resolve())
        case "webhook":
            yield from every_round_lines(store, new(), seconds)
        case "ceiling":
            yield from append_lines(store, new_casino := new())
            yield from spread_lines(new_casino, seconds) if store == "PostgreSQL" else ()
        case "wallets":
            yield from wallet_lines(store, new(), seconds)
        case "cases":
            yield from case_rule_lines(store, new(), seconds)
        case "import":
            for kind in ("csv", "xlsx"):
                yield from import_lines(store, new()(), kind)
        case "scale":
            yield from scale.page_lines(scale.Pair(kept, rounds, large()))
        case "history":
            yield from scale.history_lines(scale.Pair(kept, rounds, large()))
        case "aged":
            yield from scale.aged_account_lines(kept, large())
        case "reports":
            yield from scale.report_lines(kept, rounds // 10, large())
        case "memory":
            yield from scale.memory_lines(kept, rounds // 10, large())


if __name__ == "__main__":
    main()
