"""A sliding-window rate limit."""

from collections import deque
from math import ceil

from infra.system.errors import TooManyRequests

_MINUTE_MS = 60_000


class RateLimit:
    """Allows a fixed number of requests in any minute. Each process counts its own."""

    def __init__(self, per_minute: int) -> None:
        self._passed_at_ms: deque[int] = deque(maxlen=per_minute)

    def admit_one(self, now_ms: int) -> None:
        passed = self._passed_at_ms
        if len(passed) == passed.maxlen and 0 <= (age_ms := now_ms - passed[0]) < _MINUTE_MS:
            raise TooManyRequests(
                f"at most {passed.maxlen} are admitted in a minute",
                retry_after_seconds=ceil((_MINUTE_MS - age_ms) / 1000),
            )
        passed.append(now_ms)
