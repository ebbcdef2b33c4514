"""The servers' clocks, and corrections of them."""

from datetime import date
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Time, rfc3339_or_none
from domain.house.clock import ServerClocks, in_words
from domain.house.days import ClockCorrected
from domain.times import rfc3339


class ClockStepView(TypedDict):
    server: Annotated[str, Field(description="As in the file `server.id` of its data folder.")]
    since: Annotated[Time, Field(description="By the time that the server keeps.")]
    machine_time: Annotated[Time, Field(description="What the machine's clock said then.")]
    database_time: Time | None
    detail: Annotated[str, Field(description="For people.")]


class ClockView(TypedDict):
    now: Annotated[Time, Field(description="The time that commands are given here.")]
    steps: Annotated[list[ClockStepView], Field(description="Those not ended or accepted yet.")]


class ClockCorrectionView(TypedDict):
    corrected: Annotated[bool, Field(description="False for a dry run.")]
    first_reopened: Annotated[str | None, Field(description="Null if no day had closed early.")]
    last_reopened: str | None


def clock_view(clocks: ServerClocks, now_ms: int) -> ClockView:
    steps: list[ClockStepView] = [
        {
            "server": server,
            "since": rfc3339(step.kept_ms),
            "machine_time": rfc3339(step.wall_ms),
            "database_time": rfc3339_or_none(step.database_ms),
            "detail": f"The clock of server {server[:8]} is {in_words(step)}.",
        }
        for server, step in clocks.steps.items()
    ]
    return {"now": rfc3339(now_ms), "steps": steps}


def correction_view(event: ClockCorrected) -> ClockCorrectionView:
    last = event.last_annulled
    return reopening_view([event.first_day, last] if last else [], corrected=True)


def reopening_view(days: list[date], *, corrected: bool) -> ClockCorrectionView:
    return {
        "corrected": corrected,
        "first_reopened": days[0].isoformat() if days else None,
        "last_reopened": days[-1].isoformat() if days else None,
    }
