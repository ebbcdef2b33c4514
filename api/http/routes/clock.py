from functools import partial

from fastapi import Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.inputs import Label
from api.http.routes.corrections import GroundsBody
from api.http.routing import ADMIN, OVERSEERS, Routes
from api.periods import read_day
from api.views.clock import (
    ClockCorrectionView,
    ClockView,
    clock_view,
    correction_view,
    reopening_view,
)
from domain.house.house import House
from infra.commands.clock import accept_step
from infra.runner.work import Work
from projections.processes import clock_correction

route = Routes("The clock")
clock_command = partial(route, "POST", who=ADMIN, idempotency_key="optional")


class CorrectionBody(GroundsBody):
    since: Label | None = Field(
        None, alias="from", description="The first day to reopen, if the wrong times have passed."
    )
    dry_run: bool = Field(False, description="Only say which days would be reopened.")


@route("GET", "/v1/clock", who=OVERSEERS, returns=ClockView)
async def get_clock(ask: Ask) -> Response:
    """The time that this server keeps, and the steps that any server's clock has taken."""
    await ask.app.state.clock_watch.look()
    house = await ask.pit.read(ask.call, Work.house)
    return answer(clock_view(house.clocks, ask.pit.clock()))


@clock_command("/v1/clock/accept", returns=ClockView, refusals=["no-clock-step"])
async def accept_clock(ask: Ask, body: GroundsBody) -> Response:
    """Says that the new time is the right one. Each server whose clock stepped takes it up."""
    await ask.app.state.clock_watch.look()
    outcome = await accept_step(ask.pit, ask.call, body.grounds())
    return answer(clock_view(outcome.state_of(House).clocks, ask.pit.clock()), 200, outcome)


@clock_command(
    "/v1/clock/correct",
    returns=ClockCorrectionView,
    refusals=["clock-not-ahead", "clock-in-doubt", "day-had-ended", "days-changed"],
)
async def correct_clock(ask: Ask, body: CorrectionBody) -> Response:
    """Reopens the days that a clock which ran ahead closed early, and books their commands again.

    This server's machine must have the right time.
    """
    pit, projector = ask.pit, ask.services.projector
    await ask.app.state.clock_watch.look()
    today = (await pit.read(ask.call, Work.house)).calendar.day_of(pit.clock())
    since = None if body.since is None else read_day("from", body.since, today)
    if body.dry_run:
        plan = await clock_correction.plan_correction(pit, projector, since)
        return answer(reopening_view(plan.reopened, corrected=False))
    made = await clock_correction.correct_clock(pit, ask.call, projector, body.grounds(), since)
    return answer(correction_view(made))
