"""Corrects the times that a clock running ahead recorded in accounts and sessions."""

from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import astuple, replace

from domain.accounts import account as accounts
from domain.accounts.account import Account
from domain.accounts.session import Session, SessionUsed
from domain.events import Event, Recorded
from domain.protection.events import ActivityRedated


def redate_account(
    account: Account, before: Account | None, since: Sequence[Recorded], now_ms: int
) -> list[Event]:
    """Recounts activity by replaying `since` on `before`, each event at its latest possible time.

    So no limit is freed early, and activity that the wrong clock expired counts again.
    """
    latest = accumulate((each.at_ms for each in reversed(since)), min, initial=now_ms)
    recounted = before
    for recorded, at_ms in zip(since, reversed(list(latest)), strict=False):
        recounted = accounts.evolve(recounted, replace(recorded, at_ms=at_ms))
    if recounted is None:
        return []
    event = ActivityRedated(tuple(astuple(each) for each in recounted.activity.hours.values()))
    return [] if account.activity.after(event, now_ms) == account.activity else [event]


def redate_session(session: Session, now_ms: int) -> list[Event]:
    return [SessionUsed()] if not session.ended and session.used_at_ms > now_ms else []
