"""What the rules remember of one player. It is small, and bounded however much they play."""

from calendar import monthrange
from collections import Counter
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from domain.desk.case import Evidence, EvidenceKind
from domain.house.desk_rules import MOST_LOSS_WEEKS, CaseRules, RuleKind
from domain.house.policy import Thresholds
from domain.money import Currency
from domain.protection.pace import BREAK_MS
from domain.protection.safeguards import DAY_MS

WEEK = 7
MOST_EVIDENCE = 10
_MOST_EVIDENCE_OF_A_PERSON = 5 * MOST_EVIDENCE
_LEAST_DAYS_KEPT = MOST_LOSS_WEEKS * WEEK

# By rule, the time until which it is quiet, and whether closing its case ends that.
Quiet = dict[str, tuple[int, bool]]


class Moment(NamedTuple):
    """When an event happened, and under which settings.

    `day` is the gaming day's ordinal. `hour` counts the casino's local hours from that of day 0.
    """

    at_ms: int
    day: int
    hour: int
    player: str
    currency: Currency
    rules: CaseRules
    thresholds: Thresholds

    def money(self, amount: int) -> str:
        return self.currency.format(amount)

    def days_ago_ms(self, days: int) -> int:
        return self.at_ms - days * DAY_MS

    @property
    def day_of_month(self) -> int:
        return date.fromordinal(self.day).day

    @property
    def days_to_next_month(self) -> int:
        today = date.fromordinal(self.day)
        return monthrange(today.year, today.month)[1] - today.day + 1


class Finding(NamedTuple):
    """Why a case is due. Its evidence is `named`, or else what was `shown` from `since_ms` on."""

    kind: RuleKind
    summary: str
    since_ms: int
    shown: tuple[EvidenceKind, ...] = ()
    named: tuple[Evidence, ...] = ()
    # For how many days the rule must then keep quiet, because the same sums would raise it again.
    lasts_days: int = 0
    # Whose rounds and payments are shown, if it may be more than the player's.
    accounts: tuple[str, ...] = ()


class Day(Struct, array_like=True, omit_defaults=True, gc=False):
    lost: int = 0
    deposits: int = 0
    withdrawals: int = 0
    # The parts of those two that came in payments under `aml_amount`.
    small_deposits: int = 0
    small_withdrawals: int = 0
    # What a wallet paid in, less what went back to it.
    from_wallet: int = 0


class Offsets(Struct, frozen=True, array_like=True):
    """Stakes that cancelled out. Each sum is a day, its currency's `aml_amount` and an amount."""

    sums: list[tuple[int, int, int]] = []
    rounds: list[Evidence] = []

    def after(self, day: int) -> "Offsets":
        recent = [each for each in self.sums if each[0] > day]
        return Offsets(recent, self.rounds if recent else [])

    def plus(self, other: "Offsets") -> "Offsets":
        sums, shown, rounds = Counter[tuple[int, int]](), Counter[str](), []
        for day, aml_amount, amount in (*self.sums, *other.sums):
            sums[day, aml_amount] += amount
        # Each account keeps its latest rounds, so that a busy one cannot push another out.
        for each in reversed(dict.fromkeys([*self.rounds, *other.rounds])):
            shown[each.player] += 1
            rounds += [each] if shown[each.player] <= MOST_EVIDENCE else []
        latest = rounds[:_MOST_EVIDENCE_OF_A_PERSON]
        return Offsets([(*key, amount) for key, amount in sums.items()], latest[::-1])


class Visit(Struct, array_like=True, gc=False):
    """Rounds and deposits with no break of half an hour between them."""

    began_at_ms: int = 0
    last_at_ms: int = 0
    rounds: int = 0
    lost: int = 0
    deposits: int = 0
    deposited: int = 0
    # The latest opening stake, and whether its round was lost.
    stake: int = 0
    was_lost: bool = False
    doubled: list[str] = []
    found: list[str] = []


class Unplayed(Struct, array_like=True, gc=False):
    """Deposits that await their share of play. `required` is the stakes due, times 100."""

    since_ms: int
    deposits: int = 0
    staked: int = 0
    required: int = 0
    # The part of `staked` that other stakes cancelled out.
    offset: int = 0

    @property
    def played(self) -> int:
        return max(0, self.staked - self.offset)


class Habits(Struct, omit_defaults=True):
    visit: Visit | None = None
    open_round: str | None = None
    days: dict[int, Day] = {}
    # By the local date's ordinal, the milliseconds played that night.
    nights: dict[int, int] = {}
    unplayed: Unplayed | None = None
    deposit_methods: list[str] = []
    pending_methods: dict[str, str] = {}
    offsets: Offsets | None = None
    cancellations: list[tuple[int, str]] = []
    # Each is a time and a count.
    refusals: list[tuple[int, int]] = []
    quiet: Quiet = {}
    # The key of the person who has a copy of these sums.
    person: str | None = None

    def today(self, now: Moment) -> Day:
        if now.day not in self.days:
            first = now.day - max(_LEAST_DAYS_KEPT, now.thresholds.aml_days)
            self.days = {day: sums for day, sums in self.days.items() if first < day < now.day}
            self.days[now.day] = Day()
        return self.days[now.day]

    def last_days(self, now: Moment, count: int, before: int = 0) -> list[Day]:
        """The `count` gaming days that end `before` days ago."""
        last = now.day - before
        return [sums for day, sums in self.days.items() if last - count < day <= last]

    def visit_at(self, at_ms: int) -> Visit:
        """The visit that a round or a deposit at this time belongs to. It may be a new one."""
        if self.visit is None or abs(at_ms - self.visit.last_at_ms) >= BREAK_MS:
            self.visit = Visit(at_ms, at_ms)
        return self.visit
