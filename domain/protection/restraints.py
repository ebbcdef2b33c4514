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
    LimitConfirmed,
    LimitSet,
    Origin,
    Party,
    RestraintEvent,
    ReturnRequested,
)
from domain.protection.safeguards import (
    DAY_MS,
    LONGEST_EXCLUSION_DAYS,
    Kind,
    Limit,
    Period,
    Safeguards,
)
from domain.protection.terms import NO_TERMS, Terms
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

    @property
    def awaits_request(self) -> bool:
        """Whether it is a self-exclusion from which the player has not asked to return."""
        return self.terms.indefinite and self.terms.return_wait_ms is not None

    def lapsing_at(self, until_ms: int) -> "Exclusion":
        """Gives an end to a self-exclusion that awaits a request. Any other stays as it is."""
        if not self.awaits_request:
            return self
        return replace(self, terms=replace(self.terms, indefinite=False, until_ms=until_ms))

    def runs_at(self, now_ms: int) -> bool:
        return self.terms.indefinite or now_ms < self.terms.until_ms

    def covers(self, other: "Exclusion") -> bool:
        """Whether the other adds nothing to this one, even after any withdrawal."""
        if self.is_withdrawable or other.is_withdrawable:
            return (self.origin, self.length) == (other.origin, other.length)
        if other.terms.indefinite and self.awaits_request != other.awaits_request:
            # One ends at the player's word and the other at an admin's, so each needs its own.
            return False
        return all(own >= theirs for own, theirs in zip(self.length, other.length, strict=True))

    @property
    def span(self) -> str:
        if self.awaits_request:
            return f"until at least {moment(self.terms.until_ms)}, and until they ask to return"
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

    def returns_at_ms(self, now_ms: int) -> int | None:
        """The end of the wait that a request to return began, while it lasts."""
        running = [each.terms for each in self.running_exclusions(now_ms)]
        waits = [each.until_ms for each in running if each.return_wait_ms and not each.indefinite]
        return max(waits, default=None)

    def withdrawable_at(self, now_ms: int) -> Exclusion | None:
        """The staff's strictest exclusion, unless withdrawing it would change nothing."""
        running = self.running_exclusions(now_ms)
        by_staff = [each for each in running if each.is_withdrawable]
        # A self-exclusion can be counted on only for its term.
        own = [each.lapsing_at(each.terms.until_ms) for each in running if not each.is_withdrawable]
        lasting = _together(own, 0)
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
            case LimitConfirmed(kind, period, before, after, waited_until_ms):
                # The wait is kept, so it holds again if a clock that ran ahead is corrected.
                confirmed = LimitSet(kind, period, "player", before, after, waited_until_ms, None)
                return self.after(confirmed, at_ms)
            case ReturnRequested(returns_at_ms=until_ms) if self.exclusion:
                left = [each.lapsing_at(until_ms) for each in self.running_exclusions(at_ms)]
                together = _together(left, self.exclusion.since_ms)
                return replace(self, exclusion=together, exclusions=tuple(left))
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
    terms = ExclusionBegun(
        party, added.indefinite, None, added.until_ms, None, added.return_wait_ms
    )
    return Exclusion(at_ms, terms, imported=added.origin == "import")


def _together(exclusions: list[Exclusion], since_ms: int) -> Exclusion | None:
    if not exclusions:
        return None
    top, until_ms = _strictest(exclusions), max(each.terms.until_ms for each in exclusions)
    wait_ms = next((e for e in exclusions if e.awaits_request), top).terms.return_wait_ms
    terms = replace(top.terms, until_ms=until_ms, return_wait_ms=wait_ms)
    return Exclusion(since_ms, terms, top.imported)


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


def set_limit(
    restraints: Restraints, wish: LimitRequest, now_ms: int, terms: Terms = NO_TERMS
) -> list[Event]:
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
    needs_confirmation = loosens and party == "player" and terms.confirm_raised_limits
    return [LimitSet(kind, period, party, before, after, waits_until_ms, None, needs_confirmation)]


def is_confirmation(restraints: Restraints, wish: LimitRequest, now_ms: int) -> bool:
    """Whether the wish repeats a loosening that has had its wait and now needs only that."""
    last = restraints.limit(wish.kind, wish.period, wish.requested_by)
    return last is not None and last.after == wish.amount and last.may_be_confirmed(now_ms)


def confirm_limit(restraints: Restraints, wish: LimitRequest, now_ms: int) -> list[Event]:
    """The amount must match, so that nobody confirms a change that they have not seen."""
    last = restraints.limit(wish.kind, wish.period, "player")
    if last and last.after == wish.amount:
        if not last.waits(now_ms):
            return []
        if last.needs_confirmation and (until_ms := last.waits_until_ms):
            if now_ms < until_ms:
                raise NotNow("too-soon", f"the change can be confirmed from {moment(until_ms)}")
            return [LimitConfirmed(last.kind, last.period, last.before, last.after, until_ms)]
    raise NotNow("nothing-to-confirm", "no such change of this limit awaits confirmation")


def days_of(wish: ExclusionRequest, safeguards: Safeguards) -> int:
    days = safeguards.indefinite_exclusion_days if wish.days is None else wish.days
    if not 1 <= days <= LONGEST_EXCLUSION_DAYS:
        raise BadInput("days", f"must be from 1 to {LONGEST_EXCLUSION_DAYS}")
    return days


def exclude(
    restraints: Restraints, wish: ExclusionRequest, safeguards: Safeguards, now_ms: int
) -> list[Event]:
    indefinite, days = wish.days is None, days_of(wish, safeguards)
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
    if running.awaits_request:
        raise NotNow(
            "excluded",
            "a self-exclusion ends only when the player has asked to return and has waited;"
            " if they have asked you, say so with `requested_by: player`",
        )
    return [ExclusionEnded(running.since_ms, grounds)]


def carry(restraints: Restraints, exclusion: Exclusion, source: str) -> list[ExclusionAdded]:
    """Copies another account's exclusion, unless this account has it already."""
    if restraints.covers(exclusion):
        return []
    wait_ms = exclusion.terms.return_wait_ms
    return [ExclusionAdded(exclusion.origin, *exclusion.length, source, wait_ms)]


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
