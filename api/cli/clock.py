"""`pitledger clock`: what to do when a server's clock has stepped, or has been wrong."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, config_for, print_json
from api.periods import read_day
from api.views.clock import (
    ClockCorrectionView,
    ClockView,
    clock_view,
    correction_view,
    reopening_view,
)
from domain.text import Grounds
from infra.commands.clock import accept_step
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.clock_watch import ClockWatch
from infra.runner.work import Work

if TYPE_CHECKING:
    from api.bootstrap import Services

T = TypeVar("T")

Reason = Annotated[str, typer.Option(help="Why. It goes into the log.")]
Approval = Annotated[str | None, typer.Option(metavar="TEXT", help="Your ticket or sign-off.")]

clock = typer.Typer(help="Accept a step of the clock, or undo a wrong one.", no_args_is_help=True)


@clock.command()
def show(as_json: AsJson = False, data: Data = DEFAULT_DATA) -> None:
    """Print the time that the casino keeps, and any step that a server has seen."""
    view = _run(data, _view)
    if as_json:
        print_json(view)
        return
    print(f"The casino's time is {view['now']}.")
    for step in view["steps"]:
        print(f"{step['detail']} That was seen at {step['since']}.")
    if not view["steps"]:
        print("No server's clock is in doubt.")


@clock.command()
def accept(
    reason: Reason,
    approval_reference: Approval = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Say that the new time is the right one. Each server whose clock stepped takes it up."""

    async def run(services: "Services") -> ClockView:
        await ClockWatch(services.pit).look(may_end=False)
        await accept_step(services.pit, Call(THE_CONSOLE), Grounds(reason, approval_reference))
        return await _view(services)

    view = _run(data, run)
    if as_json:
        print_json(view)
    else:
        print(f"Accepted. The casino's time is {view['now']}.")


@clock.command()
def correct(
    reason: Reason,
    since: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="DAY", help="The first day to reopen, if the wrong times have passed."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say which days would be reopened.")
    ] = False,
    approval_reference: Approval = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Reopen the days that a clock which ran ahead closed early, and book their commands again.

    This machine must have the right time.
    """
    from projections.processes.clock_correction import correct_clock, plan_correction

    async def run(services: "Services") -> ClockCorrectionView:
        pit, projector, call = services.pit, services.projector, Call(THE_CONSOLE)
        today = (await pit.read(call, Work.house)).calendar.day_of(pit.clock())
        first = None if since is None else read_day("--from", since, today)
        if dry_run:
            plan = await plan_correction(pit, projector, first)
            return reopening_view(plan.reopened, corrected=False)
        await ClockWatch(services.pit).look()
        grounds = Grounds(reason, approval_reference)
        return correction_view(await correct_clock(pit, call, projector, grounds, first))

    view = _run(data, run)
    if as_json:
        print_json(view)
        return
    first, last = view["first_reopened"], view["last_reopened"]
    days = "no day" if first is None else first if first == last else f"{first} to {last}"
    if dry_run:
        print(f"A correction would reopen {days}, and book the commands since then again.")
    else:
        print(f"Corrected: reopened {days}, and booked the commands since then again.")
        if first:
            print("Reports and filings that were made for a reopened day must be made again.")


async def _view(services: "Services") -> ClockView:
    house = await services.pit.read(Call(THE_CONSOLE), Work.house)
    return clock_view(house.clocks, services.pit.clock())


def _run(data: Path, command: Callable[["Services"], Awaitable[T]]) -> T:
    from api.bootstrap import open_services

    async def run() -> T:
        async with open_services(config_for(data), create=False) as services:
            return await command(services)

    return asyncio.run(run())
