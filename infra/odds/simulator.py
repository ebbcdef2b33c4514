"""Sharing a simulation's rounds between processes."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from math import ceil
from typing import NamedTuple

from domain.games.rule_set import RuleSet
from domain.odds.par_sheet import ParSheet
from domain.odds.registry import strategy_for
from domain.trials.simulation import Simulation, Tallies, Tally
from infra.system.errors import SetupError

# Small enough for smooth progress and a prompt Ctrl-C, large enough to keep the overhead low.
ROUNDS_IN_A_BATCH = 2000

_workers_simulation: Simulation


class Plan(NamedTuple):
    """All that a process needs to play any of a simulation's rounds."""

    rule_set: RuleSet
    sheet: ParSheet
    spots: list[str]
    seed: str

    def simulation(self) -> Simulation:
        strategy = strategy_for(self.rule_set.rules, self.sheet)
        return Simulation(self.rule_set, self.spots, strategy, self.seed)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run(plan: Plan, rounds: int, jobs: int, report: Callable[[int, int], None]) -> Tallies:
    batches = (
        range(first, min(first + ROUNDS_IN_A_BATCH, rounds))
        for first in range(0, rounds, ROUNDS_IN_A_BATCH)
    )
    jobs = min(jobs, ceil(rounds / ROUNDS_IN_A_BATCH))
    totals = dict.fromkeys(plan.spots, Tally(plan.rule_set.limits.min))
    with closing(_play(plan, batches, jobs)) as played:
        for tallies in played:
            totals = {spot: total + tallies[spot] for spot, total in totals.items()}
            report(totals[plan.spots[0]].rounds, rounds)
    return totals


def _play(plan: Plan, batches: Iterable[range], jobs: int) -> Generator[Tallies, None, None]:
    if jobs == 1:
        yield from map(plan.simulation().play, batches)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (plan,))
    pending: deque[Future[Tallies]] = deque()
    try:
        for batch in batches:
            with _sigint_blocked():
                pending.append(pool.submit(_play_in_worker, batch))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
    except BrokenProcessPool:
        raise SetupError("a simulating process died: if memory ran out, lower --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Blocks SIGINT. Workers started meanwhile keep it blocked, so only the parent sees Ctrl-C."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(plan: Plan) -> None:
    global _workers_simulation
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _workers_simulation = plan.simulation()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play_in_worker(batch: range) -> Tallies:
    return _workers_simulation.play(batch)
