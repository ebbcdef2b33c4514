"""Time-outs, which lapse, and self-exclusions, which last until the player asks to return."""

from calendar import monthrange
from datetime import date, timedelta

from domain.events import Event
from domain.protection.events import ExclusionAdded, ExclusionBegun, ReturnRequested
from domain.protection.restraints import ExclusionRequest, Restraints, days_of, exclude
from domain.protection.safeguards import DAY_MS, Safeguards
from domain.protection.terms import Terms
from domain.refusals import NotNow
from domain.text import Grounds, moment

# The shortest that six months can be. So a number of days means the same whatever the date.
SELF_EXCLUSION_DAYS = 181


def six_months_after(at_ms: int) -> int:
    """The same time of day in UTC. A day that the month lacks becomes the first of the next."""
    day = date(1970, 1, 1) + timedelta(at_ms // DAY_MS)
    years, month = divmod(day.month + 5, 12)
    first = date(day.year + years, month + 1, 1)
    later = first + timedelta(min(day.day - 1, monthrange(first.year, first.month)[1]))
    return at_ms + (later - day).days * DAY_MS


def exclude_under(
    terms: Terms,
    restraints: Restraints,
    wish: ExclusionRequest,
    safeguards: Safeguards,
    now_ms: int,
) -> list[Event]:
    days, running = days_of(wish, safeguards), restraints.exclusion_at(now_ms)
    indefinite, until_ms = wish.days is None, now_ms + days * DAY_MS
    is_long = indefinite or days >= SELF_EXCLUSION_DAYS
    if terms.return_wait_ms and is_long and wish.requested_by == "player":
        own = [each.terms.until_ms for each in restraints.exclusions if not each.is_withdrawable]
        until_ms = max(until_ms, six_months_after(now_ms), *own)
        before_ms = running.terms.until_ms if running else None
        return [ExclusionBegun("player", True, before_ms, until_ms, None, terms.return_wait_ms)]
    if running:
        is_shorter = not indefinite and running.length > (False, until_ms)
        # Beside a self-exclusion any other is kept, since it must outlast the player's return.
        if running.awaits_request or (terms.return_wait_ms and is_shorter):
            return [ExclusionAdded(wish.requested_by, indefinite, until_ms, None)]
    return exclude(restraints, wish, safeguards, now_ms)


def ask_to_return(restraints: Restraints, grounds: Grounds | None, now_ms: int) -> list[Event]:
    """Starts the wait. Asking again during it changes nothing."""
    if (running := restraints.exclusion_at(now_ms)) is None:
        raise NotNow("not-excluded", "the player is not excluded")
    if not running.awaits_request:
        if restraints.returns_at_ms(now_ms):
            return []
        how = "only an admin can end it" if running.terms.indefinite else "it ends by itself"
        raise NotNow("excluded", f"the player is excluded {running.span}, and {how}")
    term_ms = running.terms.until_ms
    if now_ms < term_ms:
        raise NotNow("excluded", f"the player cannot ask to return before {moment(term_ms)}")
    stays = any(e.terms.indefinite and not e.awaits_request for e in restraints.exclusions)
    return [ReturnRequested(term_ms, now_ms + (running.terms.return_wait_ms or 0), stays, grounds)]


def was_open_to_return(restraints: Restraints, at_ms: int) -> bool:
    """Whether a request made then could have been about each self-exclusion that holds now."""
    awaiting = [each for each in restraints.exclusions if each.awaits_request]
    return bool(awaiting) and all(max(e.since_ms, e.terms.until_ms) <= at_ms for e in awaiting)
