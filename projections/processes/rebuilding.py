"""The lease holder rebuilds outdated projections, and finishes a rebuild that was abandoned."""

import time

import structlog

from projections.models.projector import Progress, Projector
from projections.storage.swapping import dependents

ABANDONED_AFTER_SECONDS = 5.0

log = structlog.get_logger()


class Rebuilding:
    def __init__(self, projector: Projector) -> None:
        self._projector = projector
        self._last_seen: Progress | None = None
        self._wait_until = 0.0

    def step(self) -> bool:
        """Does one step of a rebuild, unless another process is on it. Returns True if it did."""
        before = self._projector.staged_progress()
        if before and before != self._last_seen:
            # Another process is advancing it, and two would only repeat each other's work.
            self._wait_until = time.monotonic() + ABANDONED_AFTER_SECONDS
        self._last_seen = before
        if time.monotonic() < self._wait_until or not self._projector.step_rebuild():
            return False
        self._last_seen = after = self._projector.staged_progress()
        if after and not before:
            log.info("rebuilding the projections")
        elif before and not after:
            with self._projector.database.reading() as connection:
                log.info("rebuilt the projections", refilled_in_place=dependents(connection))
        return True
