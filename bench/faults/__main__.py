"""Breaks real servers under load, audits them, and prints the counts. A violation exits 1."""

import argparse
import asyncio
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from bench.faults.audit import audit
from bench.faults.kinds import KINDS
from bench.faults.rig import SETUPS, Rig
from bench.faults.trial import Trial, pack_of, plan, run_trial
from tests.support.postgres import find_binaries

_COLUMNS = ("faults", "acknowledged", "refused", "retries", "replays")
MOST_VIOLATIONS_SHOWN = 20


def main() -> int:
    parser = argparse.ArgumentParser("bench.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, help="default: each kind on each setup")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, metavar="KIND")
    parser.add_argument("--setups", nargs="+", choices=SETUPS, default=SETUPS)
    parser.add_argument("--no-mount", action="store_true", help="fill no tmpfs, even as root")
    parser.add_argument("--logs", type=Path, help="a new folder, to keep the servers' logs in")
    options = parser.parse_args()
    pack = pack_of(options.setups, options.kinds)
    if not pack:
        parser.error("none of those kinds suits those setups")
    if options.faults is not None and options.faults < 1:
        parser.error("--faults must be at least 1")
    if set(options.setups) != {"sqlite"} and not find_binaries():
        parser.error("PostgreSQL is not installed: only --setups sqlite can run")
    if options.logs and options.logs.exists():
        parser.error(f"{options.logs} exists already")

    # As Ctrl-C does, so that no server or mount is left behind.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    began = time.monotonic()

    async def try_out(setup: str, kinds: list[str], logs: Path) -> Trial:
        def say(kind: str) -> None:
            print(f"{time.monotonic() - began:4.0f} s  {setup}: {kind}", file=sys.stderr)

        own = stack.enter_context(ExitStack())
        rig = await asyncio.to_thread(Rig, setup, logs, own, not options.no_mount)
        methods.add(rig.disk.method)
        trial = await run_trial(rig, kinds, options.seed, say)
        for violation in trial.books.violations[:MOST_VIOLATIONS_SHOWN]:
            say(f"VIOLATION: {violation}")
        say("the audit")
        try:
            trial.books.violations += await asyncio.to_thread(audit, rig, trial.books)
        except Exception as error:
            trial.books.violations.append(f"the audit could not finish: {error!r}")
        await asyncio.to_thread(own.close)
        return trial

    async def side_by_side(logs: Path) -> dict[str, Trial]:
        planned = plan(options.seed, options.faults or len(pack), pack)
        running = {setup: try_out(setup, kinds, logs) for setup, kinds in planned.items()}
        return dict(zip(running, await asyncio.gather(*running.values()), strict=True))

    methods: set[str] = set()
    with ExitStack() as stack:
        logs = (options.logs or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        logs.mkdir(parents=True, exist_ok=True)
        trials = asyncio.run(side_by_side(logs))
    _print_counts(trials)
    _print_waits(trials)
    seconds = time.monotonic() - began
    print(f"\nSeed {options.seed}, {seconds:.0f} s. A full disk was {' or '.join(methods)}.")
    for setup, trial in trials.items():
        for violation in trial.books.violations[:MOST_VIOLATIONS_SHOWN]:
            print(f"VIOLATION on {setup}: {violation}")
    return int(any(trial.books.violations for trial in trials.values()))


def _print_counts(trials: dict[str, Trial]) -> None:
    def row(*cells: object) -> None:
        print(f"| {' | '.join(f'{c:,}' if isinstance(c, int) else str(c) for c in cells)} |")

    row("setup", "fault", *_COLUMNS, "checkpoints", "violations")
    print("|---|---|" + "--:|" * (len(_COLUMNS) + 2))
    for setup, trial in trials.items():
        books = trial.books
        for kind, counts in sorted(trial.counts.items()):
            row(setup, f"`{kind}`", *(counts[name] for name in _COLUMNS), "", "")
        whole = books.counts() + Counter(faults=sum(c["faults"] for c in trial.counts.values()))
        audited = len(books.checkpoints), len(books.violations)
        row(f"**{setup}**", "whole run", *(whole[name] for name in _COLUMNS), *audited)


def _print_waits(trials: dict[str, Trial]) -> None:
    print("\n| setup | wait | times | shortest | longest |\n|---|---|--:|--:|--:|")
    for setup, trial in trials.items():
        for what, waits in sorted(trial.books.waits.items()):
            print(f"| {setup} | {what} | {len(waits)} | {min(waits):.1f} s | {max(waits):.1f} s |")


if __name__ == "__main__":
    sys.exit(main())
