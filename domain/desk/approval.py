"""A second person's approval of an admin's command. Until it comes, the command moves nothing."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.desk.orders import Order
from domain.events import BrokenStream, Event, Recorded
from domain.house.desk_rules import LONGEST_ADJUSTMENT_HOURS, ApprovalRules
from domain.house.house import House
from domain.protection.safeguards import HOUR_MS
from domain.refusals import Forbidden, NotNow

ApprovalStatus = Literal["pending", "approved", "rejected"]

# By a staff key's id, the key that made it, or None if it was made at the command line.
Makers = Mapping[str, str | None]


class ApprovalRequested(Event, frozen=True):
    topic = "approval.requested"
    order: Order
    by: str


class ApprovalGranted(Event, frozen=True):
    """The order's own events follow in the same command."""

    topic = "approval.granted"
    by: str
    reason: str | None = None


class ApprovalRejected(Event, frozen=True):
    topic = "approval.rejected"
    by: str
    reason: str | None


class Approval(Struct, frozen=True):
    id: str
    request: ApprovalRequested
    requested_at_ms: int
    status: ApprovalStatus = "pending"
    decided_by: str | None = None
    decided_at_ms: int | None = None
    approval_reason: str | None = None
    rejection_reason: str | None = None

    def check_pending(self) -> None:
        if self.status != "pending":
            raise NotNow("approval-ended", f"the request is already {self.status}")


class AllowanceUsed(Event, frozen=True):
    """An adjustment was small enough for one person. `amount` is its size, without its sign."""

    topic = "allowance.used"
    amount: int


class Allowance(Struct, frozen=True):
    """The times and sizes of one account's recent adjustments that nobody approved."""

    used: tuple[tuple[int, int], ...] = ()


class OwnRequest(Forbidden):
    def __init__(self) -> None:
        super().__init__(
            "nobody approves their own request, and keys count as one person if one made the other"
            " or they share a maker"
        )
        self.code = "own-request"


def evolve(approval: Approval | None, recorded: Recorded) -> Approval:
    match approval, recorded.event:
        case None, ApprovalRequested() as request:
            return Approval(recorded.stream, request, recorded.at_ms)
        case Approval(status="pending") as pending, ApprovalGranted(by, reason):
            approved = replace(pending, status="approved", approval_reason=reason)
            return replace(approved, decided_by=by, decided_at_ms=recorded.at_ms)
        case Approval(status="pending") as pending, ApprovalRejected(by, reason):
            rejected = replace(pending, status="rejected", rejection_reason=reason)
            return replace(rejected, decided_by=by, decided_at_ms=recorded.at_ms)
    raise BrokenStream(f"approval {recorded.stream} cannot have this {recorded.event.topic}")


def evolve_allowance(allowance: Allowance | None, recorded: Recorded) -> Allowance:
    if not isinstance(event := recorded.event, AllowanceUsed):
        raise BrokenStream(f"allowance {recorded.stream} cannot have {event.topic}")
    since_ms = recorded.at_ms - LONGEST_ADJUSTMENT_HOURS * HOUR_MS
    recent = (each for each in (allowance or Allowance()).used if each[0] > since_ms)
    return Allowance((*recent, (recorded.at_ms, event.amount)))


def is_within_allowance(
    amount: int, currency: str, used: Iterable[Allowance], rules: ApprovalRules, now_ms: int
) -> bool:
    """Earlier adjustments count too, so that a large one cannot be made in parts."""
    since_ms = now_ms - rules.adjustment_hours * HOUR_MS
    earlier = sum(size for each in used for at_ms, size in each.used if at_ms > since_ms)
    most = rules.currency_adjustment_over.get(currency, rules.adjustment_over)
    return earlier + abs(amount) <= most


def person_behind(key_id: str, makers: Makers) -> str:
    """The key made at the command line from which this one descends."""
    # A forged log could make two keys each other's maker, so the walk is bounded.
    for _ in makers:
        key_id = makers.get(key_id) or key_id
        if makers.get(key_id) is None:
            break
    return key_id


def grant(
    approval: Approval, approver: str, reason: str | None, house: House, makers: Makers
) -> list[Event]:
    approval.check_pending()
    requester = approval.request.by
    if person_behind(approver, makers) == person_behind(requester, makers):
        raise OwnRequest
    if house.keys[requester].revoked_at_ms is not None:
        raise NotNow("key-revoked", "the key that asked for this has been revoked: reject it")
    return [ApprovalGranted(approver, reason)]
