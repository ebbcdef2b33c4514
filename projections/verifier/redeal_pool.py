"""Deals rounds again in worker processes, once there are enough rounds to justify starting them."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from projections.verifier.entries import Failures
from projections.verifier.findings import Failure
from projections.verifier.redealing import RoundRecord, redeal

ROUNDS_IN_A_BATCH = 250
# Dealing this many batches takes about as long as starting a process.
BATCHES_DEALT_INLINE = 8


class RedealPool:
    def __init__(self, jobs: int, failures: Failures) -> None:
        self._jobs = jobs
        self._failures = failures
        self._batch: list[RoundRecord] = []
        self._batches = 0
        self._pool: ProcessPoolExecutor | None = None
        self._sent: deque[tuple[list[RoundRecord], Future[list[Failure]]]] = deque()

    def restart(self, jobs: int) -> None:
        """Forgets its processes and its work, once it is closed."""
        self._jobs, self._batch, self._batches, self._pool = jobs, [], 0, None

    def submit(self, record: RoundRecord) -> None:
        self._batch.append(record)
        if len(self._batch) < ROUNDS_IN_A_BATCH:
            return
        batch, self._batch = self._batch, []
        self._batches += 1
        if self._jobs <= 1 or self._batches <= BATCHES_DEALT_INLINE or not self._send(batch):
            self._failures.add(redeal(batch))
        while len(self._sent) > 2 * self._jobs:
            self._collect()

    def finish(self) -> None:
        self._failures.add(redeal(self._batch))
        while self._sent:
            self._collect()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _send(self, batch: list[RoundRecord]) -> bool:
        """Hands a batch to the pool. Returns False if workers cannot start or have died."""
        try:
            if self._pool is None:
                context = multiprocessing.get_context("spawn")
                self._pool = ProcessPoolExecutor(self._jobs, context, _watch_parent)
            # A process started now inherits the mask, and so leaves Ctrl-C to its parent.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                self._sent.append((batch, self._pool.submit(redeal, batch)))
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        except (BrokenExecutor, OSError):
            self._jobs = 1
            return False
        return True

    def _collect(self) -> None:
        batch, future = self._sent.popleft()
        try:
            self._failures.add(future.result())
        except BrokenExecutor:
            self._failures.add(redeal(batch))


def _watch_parent() -> None:
    def leave_with(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=leave_with, args=(parent,), daemon=True).start()
