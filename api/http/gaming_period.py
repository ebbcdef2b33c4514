"""Searching by gaming days, as reports count them. A list's `from` and `to` are in UTC."""

from datetime import date

from pydantic import Field
from sqlalchemy import select

from api.http.ask import Ask
from api.http.inputs import Label, Period
from api.periods import read_day
from domain.house.calendar import ONE_DAY, Calendar
from domain.refusals import BadInput
from infra.runner.work import Work
from projections.storage.schema import days


class GamingPeriod(Period):
    first_day: Label | None = Field(None, description="The first gaming day; included.")
    last_day: Label | None = Field(None, description="The last gaming day; included.")

    async def first_and_last_ms(self, ask: Ask) -> tuple[int | None, int | None]:
        """What lies within both `from` and `to`, and the gaming days."""
        since, until = await super().first_and_last_ms(ask)
        if not (self.first_day or self.last_day):
            return since, until
        calendar = (await ask.pit.read_unconfirmed(Work.house)).calendar
        today = calendar.day_of(ask.pit.clock())
        first = read_day("first_day", self.first_day, today) if self.first_day else None
        last = read_day("last_day", self.last_day, today) if self.last_day else None
        if first and last and first > last:
            raise BadInput("first_day", f"must not be after the last day, {last}")
        calendar = await _with_recorded_ends(ask, calendar, [day for day in (first, last) if day])
        if first:
            starts = calendar.starts_at_ms(first)
            since = starts if since is None else max(since, starts)
        if last:
            ends = calendar.ends_at_ms(last) - 1
            until = ends if until is None else min(until, ends)
        return since, until


async def _with_recorded_ends(ask: Ask, calendar: Calendar, around: list[date]) -> Calendar:
    """A day that was cut ended when the log says, whatever this machine's zone rules say now."""
    wanted = [*around, *(day - ONE_DAY for day in around)]
    await ask.services.queries.wait_for_head()
    cut = select(days.c.day, days.c.ends_at_ms).where(days.c.day.in_(wanted))
    rows = await ask.services.queries.fetch(cut)
    return calendar.with_ends({row["day"]: row["ends_at_ms"] for row in rows})
