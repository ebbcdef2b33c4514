"""Putting right the times that a clock which ran ahead left in accounts, sessions and tables."""

from collections.abc import Sequence
from datetime import date
from itertools import accumulate

from msgspec.structs import astuple, replace

from domain import account as accounts
from domain.account import Account
from domain.calendar import ONE_DAY, Calendar, Era, first_era
from domain.clock import EraMoved
from domain.events import Event, Recorded
from domain.protection.events import ActivityRedated
from domain.session import Session, SessionUsed
from domain.table import BettingTimed, Table, TurnTimed


def redate_account(
    account: Account, before: Account | None, since: Sequence[Recorded], now_ms: int
) -> list[Event]:
    """Counts the events `since` the state `before` again, each as late as it can have happened.

    So a limit is never freed early, and what the wrong clock made the account forget counts again.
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


def redate_table(table: Table, now_ms: int) -> list[Event]:
    clocks = table.opening.clocks
    if clocks is None or table.deadline_ms is None:
        return []
    if table.status == "playing":
        ends_at_ms = now_ms + clocks.turn_ms
        return [TurnTimed(table.timed_step, ends_at_ms)] if table.deadline_ms > ends_at_ms else []
    closes_at_ms = now_ms + clocks.betting_ms
    return [BettingTimed(closes_at_ms)] if table.deadline_ms > closes_at_ms else []


def redate_calendar(calendar: Calendar, earliest_ms: int, now_ms: int) -> list[EraMoved]:
    """`earliest_ms` is the earliest time of any command from the first policy on."""
    first, last = calendar.eras[0], calendar.eras[-1]
    if earliest_ms < first.starts_at_ms and not calendar.ends:
        return [EraMoved(first_era(earliest_ms, last.zone, last.cutoff_hour))]
    tomorrow: date = calendar.day_of(now_ms) + ONE_DAY
    if last.first_day > tomorrow:
        starts_at_ms = calendar.starts_at_ms(tomorrow)
        return [EraMoved(Era(tomorrow, starts_at_ms, last.zone, last.cutoff_hour))]
    return []
