"""The limits and the exclusion on one account, and how they may change."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from domain.events import Event
from domain.money import LARGEST_BALANCE
from domain.protection.events import (
    ExclusionBegun,
    ExclusionEnded,
    HouseLimitsAdopted,
    LimitSet,
    Party,
    RestraintEvent,
)
from domain.protection.safeguards import (
    DAY_MS,
    LONGEST_EXCLUSION_DAYS,
    Kind,
    Limit,
    Period,
    Safeguards,
)
from domain.refusals import BadInput, NotNow
from domain.text import Grounds, moment

LOOSENING_WAIT_MS = DAY_MS


class Exclusion(Struct, frozen=True):
    since_ms: int
    terms: ExclusionBegun

    @property
    def span(self) -> str:
        return "indefinitely" if self.terms.indefinite else f"until {moment(self.terms.until_ms)}"


class Restraints(Struct, frozen=True):
    """An account's limits and exclusion. `limits` has the latest by party, kind and period."""

    limits: tuple[LimitSet, ...] = ()
    house_limits: tuple[Limit, ...] = ()
    exclusion: Exclusion | None = None

    def limit(self, kind: Kind, period: Period, party: Party) -> LimitSet | None:
        wanted = (kind, period, party)
        return next((s for s in self.limits if (s.kind, s.period, s.requested_by) == wanted), None)

    def limits_at(self, now_ms: int) -> Iterable[Limit]:
        for setting in self.limits:
            if (amount := setting.in_force(now_ms)) is not None:
                yield Limit(setting.kind, setting.period, amount)

    def exclusion_at(self, now_ms: int) -> Exclusion | None:
        last = self.exclusion
        return last if last and (last.terms.indefinite or now_ms < last.terms.until_ms) else None

    def after(self, event: RestraintEvent, at_ms: int) -> "Restraints":
        match event:
            case LimitSet(kind, period, party):
                replaced = self.limit(kind, period, party)
                return replace(self, limits=(*(s for s in self.limits if s is not replaced), event))
            case HouseLimitsAdopted(limits):
                return replace(self, house_limits=limits)
            case ExclusionBegun():
                running = self.exclusion_at(at_ms)
                if running and running.terms.indefinite and event.indefinite:
                    # This only adds a reason, so the running exclusion keeps its original terms.
                    return self
                since_ms = running.since_ms if running else at_ms
                return replace(self, exclusion=Exclusion(since_ms, event))
            case ExclusionEnded():
                return replace(self, exclusion=None)
        return self


class LimitRequest(Struct, frozen=True):
    """A request to set a limit or, with no `amount`, to remove it."""

    kind: Kind
    period: Period
    amount: int | None
    requested_by: Party
    reason: str | None = None


class ExclusionRequest(Struct, frozen=True):
    """A request for an exclusion, which is indefinite if `days` is None."""

    days: int | None
    requested_by: Party
    reason: str | None = None


def set_limit(restraints: Restraints, wish: LimitRequest, now_ms: int) -> list[Event]:
    """Tightens a limit at once, or loosens it after a wait, replacing any pending loosening.

    Asking for the same amount again changes nothing, except that a new reason is recorded.
    """
    kind, period, after, party = wish.kind, wish.period, wish.amount, wish.requested_by
    if after is not None and not 0 <= after <= LARGEST_BALANCE:
        raise BadInput("amount", f"must be from 0 to {LARGEST_BALANCE}")
    last = restraints.limit(kind, period, party)
    if after == (last.after if last else None):
        if wish.reason is None or (last and wish.reason == last.reason):
            return []
        if last and last.waits(now_ms):
            return [replace(last, reason=wish.reason)]
    before = last.in_force(now_ms) if last else None
    loosens = before is not None and (after is None or after > before)
    waits_until_ms = now_ms + LOOSENING_WAIT_MS if loosens else None
    return [LimitSet(kind, period, party, before, after, waits_until_ms, wish.reason)]


def exclude(
    restraints: Restraints, wish: ExclusionRequest, safeguards: Safeguards, now_ms: int
) -> list[Event]:
    indefinite = wish.days is None
    days = safeguards.indefinite_exclusion_days if wish.days is None else wish.days
    if not 1 <= days <= LONGEST_EXCLUSION_DAYS:
        raise BadInput("days", f"must be from 1 to {LONGEST_EXCLUSION_DAYS}")
    until_ms, before_until_ms = now_ms + days * DAY_MS, None
    if running := restraints.exclusion_at(now_ms):
        before_until_ms = running.terms.until_ms
        if indefinite and running.terms.indefinite:
            if wish.reason in (None, running.terms.reason):
                return []
            party, reason = wish.requested_by, wish.reason
            return [ExclusionBegun(party, True, before_until_ms, before_until_ms, reason)]
        if running.terms.indefinite or (not indefinite and until_ms < before_until_ms):
            raise NotNow(
                "excluded", f"the player is excluded {running.span}, and that cannot be shortened"
            )
        # Making a long exclusion indefinite must not be a way to have it ended sooner.
        until_ms = max(until_ms, before_until_ms)
    return [ExclusionBegun(wish.requested_by, indefinite, before_until_ms, until_ms, wish.reason)]


def end_exclusion(restraints: Restraints, grounds: Grounds, now_ms: int) -> list[Event]:
    running = restraints.exclusion_at(now_ms)
    if running is None:
        raise NotNow("not-excluded", "the player is not excluded")
    if now_ms < running.terms.until_ms:
        raise NotNow(
            "excluded", f"the exclusion cannot end before {moment(running.terms.until_ms)}"
        )
    return [ExclusionEnded(running.since_ms, grounds)]
