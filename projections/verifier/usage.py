"""Counts what an account has used of its limits, with none of the code that enforces them.

The rule is the manual's: periods roll, and a clock hour's sums leave a period with the last of
them. Counting to the millisecond would drop a win sooner than a server does, and fail honest bets.
"""

from collections.abc import Iterable

from msgspec import Struct

from domain.protection.safeguards import HOUR_MS, PERIODS_MS, Limit

# The places in an hour's sums.
_LAST_MS, _DEPOSITED, _STAKED, _PAID = range(4)


class Usage(Struct, array_like=True):
    """`staked`, `paid` and `held` are the open round's, and count in every period."""

    hours: dict[int, list[int]] = {}
    pending_deposits: int = 0
    staked: int = 0
    paid: int = 0
    held: int = 0

    def of(self, limit: Limit, now_ms: int) -> int:
        start_ms = now_ms - PERIODS_MS[limit.period]
        hours = [sums for sums in self.hours.values() if sums[_LAST_MS] > start_ms]
        if limit.kind == "deposit":
            return self.pending_deposits + sum(sums[_DEPOSITED] for sums in hours)
        staked = self.held + self.staked + sum(sums[_STAKED] for sums in hours)
        if limit.kind == "stake":
            return staked
        return staked - self.paid - sum(sums[_PAID] for sums in hours)

    def add(self, at_ms: int, deposited: int = 0, staked: int = 0, paid: int = 0) -> None:
        sums = self.hours.get(at_ms // HOUR_MS)
        if sums is None:
            start_ms = at_ms - PERIODS_MS["month"]
            self.hours = {hour: old for hour, old in self.hours.items() if old[_LAST_MS] > start_ms}
            sums = self.hours[at_ms // HOUR_MS] = [at_ms, 0, 0, 0]
        sums[_LAST_MS] = max(sums[_LAST_MS], at_ms)
        sums[_DEPOSITED] += deposited
        sums[_STAKED] += staked
        sums[_PAID] += paid

    def end_round(self, at_ms: int) -> None:
        self.add(at_ms, 0, self.staked, self.paid)
        self.drop_round()

    def drop_round(self) -> None:
        self.staked = self.paid = self.held = 0

    def uncount(self, ended_at_ms: int, staked: int, paid: int) -> None:
        if ended_at_ms // HOUR_MS in self.hours:
            self.add(ended_at_ms, 0, -staked, -paid)

    def start_again(self, hours: Iterable[tuple[int, int, int, int]]) -> None:
        self.hours = {sums[_LAST_MS] // HOUR_MS: list(sums) for sums in hours}
