"""The limits and the exclusion on one account, and how they may change."""

from collections.abc import Iterable
from operator import gt

from msgspec import Struct
from msgspec.structs import replace

from domain.events import Event
from domain.money import LARGEST_BALANCE
from domain.protection.events import (
    ExclusionAdded,
    ExclusionBegun,
    ExclusionEnded,
    ExclusionWithdrawn,
    HouseLimitsAdopted,
    LimitSet,
    Origin,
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
    imported: bool = False

    @property
    def origin(self) -> Origin:
        return "import" if self.imported else self.terms.requested_by

    @property
    def length(self) -> tuple[bool, int]:
        return self.terms.indefinite, self.terms.until_ms

    @property
    def is_withdrawable(self) -> bool:
        return self.origin == "operator"

    def runs_at(self, now_ms: int) -> bool:
        return self.terms.indefinite or now_ms < self.terms.until_ms

    def covers(self, other: "Exclusion") -> bool:
        """Whether the other adds nothing to this one, even after any withdrawal."""
        if self.is_withdrawable or other.is_withdrawable:
            return (self.origin, self.length) == (other.origin, other.length)
        return all(own >= theirs for own, theirs in zip(self.length, other.length, strict=True))

    @property
    def span(self) -> str:
        return "indefinitely" if self.terms.indefinite else f"until {moment(self.terms.until_ms)}"


class Restraints(Struct, frozen=True):
    """An account's limits and exclusion. `limits` has the latest by party, kind and period.

    `exclusions` has each one that may still count, and `exclusion` is what they come to together.
    """

    limits: tuple[LimitSet, ...] = ()
    house_limits: tuple[Limit, ...] = ()
    exclusion: Exclusion | None = None
    exclusions: tuple[Exclusion, ...] = ()

    def limit(self, kind: Kind, period: Period, party: Party) -> LimitSet | None:
        wanted = (kind, period, party)
        return next((s for s in self.limits if (s.kind, s.period, s.requested_by) == wanted), None)

    def limits_at(self, now_ms: int) -> Iterable[Limit]:
        for setting in self.limits:
            if (amount := setting.in_force(now_ms)) is not None:
                yield Limit(setting.kind, setting.period, amount)

    def exclusion_at(self, now_ms: int) -> Exclusion | None:
        last = self.exclusion
        return last if last and last.runs_at(now_ms) else None

    def running_exclusions(self, now_ms: int) -> list[Exclusion]:
        return [each for each in self.exclusions if each.runs_at(now_ms)]

    def withdrawable_at(self, now_ms: int) -> Exclusion | None:
        """The staff's strictest exclusion, unless withdrawing it would change nothing."""
        running = self.running_exclusions(now_ms)
        by_staff = [each for each in running if each.is_withdrawable]
        lasting = _together([each for each in running if not each.is_withdrawable], 0)
        adding = [
            each
            for each in by_staff
            if lasting is None or any(map(gt, each.length, lasting.length))
        ]
        return _strictest(adding) if adding else None

    def covers(self, exclusion: Exclusion) -> bool:
        return any(each.covers(exclusion) for each in self.exclusions)

    def after(self, event: RestraintEvent, at_ms: int) -> "Restraints":
        match event:
            case LimitSet(kind, period, party):
                replaced = self.limit(kind, period, party)
                return replace(self, limits=(*(s for s in self.limits if s is not replaced), event))
            case HouseLimitsAdopted(limits):
                return replace(self, house_limits=limits)
            case ExclusionBegun():
                return self._with(Exclusion(at_ms, event), at_ms)
            case ExclusionAdded():
                return self._with(_exclusion_from(event, at_ms), at_ms)
            case ExclusionWithdrawn(indefinite, until_ms):
                gone = ("operator", (indefinite, until_ms))
                left = [e for e in self.running_exclusions(at_ms) if (e.origin, e.length) != gone]
                since_ms = min((each.since_ms for each in left), default=0)
                return replace(self, exclusion=_together(left, since_ms), exclusions=tuple(left))
            case ExclusionEnded():
                return replace(self, exclusion=None, exclusions=())
        return self

    def _with(self, new: Exclusion, at_ms: int) -> "Restraints":
        if self.covers(new):
            return self
        running = self.exclusion_at(at_ms)
        kept = [*(each for each in self.running_exclusions(at_ms) if not new.covers(each)), new]
        together = _together(kept, running.since_ms if running else at_ms)
        return replace(self, exclusion=together, exclusions=tuple(kept))


def _exclusion_from(added: ExclusionAdded, at_ms: int) -> Exclusion:
    party: Party = "operator" if added.origin == "operator" else "player"
    terms = ExclusionBegun(party, added.indefinite, None, added.until_ms, None)
    return Exclusion(at_ms, terms, imported=added.origin == "import")


def _together(exclusions: list[Exclusion], since_ms: int) -> Exclusion | None:
    if not exclusions:
        return None
    top, until_ms = _strictest(exclusions), max(each.terms.until_ms for each in exclusions)
    return Exclusion(since_ms, replace(top.terms, until_ms=until_ms), top.imported)


def _strictest(exclusions: list[Exclusion]) -> Exclusion:
    return max(exclusions, key=lambda each: (each.length, not each.is_withdrawable))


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

    Asking for the same amount again changes nothing, except that a new reason is recorded. The
    event never holds the reason, which the command keeps beside the log.
    """
    kind, period, after, party = wish.kind, wish.period, wish.amount, wish.requested_by
    if after is not None and not 0 <= after <= LARGEST_BALANCE:
        raise BadInput("amount", f"must be from 0 to {LARGEST_BALANCE}")
    last = restraints.limit(kind, period, party)
    if after == (last.after if last else None):
        if wish.reason is None or (last and wish.reason == last.reason):
            return []
        if last and last.waits(now_ms):
            return [replace(last, reason=None)]
    before = last.in_force(now_ms) if last else None
    loosens = before is not None and (after is None or after > before)
    waits_until_ms = now_ms + LOOSENING_WAIT_MS if loosens else None
    return [LimitSet(kind, period, party, before, after, waits_until_ms, None)]


def exclude(
    restraints: Restraints, wish: ExclusionRequest, safeguards: Safeguards, now_ms: int
) -> list[Event]:
    indefinite = wish.days is None
    days = safeguards.indefinite_exclusion_days if wish.days is None else wish.days
    if not 1 <= days <= LONGEST_EXCLUSION_DAYS:
        raise BadInput("days", f"must be from 1 to {LONGEST_EXCLUSION_DAYS}")
    until_ms, before_until_ms = now_ms + days * DAY_MS, None
    if running := restraints.exclusion_at(now_ms):
        before_until_ms, party = running.terms.until_ms, wish.requested_by
        # Staff's exclusion can be withdrawn, so the player's own wish is kept beneath it.
        own = [each for each in restraints.exclusions if not each.is_withdrawable]
        is_unprotected = party == "player" and not any(
            each.terms.indefinite or each.length >= (indefinite, until_ms) for each in own
        )
        if indefinite and is_unprotected:
            # It has a term of its own, and does not take over one that staff may have mistaken.
            until_ms = max([until_ms, *(each.terms.until_ms for each in own)])
            return [ExclusionBegun(party, True, before_until_ms, until_ms, None)]
        if indefinite and running.terms.indefinite:
            if wish.reason in (None, running.terms.reason):
                return []
            return [ExclusionBegun(party, True, before_until_ms, before_until_ms, None)]
        if running.terms.indefinite or (not indefinite and until_ms < before_until_ms):
            if is_unprotected:
                return [ExclusionAdded("player", False, until_ms, None)]
            raise NotNow(
                "excluded", f"the player is excluded {running.span}, and that cannot be shortened"
            )
        # Making a long exclusion indefinite must not be a way to have it ended sooner.
        until_ms = max(until_ms, before_until_ms)
    return [ExclusionBegun(wish.requested_by, indefinite, before_until_ms, until_ms, None)]


def end_exclusion(restraints: Restraints, grounds: Grounds, now_ms: int) -> list[Event]:
    running = restraints.exclusion_at(now_ms)
    if running is None:
        raise NotNow("not-excluded", "the player is not excluded")
    if now_ms < running.terms.until_ms:
        raise NotNow(
            "excluded", f"the exclusion cannot end before {moment(running.terms.until_ms)}"
        )
    return [ExclusionEnded(running.since_ms, grounds)]


def carry(restraints: Restraints, exclusion: Exclusion, source: str) -> list[ExclusionAdded]:
    """Copies another account's exclusion, unless this account has it already."""
    if restraints.covers(exclusion):
        return []
    return [ExclusionAdded(exclusion.origin, *exclusion.length, source)]


def withdrawable(restraints: Restraints, now_ms: int) -> Exclusion:
    if (running := restraints.exclusion_at(now_ms)) is None:
        raise NotNow("not-excluded", "the player is not excluded")
    if (mistaken := restraints.withdrawable_at(now_ms)) is None:
        how = "was imported" if running.imported else "was asked for by the player"
        raise NotNow("excluded", f"this exclusion {how}, and can never be withdrawn")
    return mistaken


def withdraw(
    restraints: Restraints, mistaken: Exclusion, grounds: Grounds, now_ms: int
) -> list[Event]:
    if not restraints.covers(mistaken):
        return []
    withdrawn = ExclusionWithdrawn(*mistaken.length, False, None, grounds)
    if left := restraints.after(withdrawn, now_ms).exclusion:
        return [ExclusionWithdrawn(*mistaken.length, *left.length, grounds)]
    return [withdrawn]
