"""Cutting and closing gaming days."""

from domain.events import Change
from domain.house import days
from domain.house.days import DAYS, DayClosed, Days
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work

MOST_DAYS_AT_ONCE = 100


async def cut_days(pit: Pit) -> None:
    async def decide(work: Work) -> None:
        house, known = await work.house(), await work.find(Days, DAYS) or Days()
        if house.policy_version:
            over = days.cut_what_is_over(known, house.calendar, work.now_ms, MOST_DAYS_AT_ONCE)
            work.record(Change(DAYS, over))

    await pit.execute(Call(THE_HOUSE), Command("day.cut", DAYS), decide)


async def close_days(pit: Pit, closings: list[DayClosed], corrections: int | None = None) -> None:
    """Closes the days, unless the clock has been corrected since `corrections` was read."""

    async def decide(work: Work) -> None:
        known = await work.get(Days, DAYS)
        if corrections in (None, known.corrections):
            work.record(Change(DAYS, days.close(known, closings)))

    await pit.execute(Call(THE_HOUSE), Command("day.close", DAYS), decide)
