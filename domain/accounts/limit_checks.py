"""Whether money may be deposited or staked. Every limit must hold, so the strictest decides."""

from collections.abc import Iterable

from domain.accounts.account import Account
from domain.events import Change
from domain.protection.events import HouseLimitsAdopted
from domain.protection.safeguards import PERIODS_MS, Kind, Limit, Period, Safeguards
from domain.refusals import NotNow

_ON_DEPOSITS: tuple[Kind, ...] = ("deposit",)
# Any stake may be lost, so it must fit within the loss limit as well.
_ON_STAKES: tuple[Kind, ...] = ("stake", "loss")


def used(account: Account, kind: Kind, period: Period, now_ms: int) -> int:
    """How much of a limit is used, with pending deposits and held money. A loss may be negative."""
    activity = account.activity
    tallies = activity.since(now_ms - PERIODS_MS[period])
    if kind == "deposit":
        return account.pending_deposits + sum(tally.deposited for tally in tallies)
    staked = account.reserved + activity.round_staked + sum(tally.staked for tally in tallies)
    if kind == "stake":
        return staked
    return staked - activity.round_paid - sum(tally.paid for tally in tallies)


def room_under(limit: Limit, account: Account, now_ms: int) -> int:
    return max(0, limit.amount - used(account, limit.kind, limit.period, now_ms))


def check_not_excluded(account: Account, now_ms: int) -> None:
    if exclusion := account.restraints.exclusion_at(now_ms):
        raise NotNow("excluded", f"the player is excluded {exclusion.span}")


def check_may_pay_in(account: Account, now_ms: int) -> None:
    """Refuses any new money, as a deposit or a stake, on an account that is barred from it."""
    account.standing.check_not_closed()
    account.standing.check_not_frozen()
    check_not_excluded(account, now_ms)


def check_deposit(account: Account, amount: int, safeguards: Safeguards, now_ms: int) -> None:
    check_may_pay_in(account, now_ms)
    _check_room(account, amount, _ON_DEPOSITS, safeguards.limits_in(account.currency.code), now_ms)


def check_opening_stake(account: Account, amount: int, safeguards: Safeguards, now_ms: int) -> None:
    _check_room(account, amount, _ON_STAKES, safeguards.limits_in(account.currency.code), now_ms)


def check_optional_stake(account: Account, amount: int, now_ms: int) -> None:
    """Checks an extra stake. A free action always passes, so any round can be finished."""
    if amount > 0:
        check_may_pay_in(account, now_ms)
        _check_room(account, amount, _ON_STAKES, account.restraints.house_limits, now_ms)


def most_optional_stake(account: Account, now_ms: int) -> int:
    """What funds, limits and exclusion leave for a double, a split, insurance or a fee."""
    if account.standing.status != "active" or account.restraints.exclusion_at(now_ms):
        return 0
    limit = binding_limit(account, now_ms)
    return room_under(limit, account, now_ms) if limit else account.spendable


def binding_limit(account: Account, now_ms: int) -> Limit | None:
    """The limit that leaves least for an extra stake, unless the funds leave less still."""
    limits = _limits_on(account, _ON_STAKES, account.restraints.house_limits, now_ms)
    binding = [each for each in limits if room_under(each, account, now_ms) <= account.spendable]
    return min(binding, key=lambda limit: room_under(limit, account, now_ms), default=None)


def adopt_house_limits(account: Account, safeguards: Safeguards) -> Change:
    """Copies the house's limits to the account as a round opens, so its actions need no house."""
    limits = safeguards.limits_in(account.currency.code)
    is_current = limits == account.restraints.house_limits
    return Change(account.id, [] if is_current else [HouseLimitsAdopted(limits)])


def _limits_on(
    account: Account, kinds: tuple[Kind, ...], house_limits: Iterable[Limit], now_ms: int
) -> list[Limit]:
    limits = (*account.restraints.limits_at(now_ms), *house_limits)
    return [limit for limit in limits if limit.kind in kinds]


def _check_room(
    account: Account,
    amount: int,
    kinds: tuple[Kind, ...],
    house_limits: Iterable[Limit],
    now_ms: int,
) -> None:
    if limits := _limits_on(account, kinds, house_limits, now_ms):
        tightest = min(limits, key=lambda limit: room_under(limit, account, now_ms))
        if amount > (room := room_under(tightest, account, now_ms)):
            raise NotNow(
                "limit-exceeded",
                f"this needs {amount}, and the {tightest.kind} limit"
                f" of {tightest.amount} a {tightest.period} leaves {room}",
            )
