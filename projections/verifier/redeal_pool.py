"""Shares the dealing of rounds between processes, once there are enough to be worth starting."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from projections.verifier.entries import Failures
from projections.verifier.findings import Failure
from projections.verifier.redealing import RoundRecord, redeal

ROUNDS_IN_A_PARCEL = 250
# About as long as a process takes to start.
PARCELS_DEALT_INLINE = 8


class RedealPool:
    def __init__(self, jobs: int, failures: Failures) -> None:
        self._jobs = jobs
        self._failures = failures
        self._parcel: list[RoundRecord] = []
        self._parcels = 0
        self._pool: ProcessPoolExecutor | None = None
        self._sent: deque[tuple[list[RoundRecord], Future[list[Failure]]]] = deque()

    def submit(self, record: RoundRecord) -> None:
        self._parcel.append(record)
        if len(self._parcel) < ROUNDS_IN_A_PARCEL:
            return
        parcel, self._parcel = self._parcel, []
        self._parcels += 1
        if self._jobs <= 1 or self._parcels <= PARCELS_DEALT_INLINE or not self._send(parcel):
            self._failures.add(redeal(parcel))
        while len(self._sent) > 2 * self._jobs:
            self._collect()

    def finish(self) -> None:
        self._failures.add(redeal(self._parcel))
        while self._sent:
            self._collect()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _send(self, parcel: list[RoundRecord]) -> bool:
        """Where processes cannot start or have died, the rounds are dealt here instead."""
        try:
            if self._pool is None:
                context = multiprocessing.get_context("spawn")
                self._pool = ProcessPoolExecutor(self._jobs, context, _watch_parent)
            # A process started now inherits the mask, and so leaves Ctrl-C to its parent.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                self._sent.append((parcel, self._pool.submit(redeal, parcel)))
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        except (BrokenExecutor, OSError):
            self._jobs = 1
            return False
        return True

    def _collect(self) -> None:
        parcel, future = self._sent.popleft()
        try:
            self._failures.add(future.result())
        except BrokenExecutor:
            self._failures.add(redeal(parcel))


def _watch_parent() -> None:
    def leave_with(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=leave_with, args=(parent,), daemon=True).start()
