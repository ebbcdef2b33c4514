"""The `data` of each type of notice. Amounts are in minor units; times and days are ISO 8601."""

from typing import Literal

from typing_extensions import TypedDict

from domain.accounts.account import Direction, Mode
from domain.accounts.standing import Status
from domain.protection.events import Origin, Party
from domain.protection.safeguards import Kind, Period


class AboutPlayer(TypedDict):
    player: str
    external_id: str | None
    currency: str
    mode: Mode
    test: bool
    wallet: str | None


class RoundSettledData(AboutPlayer):
    """One player's part in a round. `day` is the gaming day, and `ggr` is staked less paid."""

    round: str
    game: str
    staked: int
    paid: int
    ggr: int
    day: str


class RoundVoidedData(RoundSettledData):
    """`day` is the void's. `ggr` takes a settled round's revenue back, and is 0 for an open one."""

    was_settled: bool
    settled_day: str | None


class PaymentData(AboutPlayer):
    """`balance` is the player's after this step."""

    payment: str
    direction: Direction
    amount: int
    reference: str
    method: str | None
    balance: int


class ReversalData(PaymentData):
    """`amount` is this step's. Of the `payment_amount`, `reversed` stands reversed after it."""

    payment_amount: int
    reversed: int
    debt_change: int


class AdjustmentData(AboutPlayer):
    """`amount` is below zero if money was taken. `corrects` is a round or a payment."""

    amount: int
    corrects: str | None
    balance: int


class _LimitChange(AboutPlayer):
    kind: Kind
    period: Period
    requested_by: Party
    before: int | None
    after: int | None


class LimitData(_LimitChange):
    """Null means no limit. A looser one waits until `takes_effect_at`."""

    takes_effect_at: str


class LimitRequestedData(_LimitChange):
    """`before` holds until the player confirms the change, which gives a `limit.set`."""

    may_confirm_at: str


class StatusData(AboutPlayer):
    """`source` is the same person's account that the change was carried over from."""

    status: Status
    frozen: bool
    closed: bool
    source: str | None


class ExclusionData(AboutPlayer):
    """An indefinite one does not lapse at `until`, but may be ended from then on."""

    origin: Origin
    indefinite: bool
    until: str
    self_exclusion: bool
    source: str | None


class ReturnRequestedData(AboutPlayer):
    """The self-exclusion lapses at `returns_at`. Another may remain, which an admin must end."""

    returns_at: str
    stays_excluded: bool


class ExclusionEndedData(AboutPlayer):
    since: str


class ExclusionWithdrawnData(AboutPlayer):
    """The `left_…` fields describe the exclusion that holds again, if there is one."""

    indefinite: bool
    until: str
    left_indefinite: bool
    left_until: str | None


class DayData(TypedDict):
    day: str


class DayTotalsData(DayData):
    """Real money in one currency: the day's movements, then what was held at its end."""

    currency: str
    rounds: int
    staked: int
    paid: int
    corrections: int
    ggr: int
    deposits: int
    withdrawals: int
    balances: int
    in_play: int
    pending_withdrawals: int
    debts: int


class DayCorrectedData(TypedDict):
    """A clock had run ahead. Play is booked again from `first_day` on, and those days reopen."""

    first_day: str
    last_annulled: str | None


class AlertData(TypedDict):
    """`alert` is the same when it is raised and when it is cleared, and so are the other fields."""

    alert: str
    kind: str
    severity: Literal["critical", "warning", "notice"]
    subject: str | None
    game: str | None
    player: str | None
    external_id: str | None
    round: str | None
    payment: str | None
    currency: str | None
    amount: int | None
    since: str | None


class RestoreData(TypedDict):
    """The log lacks at least `entries_lost` entries, so some notices may be gone from it."""

    entries_lost: int


SHAPES: dict[str, type] = {
    "round.settled": RoundSettledData,
    "round.voided": RoundVoidedData,
    **dict.fromkeys(("payment.requested", "payment.confirmed", "payment.cancelled"), PaymentData),
    **dict.fromkeys(("payment.reversed", "payment.reinstated"), ReversalData),
    "balance.adjusted": AdjustmentData,
    "limit.set": LimitData,
    "limit.requested": LimitRequestedData,
    "status.changed": StatusData,
    **dict.fromkeys(("exclusion.begun", "exclusion.carried", "exclusion.imported"), ExclusionData),
    "exclusion.ended": ExclusionEndedData,
    "exclusion.withdrawn": ExclusionWithdrawnData,
    "exclusion.return_requested": ReturnRequestedData,
    "day.closed": DayData,
    "day.totals": DayTotalsData,
    "day.corrected": DayCorrectedData,
    **dict.fromkeys(("alert.raised", "alert.cleared"), AlertData),
    "log.restored": RestoreData,
}
