"""What a player has lately deposited, staked and been paid.

It is kept for every account, so that a limit set later counts what went before it.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from domain.protection.events import (
    ActivityEvent,
    ActivityRedated,
    RealityCheckChosen,
    RealityChecked,
    RoundUncounted,
    VisitBegun,
)
from domain.protection.safeguards import HOUR_MS, PERIODS_MS

_REMEMBERED_MS = max(PERIODS_MS.values())


class Tally(Struct, frozen=True, array_like=True):
    """A clock hour's sums, which expire with the latest. `ActivityRedated` stores these fields."""

    last_at_ms: int
    deposited: int = 0
    staked: int = 0
    paid: int = 0


class Visit(Struct, frozen=True):
    """A continuous stretch of play, across all the player's tokens and any quick new sign-in.

    `staked` and `paid` cover the rounds that have ended.
    """

    began_at_ms: int
    checked_at_ms: int
    staked: int = 0
    paid: int = 0

    def plus(self, staked: int, paid: int) -> "Visit":
        return Visit(self.began_at_ms, self.checked_at_ms, self.staked + staked, self.paid + paid)


class Activity(Struct, frozen=True):
    """Recent play. An open round counts in every period, and is added to `hours` when it ends."""

    visit: Visit
    hours: dict[int, Tally] = {}
    round_began_at_ms: int | None = None
    round_staked: int = 0
    round_paid: int = 0
    own_check_minutes: int | None = None

    @property
    def visit_staked(self) -> int:
        return self.visit.staked + self.round_staked

    @property
    def visit_paid(self) -> int:
        return self.visit.paid + self.round_paid

    def since(self, start_ms: int) -> list[Tally]:
        return [tally for tally in self.hours.values() if tally.last_at_ms > start_ms]

    def after_deposit(self, amount: int, at_ms: int) -> "Activity":
        return replace(self, hours=self._hours_with(at_ms, deposited=amount))

    def after_import(self, used: Iterable[tuple[int, int, int, int]]) -> "Activity":
        activity = self
        for at_ms, *sums in used:
            activity = replace(activity, hours=activity._hours_with(at_ms, *sums))
        return activity

    def after_stake(self, amount: int, at_ms: int) -> "Activity":
        began_at_ms = self.round_began_at_ms if self.round_staked else at_ms
        return replace(self, round_began_at_ms=began_at_ms, round_staked=self.round_staked + amount)

    def after_payout(self, amount: int, at_ms: int, *, ends_round: bool) -> "Activity":
        staked, paid = self.round_staked, self.round_paid + amount
        if not ends_round:
            return replace(self, round_paid=paid)
        hours = self._hours_with(at_ms, staked=staked, paid=paid)
        visit = self.visit.plus(staked, paid)
        return replace(self, visit=visit, hours=hours, round_staked=0, round_paid=0)

    def without_open_round(self) -> "Activity":
        return replace(self, round_staked=0, round_paid=0)

    def after(self, event: ActivityEvent, at_ms: int) -> "Activity":
        match event:
            case VisitBegun():
                return replace(self, visit=Visit(at_ms, at_ms))
            case RealityChecked():
                return replace(self, visit=replace(self.visit, checked_at_ms=at_ms))
            case RealityCheckChosen(after=minutes):
                return replace(self, own_check_minutes=minutes)
            case RoundUncounted(_, ended_at_ms, staked, paid):
                return self._without(ended_at_ms, staked, paid)
            case ActivityRedated(tallies):
                return self._redated([Tally(*sums) for sums in tallies], at_ms)
        return self

    def _redated(self, tallies: list[Tally], now_ms: int) -> "Activity":
        visit, round_began_at_ms = self.visit, self.round_began_at_ms
        return replace(
            self,
            hours={tally.last_at_ms // HOUR_MS: tally for tally in tallies},
            round_began_at_ms=round_began_at_ms and min(round_began_at_ms, now_ms),
            visit=replace(
                visit,
                began_at_ms=min(visit.began_at_ms, now_ms),
                checked_at_ms=min(visit.checked_at_ms, now_ms),
            ),
        )

    def _without(self, ended_at_ms: int, staked: int, paid: int) -> "Activity":
        visit, hours = self.visit, self.hours
        if ended_at_ms >= visit.began_at_ms:
            visit = visit.plus(-staked, -paid)
        if ended_at_ms // HOUR_MS in hours:
            hours = self._hours_with(ended_at_ms, staked=-staked, paid=-paid)
        return replace(self, visit=visit, hours=hours)

    def _hours_with(
        self, at_ms: int, deposited: int = 0, staked: int = 0, paid: int = 0
    ) -> dict[int, Tally]:
        hour, hours = at_ms // HOUR_MS, self.hours
        tally = hours.get(hour)
        if tally is None:
            # Drop old hours whenever a new one begins, so the state holds at most a month of them.
            tally, start_ms = Tally(at_ms), at_ms - _REMEMBERED_MS
            hours = {kept: old for kept, old in hours.items() if old.last_at_ms > start_ms}
        sums = (tally.deposited + deposited, tally.staked + staked, tally.paid + paid)
        return hours | {hour: Tally(max(tally.last_at_ms, at_ms), *sums)}
