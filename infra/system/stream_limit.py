"""How many live streams a process keeps open, in all and for one caller."""

from collections import Counter

from infra.system.errors import TooManyRequests, Unavailable


class StreamLimit:
    def __init__(self, most: int, most_per_caller: int) -> None:
        self._most, self._most_per_caller = most, most_per_caller
        self._open: Counter[str] = Counter()

    def __len__(self) -> int:
        return self._open.total()

    def enter(self, caller: str) -> None:
        if self._open[caller] >= self._most_per_caller:
            raise TooManyRequests(f"at most {self._most_per_caller} streams may be open at once")
        if len(self) >= self._most:
            raise Unavailable("overloaded", "too many streams are open")
        self._open[caller] += 1

    def leave(self, caller: str) -> None:
        self._open[caller] -= 1
        if not self._open[caller]:
            del self._open[caller]
