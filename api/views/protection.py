"""A player's limits, exclusion and session."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none
from api.views.house import SwitchView
from domain.accounts.account import Account
from domain.accounts.limit_checks import used
from domain.command import Role
from domain.house.house import House, SwitchScope
from domain.protection import pace
from domain.protection.events import Party
from domain.protection.restraints import Exclusion, Restraints
from domain.protection.safeguards import DAY_MS, KINDS, PERIODS_MS, Kind, Period, Safeguards
from domain.protection.self_exclusion import SELF_EXCLUSION_DAYS
from domain.protection.terms import NO_TERMS, Terms
from domain.times import rfc3339

ExclusionKind = Literal["self-exclusion", "time-out", "exclusion"]


class TermsView(TypedDict):
    confirm_raised_limits: bool
    self_exclusion_days: Annotated[
        int | None, Field(description="A player's own exclusion this long or more does not lapse.")
    ]
    return_wait_seconds: int | None
    own_reality_check: bool


class WaitingView(TypedDict):
    requested_by: Party
    amount: Annotated[int | None, Field(description="Null where the limit is to be removed.")]
    effective_at: Annotated[Time, Field(description="The earliest, if it needs confirmation.")]
    needs_confirmation: bool
    may_confirm: Annotated[bool, Field(description="The wait is over: the player can confirm it.")]


class LimitView(TypedDict):
    kind: Kind
    period: Period
    currency: str
    amount: Annotated[int | None, Field(description="In force: the strictest of the three.")]
    used: Money
    remaining: Annotated[int | None, Field(description="Net winnings add to it under `loss`.")]
    player_limit: Money | None
    operator_limit: Annotated[int | None, Field(description="The operator's for this player.")]
    house_limit: Annotated[int | None, Field(description="The operator's for everyone.")]
    waiting: Annotated[list[WaitingView], Field(description="Loosenings not yet in force.")]


class ExclusionView(TypedDict):
    player: str
    requested_by: Party
    indefinite: bool
    since: Time
    until: Annotated[Time | None, Field(description="Null if it is indefinite.")]
    may_end_at: Annotated[Time | None, Field(description="When its minimum term is over.")]
    imported: bool
    withdrawable: Annotated[bool, Field(description="Staff added to it; an admin can undo that.")]
    kind: Annotated[ExclusionKind, Field(description="A self-exclusion waits for the player.")]
    may_ask_to_return: bool
    returns_at: Annotated[
        Time | None, Field(description="The end of the wait, if the player has asked to return.")
    ]


class StopView(TypedDict):
    scope: SwitchScope
    target: Annotated[str | None, Field(description="The game's or player's id; null for `all`.")]
    reason: Annotated[
        str | None, Field(description="Null for a player. Support gets only a player's.")
    ]


class SwitchChange(SwitchView):
    was_enabled: Annotated[bool, Field(description="Whether the switch allowed play before.")]


class VisitView(TypedDict):
    player: str
    currency: str
    began_at: Time
    elapsed_seconds: int
    staked: Money
    paid: Money
    net: Annotated[int, Field(description="Paid minus staked, an open round included.")]
    reality_check_at: Annotated[Time | None, Field(description="Null if there are none.")]
    reality_check_due: bool
    reality_check_minutes: Annotated[int | None, Field(description="The interval in force.")]
    own_reality_check_minutes: Annotated[int | None, Field(description="The player's choice.")]
    may_choose_reality_check: bool
    next_round_at: Annotated[Time | None, Field(description="Null if there is no need to wait.")]


def terms_view(terms: Terms) -> TermsView:
    wait_ms = terms.return_wait_ms
    return {
        "confirm_raised_limits": terms.confirm_raised_limits,
        "self_exclusion_days": SELF_EXCLUSION_DAYS if wait_ms else None,
        "return_wait_seconds": wait_ms and wait_ms // 1000,
        "own_reality_check": terms.own_reality_check,
    }


def limit_views(account: Account, safeguards: Safeguards, now_ms: int) -> list[LimitView]:
    views = (limit_view(account, k, p, safeguards, now_ms) for k in KINDS for p in PERIODS_MS)
    return [view for view in views if view["amount"] is not None]


def limit_view(
    account: Account, kind: Kind, period: Period, safeguards: Safeguards, now_ms: int
) -> LimitView:
    settings = [s for s in account.restraints.limits if (s.kind, s.period) == (kind, period)]
    own = {setting.requested_by: setting.in_force(now_ms) for setting in settings}
    house_limits = safeguards.limits_in(account.currency.code)
    house = next((h.amount for h in house_limits if (h.kind, h.period) == (kind, period)), None)
    amount = min((each for each in (*own.values(), house) if each is not None), default=None)
    spent = used(account, kind, period, now_ms)
    return {
        "kind": kind,
        "period": period,
        "currency": account.currency.code,
        "amount": amount,
        "used": max(0, spent),
        "remaining": None if amount is None else max(0, amount - spent),
        "player_limit": own.get("player"),
        "operator_limit": own.get("operator"),
        "house_limit": house,
        "waiting": [
            {
                "requested_by": s.requested_by,
                "amount": s.after,
                "effective_at": rfc3339(at_ms),
                "needs_confirmation": s.needs_confirmation,
                "may_confirm": s.may_be_confirmed(now_ms),
            }
            for s in settings
            if (at_ms := s.waits_until_ms) and s.waits(now_ms)
        ],
    }


def exclusion_view(
    player: str, exclusion: Exclusion, *, withdrawable: bool = False
) -> ExclusionView:
    """Leaves out the reason, which may be a note among staff."""
    terms, until = exclusion.terms, rfc3339(exclusion.terms.until_ms)
    return {
        "player": player,
        "requested_by": terms.requested_by,
        "indefinite": terms.indefinite,
        "since": rfc3339(exclusion.since_ms),
        "until": None if terms.indefinite else until,
        "may_end_at": until if terms.indefinite else None,
        "imported": exclusion.imported,
        "withdrawable": withdrawable,
        "kind": _kind_of(exclusion),
        "may_ask_to_return": False,
        "returns_at": None,
    }


def exclusion_view_at(
    player: str, exclusion: Exclusion, restraints: Restraints, now_ms: int
) -> ExclusionView:
    """Adds what can be done about the exclusion now."""
    view = exclusion_view(player, exclusion, withdrawable=bool(restraints.withdrawable_at(now_ms)))
    if exclusion.awaits_request:
        view["may_ask_to_return"] = now_ms >= exclusion.terms.until_ms
    else:
        view["returns_at"] = rfc3339_or_none(restraints.returns_at_ms(now_ms))
    return view


def _kind_of(exclusion: Exclusion) -> ExclusionKind:
    terms = exclusion.terms
    if terms.return_wait_ms:
        return "self-exclusion"
    is_short = terms.until_ms - exclusion.since_ms < SELF_EXCLUSION_DAYS * DAY_MS
    is_time_out = is_short and exclusion.origin == "player" and not terms.indefinite
    return "time-out" if is_time_out else "exclusion"


def stop_views(house: House, player: str | None, role: Role) -> list[StopView]:
    def may_read_reason(scope: SwitchScope) -> bool:
        return role != "player" and (role != "support" or scope == "player")

    return [
        {
            "scope": stop.scope,
            "target": stop.target,
            "reason": stop.reason if may_read_reason(stop.scope) else None,
        }
        for stop in house.stops.values()
        if stop.scope != "player" or stop.target == player
    ]


def visit_view(
    account: Account, safeguards: Safeguards, now_ms: int, terms: Terms = NO_TERMS
) -> VisitView:
    activity = account.activity
    return {
        "player": account.id,
        "currency": account.currency.code,
        "began_at": rfc3339(activity.visit.began_at_ms),
        "elapsed_seconds": max(0, now_ms - activity.visit.began_at_ms) // 1000,
        "staked": activity.visit_staked,
        "paid": activity.visit_paid,
        "net": activity.visit_paid - activity.visit_staked,
        "reality_check_at": rfc3339_or_none(pace.reality_check_at_ms(activity, safeguards)),
        "reality_check_due": pace.is_reality_check_due(activity, safeguards, now_ms),
        "reality_check_minutes": pace.reality_check_minutes(activity, safeguards) or None,
        "own_reality_check_minutes": activity.own_check_minutes,
        "may_choose_reality_check": terms.own_reality_check,
        "next_round_at": rfc3339_or_none(pace.wait_ends_at_ms(activity, safeguards, now_ms)),
    }
