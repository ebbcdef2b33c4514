"""Holds an import back to the pace of a server's projector, so that searches go on answering."""

import time
from math import inf

from infra.system.errors import Unavailable
from projections.models.projector import Projector

MOST_EVENTS_AHEAD = 5000
# A projector that has not moved for this long is not running, and is not waited for.
STILL_SECONDS = 5.0
_POLL_SECONDS = 0.02


class Pacer:
    def __init__(self, projector: Projector) -> None:
        self._projector = projector
        self._position = self._projected()
        self._moved_at = -inf

    def wait(self) -> None:
        head = self._projector.casino.head()
        while self._is_moving() and head - self._position > MOST_EVENTS_AHEAD:
            time.sleep(_POLL_SECONDS)

    def _is_moving(self) -> bool:
        if (position := self._projected()) != self._position:
            self._position, self._moved_at = position, time.monotonic()
        return time.monotonic() - self._moved_at < STILL_SECONDS

    def _projected(self) -> int:
        try:
            return self._projector.progress().position
        except Unavailable:
            # There are no projections until a server has run.
            return 0
