"""Time at play: visits, reality checks, and the least time between rounds."""

from domain.events import Event
from domain.protection.activity import Activity
from domain.protection.events import RealityCheckChosen, RealityChecked, VisitBegun
from domain.protection.safeguards import LONGEST_CHECK_MINUTES, MINUTE_MS, Safeguards
from domain.protection.terms import Terms
from domain.refusals import BadInput, NotNow
from domain.text import moment

# A sign-in sooner than this continues the visit, so it cannot be used to dodge a reality check.
BREAK_MS = 30 * MINUTE_MS

# Refusals that a player can clear within moments, so a shared table still waits for them.
BRIEF_REFUSALS = ("reality-check-due", "too-soon")


def sign_in(activity: Activity, now_ms: int) -> list[Event]:
    last_ms = activity.round_began_at_ms
    return [VisitBegun()] if last_ms is None or now_ms - last_ms >= BREAK_MS else []


def reality_check_minutes(activity: Activity, safeguards: Safeguards) -> int:
    return activity.own_check_minutes or safeguards.reality_check_minutes


def reality_check_at_ms(activity: Activity, safeguards: Safeguards) -> int | None:
    minutes = reality_check_minutes(activity, safeguards)
    return activity.visit.checked_at_ms + minutes * MINUTE_MS if minutes else None


def is_reality_check_due(activity: Activity, safeguards: Safeguards, now_ms: int) -> bool:
    at_ms = reality_check_at_ms(activity, safeguards)
    return at_ms is not None and now_ms >= at_ms


def acknowledge(activity: Activity, safeguards: Safeguards, now_ms: int) -> list[Event]:
    """Acknowledges a due check. An early call does nothing, or a client could defer it for ever."""
    if not is_reality_check_due(activity, safeguards, now_ms):
        return []
    net = activity.visit_paid - activity.visit_staked
    return [RealityChecked(now_ms - activity.visit.began_at_ms, net)]


def choose_reality_check(
    activity: Activity, minutes: int | None, safeguards: Safeguards, terms: Terms, now_ms: int
) -> list[Event]:
    """The new interval counts from the last check. It is no way around one that is due."""
    if minutes is not None and not 1 <= minutes <= LONGEST_CHECK_MINUTES:
        raise BadInput("minutes", f"must be from 1 to {LONGEST_CHECK_MINUTES}")
    if minutes == activity.own_check_minutes:
        return []
    if minutes and not terms.own_reality_check:
        raise NotNow("not-offered", "in this jurisdiction the house sets the reality check")
    chosen = RealityCheckChosen(activity.own_check_minutes, minutes)
    if not is_reality_check_due(activity.after(chosen, now_ms), safeguards, now_ms):
        _check_not_due(activity, safeguards, now_ms)
    return [chosen]


def wait_ends_at_ms(activity: Activity, safeguards: Safeguards, now_ms: int) -> int | None:
    """When the next round may begin, unless it may now."""
    if not safeguards.seconds_between_rounds or activity.round_began_at_ms is None:
        return None
    at_ms = activity.round_began_at_ms + safeguards.seconds_between_rounds * 1000
    return at_ms if now_ms < at_ms else None


def _check_not_due(activity: Activity, safeguards: Safeguards, now_ms: int) -> None:
    if is_reality_check_due(activity, safeguards, now_ms):
        raise NotNow("reality-check-due", "the player must first acknowledge a reality check")


def check_pace(activity: Activity, safeguards: Safeguards, now_ms: int) -> None:
    _check_not_due(activity, safeguards, now_ms)
    if at_ms := wait_ends_at_ms(activity, safeguards, now_ms):
        raise NotNow("too-soon", f"the next round may begin at {moment(at_ms)}")
