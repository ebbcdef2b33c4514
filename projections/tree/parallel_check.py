"""Hashes the log against the stored tree in a second process, while a rebuild uses the first."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from domain.proof.merkle import Frontier
from infra.config.settings import Config
from infra.system.errors import Unavailable
from infra.system.worker_pool import WORKERS, JobFailed
from projections.tree.signer import open_signed_log

# Hashing this many takes about as long as starting a process.
FEWEST_EVENTS = 100_000


@contextmanager
def checking_in_parallel(config: Config, events: int) -> Iterator[Callable[[], Frontier]]:
    """Yields a function that waits for the part of the tree that was found sound, if any."""
    if events < FEWEST_EVENTS:
        yield Frontier
        return

    def check() -> Frontier:
        try:
            return asyncio.run(WORKERS.run(partial(_sound_part, config), reuse=False))
        except (Unavailable, JobFailed):
            # The caller then goes through the whole tree itself, and reports what it meets.
            return Frontier()

    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(check).result
        finally:
            WORKERS.close()


def _sound_part(config: Config) -> Frontier:
    with open_signed_log(config) as (_, signer):
        return signer.tree.sound_frontier(Frontier())
