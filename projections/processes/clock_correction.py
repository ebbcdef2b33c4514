"""Recovers from a clock that ran ahead unnoticed: reopens the days and rebooks their commands.

Every step is idempotent, so an interrupted correction is finished by running it again.
"""

import asyncio
from dataclasses import dataclass
from datetime import date
from itertools import islice

from sqlalchemy import Connection, func, select

from domain.events import Change
from domain.house.calendar import ONE_DAY, Calendar
from domain.house.clock import TOLERANCE_MS, redate_calendar
from domain.house.days import DAYS, ClockCorrected, Days
from domain.house.house import HOUSE
from domain.refusals import NotNow, Refusal
from domain.text import Grounds
from infra.commands.clock import accept_steps_back, redate
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.steady_clock import SteadyClock
from infra.runner.work import Work
from infra.stores.casino import Casino
from projections.models.look_ahead import LookAhead, StandingCut
from projections.models.projector import Projector
from projections.storage.schema import audit

_STREAMS_AT_ONCE = 100
_REDATED_KINDS = ("account.", "session.", "table.")


@dataclass(frozen=True)
class Plan:
    """`reopened` are the days whose cuts are annulled, and `calendar` has the other days' ends.

    `first_ahead` is the position of the first command whose timestamp is in the future.
    """

    reopened: list[date]
    commands_ahead: int
    first_ahead: int | None
    earliest_ms: int
    calendar: Calendar


async def plan_correction(pit: Pit, projector: Projector, since: date | None = None) -> Plan:
    """What a correction would do, going by this machine's clock. It changes nothing."""
    clock = pit.clock
    now_ms = clock.read().wall_ms if isinstance(clock, SteadyClock) else clock()
    return await asyncio.to_thread(_plan, projector, now_ms, since)


async def correct_clock(
    pit: Pit, call: Call, projector: Projector, grounds: Grounds, since: date | None = None
) -> ClockCorrected:
    """Records and applies a correction. `since` is the first day to reopen, if not detected."""
    grounds.check()
    plan: Plan | Refusal
    try:
        await plan_correction(pit, projector, since)
        await accept_steps_back(pit, Call(call.caller, call.request_id), grounds)
        # Plan again: until the step back was accepted, a server may have used its wrong time.
        plan = await plan_correction(pit, projector, since)
        await _redate_streams(pit, plan)
    except NotNow as refusal:
        # Raised in `decide`, which does not run if this is a retry of a finished correction.
        plan = refusal

    async def decide(work: Work) -> None:
        if isinstance(plan, Refusal):
            raise plan
        days = await work.find(Days, DAYS) or Days()
        await work.house()
        work.record(*_changes(plan, days, grounds, work.now_ms))

    outcome = await pit.execute(call, Command("clock.correct", DAYS, (grounds, since)), decide)
    number = outcome.state_of(Days).corrections
    await asyncio.to_thread(projector.catch_up)
    look_ahead = LookAhead(pit.casino)
    await asyncio.to_thread(look_ahead.refresh)
    return look_ahead.corrections[number - 1].event


def _changes(plan: Plan, days: Days, grounds: Grounds, now_ms: int) -> list[Change]:
    standing = max(plan.calendar.ends, default=None)
    if days.last_cut != (plan.reopened[-1] if plan.reopened else standing):
        raise NotNow("days-changed", "a day was cut or reopened meanwhile: try again")
    moved = redate_calendar(plan.calendar, plan.earliest_ms, now_ms)
    calendar = plan.calendar.with_era(moved[0].era) if moved else plan.calendar
    correction = ClockCorrected(
        first_day=standing + ONE_DAY if standing else calendar.eras[0].first_day,
        starts_at_ms=calendar.ends[standing] if standing else None,
        last_annulled=days.last_cut if plan.reopened else None,
        grounds=grounds,
    )
    return [Change(DAYS, [correction]), Change(HOUSE, [*moved])]


def _plan(projector: Projector, now_ms: int, since: date | None) -> Plan:
    projector.prepare()
    look_ahead = LookAhead(projector.casino)
    look_ahead.refresh()
    projector.catch_up()
    corrected = look_ahead.corrections[-1].position if look_ahead.corrections else 0
    with projector.database.snapshot() as connection:
        is_ahead = (audit.c.position > corrected, audit.c.at_ms > now_ms + TOLERANCE_MS)
        count, first_ahead = connection.execute(
            select(func.count(), func.min(audit.c.position)).where(*is_ahead)
        ).one()
        early = _cut_early(connection, list(look_ahead.cuts.values()), now_ms)
        first_policy = select(func.min(audit.c.position)).where(audit.c.command == "policy.publish")
        earliest_ms = _earliest_ms(connection, connection.scalar(first_policy) or 0, None, now_ms)
    if since and since not in (each.cut.day for each in early):
        raise NotNow(
            "day-had-ended", f"nothing in the log shows that {since} closed before it ended"
        )
    certain = (each.cut.day for each in early if each.at_ms > now_ms + TOLERANCE_MS)
    first_day = since or min(certain, default=date.max)
    if not count and first_day == date.max:
        raise NotNow("clock-not-ahead", _nothing_ahead([each.cut.day for each in early]))
    ends = {day: end for day, end in look_ahead.calendar.ends.items() if day < first_day}
    reopened = [day for day in look_ahead.cuts if day >= first_day]
    return Plan(reopened, count, first_ahead, earliest_ms, Calendar(look_ahead.calendar.eras, ends))


def _cut_early(connection: Connection, cuts: list[StandingCut], now_ms: int) -> list[StandingCut]:
    """Finds days cut too early: a later command, or the clock now, is before the day's end."""
    early, earliest_ms, until = [], now_ms, None
    for each in reversed(cuts):
        earliest_ms, until = (
            _earliest_ms(connection, each.position, until, earliest_ms),
            each.position,
        )
        if earliest_ms < each.cut.ends_at_ms - TOLERANCE_MS:
            early.append(each)
    return early[::-1]


def _earliest_ms(connection: Connection, first: int, until: int | None, at_most_ms: int) -> int:
    query = select(func.min(audit.c.at_ms)).where(audit.c.position >= first)
    found = connection.scalar(query if until is None else query.where(audit.c.position < until))
    return at_most_ms if found is None else min(found, at_most_ms)


def _nothing_ahead(suspects: list[date]) -> str:
    said = "nothing in the log bears a time yet to come"
    runs = [day for day in suspects if day - ONE_DAY not in suspects]
    if not runs:
        return f"{said}, so there is nothing to correct"
    return (
        f"{said}. The log's time runs backwards after the close of {runs[-1]}: if a clock was"
        " ahead then, rather than behind afterwards, name that day as `from`"
    )


async def _redate_streams(pit: Pit, plan: Plan) -> None:
    if plan.first_ahead is None:
        return
    ahead = await asyncio.to_thread(_streams_ahead, pit.casino, plan.first_ahead, pit.clock())
    streams = iter(ahead.items())
    while some := list(islice(streams, _STREAMS_AT_ONCE)):
        await asyncio.gather(*(redate(pit, stream, version) for stream, version in some))


def _streams_ahead(casino: Casino, first: int, now_ms: int) -> dict[str, int]:
    """Maps each stream with future timestamps to the version of its first such event."""
    found: dict[str, int] = {}
    for _, recorded in casino.scan(first - 1, casino.head()):
        is_ahead = recorded.at_ms > now_ms + TOLERANCE_MS
        if is_ahead and recorded.event.topic.startswith(_REDATED_KINDS):
            found.setdefault(recorded.stream, recorded.version)
    return found
