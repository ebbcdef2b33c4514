"""The settings of the compliance desk. They are published in the log, like the policy."""

from typing import Annotated, Literal, get_args

from msgspec import UNSET, Meta, Struct, UnsetType

from domain.events import Event
from domain.money import LARGEST_BALANCE

RuleKind = Literal[
    "aml.little-play",
    "aml.offsetting-bets",
    "aml.split-sums",
    "aml.cumulative-sums",
    "aml.other-method",
    "harm.chasing-losses",
    "harm.rising-deposits",
    "harm.night-play",
    "harm.long-visit",
    "harm.cancelled-withdrawals",
    "harm.repeated-refusals",
    "harm.net-deposits",
    "harm.net-losses",
]
RULE_KINDS: tuple[RuleKind, ...] = get_args(RuleKind)

LONGEST_ADJUSTMENT_HOURS = 31 * 24
MOST_LOSS_WEEKS = 5

_Amount = Annotated[int, Meta(ge=0, le=LARGEST_BALANCE)]
_Count = Annotated[int, Meta(ge=1, le=100)]
_Minutes = Annotated[int, Meta(ge=1, le=24 * 60)]


class CaseRules(Struct, frozen=True, forbid_unknown_fields=True):
    """The rules' thresholds. The laundering rules also use the policy's `aml_` thresholds."""

    off: tuple[RuleKind, ...] = ()
    offsetting_percent: Annotated[int, Meta(ge=1, le=10_000)] = 25
    offsetting_minutes: _Minutes = 5
    chasing_doubles: _Count = 4
    chasing_deposits: _Count = 3
    rising_times: Annotated[int, Meta(ge=2, le=100)] = 3
    night_ends_hour: Annotated[int, Meta(ge=1, le=12)] = 6
    night_minutes: _Minutes = 60
    nights: Annotated[int, Meta(ge=1, le=7)] = 3
    visit_minutes: _Minutes = 180
    cancelled_withdrawals: _Count = 2
    refusals: _Count = 3
    net_deposits: dict[str, _Amount] = {}
    net_deposits_period: Literal["30-days", "calendar-month"] = "30-days"
    weekly_loss: dict[str, _Amount] = {}
    loss_weeks: Annotated[int, Meta(ge=1, le=MOST_LOSS_WEEKS)] = 3


CASE_PRESETS = {"great-britain": CaseRules(net_deposits={"GBP": 15_000})}


class ApprovalRules(Struct, frozen=True, forbid_unknown_fields=True):
    """Which commands wait for a second person."""

    adjustment_over: _Amount = 0
    currency_adjustment_over: dict[str, _Amount] = {}
    adjustment_hours: Annotated[int, Meta(ge=1, le=LONGEST_ADJUSTMENT_HOURS)] = 24
    voids: bool = True
    incidents: bool = True
    write_offs: bool = True
    settled_transfers: bool = True
    ended_exclusions: bool = True
    admin_keys: bool = True


class LargeWagers(Struct, frozen=True, forbid_unknown_fields=True):
    """The stakes in one round that make it a significant event."""

    amount: int = 1_000_000
    by_currency: dict[str, int] = {}

    def least_in(self, currency: str) -> int:
        return self.by_currency.get(currency, self.amount)


class DeskRules(Struct, frozen=True, forbid_unknown_fields=True):
    """`round_timeout_seconds` is published so that a verifier can hold the house to it."""

    cases: CaseRules = CaseRules()
    approvals: ApprovalRules | None = None
    large_wagers: LargeWagers = LargeWagers()
    round_timeout_seconds: Annotated[int, Meta(ge=1)] | UnsetType = UNSET


class DeskRulesPublished(Event, frozen=True):
    """No rule opens a case for anything before the first of these."""

    topic = "house.desk_rules_published"
    rules: DeskRules
