"""What protection adds to an account's stream. None of it moves money.

Only format 1 filled in a `reason`. It now lies beside the log, where it can be erased.
"""

from typing import Literal

from domain.events import Event
from domain.protection.safeguards import Kind, Limit, Period
from domain.text import Grounds

# Who wants the limit or exclusion. Who sent the request is in the command's record.
Party = Literal["player", "operator"]
Origin = Party | Literal["import"]


class RestraintEvent(Event, frozen=True):
    """Changes what the player may do."""


class LimitSet(RestraintEvent, frozen=True, tag=2):
    """Changes a limit; None means no limit. If loosened, `before` holds until `waits_until_ms`.

    If it `needs_confirmation`, `before` holds on after that, until a `LimitConfirmed`.
    """

    topic = "account.limit_set"
    kind: Kind
    period: Period
    requested_by: Party
    before: int | None
    after: int | None
    waits_until_ms: int | None
    reason: str | None
    needs_confirmation: bool = False

    def waits(self, now_ms: int) -> bool:
        is_early = self.waits_until_ms is not None and now_ms < self.waits_until_ms
        return is_early or self.needs_confirmation

    def may_be_confirmed(self, now_ms: int) -> bool:
        return self.needs_confirmation and now_ms >= (self.waits_until_ms or 0)

    def in_force(self, now_ms: int) -> int | None:
        return self.before if self.waits(now_ms) else self.after


class LimitConfirmed(RestraintEvent, frozen=True):
    """The player confirmed the loosening of their own limit, whose wait was over."""

    topic = "account.limit_confirmed"
    kind: Kind
    period: Period
    before: int | None
    after: int | None
    waited_until_ms: int


class HouseLimitsAdopted(RestraintEvent, frozen=True):
    """A round keeps the house's limits that it began under, as it keeps its rules."""

    topic = "account.house_limits_adopted"
    limits: tuple[Limit, ...]


class ExclusionBegun(RestraintEvent, frozen=True, tag=2):
    """Starts an exclusion. An indefinite one does not lapse at `until_ms`, but may be ended then.

    `before_until_ms` is the end of the exclusion that this one lengthens, if there is one.
    With a `return_wait_ms` it is a self-exclusion, which ends that long after a `ReturnRequested`.
    """

    topic = "account.exclusion_begun"
    requested_by: Party
    indefinite: bool
    before_until_ms: int | None
    until_ms: int
    reason: str | None
    return_wait_ms: int | None = None


class ExclusionAdded(RestraintEvent, frozen=True):
    """An exclusion that runs beside any others: the strictest holds.

    It was imported, carried over from the account `source`, or asked for under a longer one.
    A self-exclusion has a `return_wait_ms`, and is indefinite until the player asks to return.
    """

    topic = "account.exclusion_added"
    origin: Origin
    indefinite: bool
    until_ms: int
    source: str | None
    return_wait_ms: int | None = None


class ReturnRequested(RestraintEvent, frozen=True):
    """The player asked to return, so their self-exclusion lapses at `returns_at_ms`.

    They may stay excluded by another, which an admin must end. `grounds` are those of an admin who
    passed the request on.
    """

    topic = "account.return_requested"
    term_ended_ms: int
    returns_at_ms: int
    stays_excluded: bool
    grounds: Grounds | None


class ExclusionWithdrawn(RestraintEvent, frozen=True):
    """An admin took back the staff's exclusion with these terms. The `left_…` one holds again."""

    topic = "account.exclusion_withdrawn"
    indefinite: bool
    until_ms: int
    left_indefinite: bool
    left_until_ms: int | None
    grounds: Grounds


class ExclusionEnded(RestraintEvent, frozen=True):
    """An admin ended an indefinite exclusion. One for a fixed term lapses with no event."""

    topic = "account.exclusion_ended"
    since_ms: int
    grounds: Grounds


class ActivityEvent(Event, frozen=True):
    """Changes what the player is counted as having done."""


class VisitBegun(ActivityEvent, frozen=True):
    """The player signed in after a break, so session time and net position start from nothing."""

    topic = "account.visit_begun"


class RealityChecked(ActivityEvent, frozen=True):
    """The player acknowledged a reality check: the time played, and the `net` amount won."""

    topic = "account.reality_checked"
    elapsed_ms: int
    net: int


class RealityCheckChosen(ActivityEvent, frozen=True):
    """The player chose the minutes between their reality checks. None means the house's."""

    topic = "account.reality_check_chosen"
    before: int | None
    after: int | None


class RoundUncounted(ActivityEvent, frozen=True):
    """A settled round was voided, so it no longer counts towards the player's limits."""

    topic = "account.round_uncounted"
    round: str
    ended_at_ms: int
    staked: int
    paid: int


class ActivityRedated(ActivityEvent, frozen=True):
    """A clock ran ahead, and these sums take the place of those that it dated wrongly.

    Each is one clock hour's: the time of its last entry, and what was deposited, staked and paid.
    """

    topic = "account.activity_redated"
    tallies: tuple[tuple[int, int, int, int], ...]
