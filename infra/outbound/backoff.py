"""Spacing out the tries of a call that keeps failing."""

import random
import time

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30.0
LONGEST_ASKED_PAUSE_SECONDS = 3600.0


class Backoff:
    """Each failure doubles the pause. It is partly random, so that callers spread out."""

    def __init__(self, first_try_in_seconds: float = 0) -> None:
        self._pause = FIRST_PAUSE_SECONDS
        self._due_at = time.monotonic() + first_try_in_seconds

    def is_due(self) -> bool:
        return time.monotonic() >= self._due_at

    def note_failure(self, asked_seconds: float = 0) -> None:
        """The pause is at least as long as the peer asked for, within reason."""
        asked = min(asked_seconds, LONGEST_ASKED_PAUSE_SECONDS)
        self._due_at = time.monotonic() + max(asked, random.uniform(self._pause / 2, self._pause))
        self._pause = min(2 * self._pause, LONGEST_PAUSE_SECONDS)
