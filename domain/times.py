"""Times are Unix milliseconds inside, and RFC 3339 in UTC outside."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def rfc3339(at_ms: int) -> str:
    hour, ms = divmod(int(at_ms), 3_600_000)
    return f"{_whole_hour(hour)}:{ms // 60_000:02}:{ms // 1000 % 60:02}.{ms % 1000:03}Z"


@lru_cache(maxsize=256)
def _whole_hour(hours: int) -> str:
    return (EPOCH + timedelta(hours=hours)).isoformat(timespec="hours")[:-6]
