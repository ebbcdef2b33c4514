"""Figures for dashboards."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, view_of
from domain.odds.monitoring import Verdict
from domain.times import rfc3339
from projections.figures.series import Figures, Held, Play, Point, Step
from projections.models.hours import Hour
from projections.storage.rows import Row


class CurrencyView(TypedDict):
    code: str
    exponent: Annotated[int, Field(description="The digits of its minor unit.")]
    real_money: Annotated[bool, Field(description="Not only play money and test accounts use it.")]


class _PlayView(TypedDict):
    rounds: int
    staked: Annotated[int, Field(description="Turnover: all stakes of the rounds that ended.")]
    paid: Money
    ggr: Money
    corrections: Annotated[int, Field(description="The part of `ggr` that is from voided rounds.")]
    hold_percent: Annotated[float | None, Field(description="`ggr` over `staked`.")]
    players: Annotated[int, Field(description="Distinct players who ended a round.")]


class GameFigures(_PlayView):
    game: str


class FigureTotals(_PlayView):
    """The amounts held are those at the period's end, and cover all games."""

    liability: Money
    in_play: Money


class FigurePoint(FigureTotals):
    day: str
    hour: Annotated[int | None, Field(description="Counted from the start of the gaming day.")]
    starts_at: Time


_Days = TypedDict("_Days", {"from": str, "to": str})


class PeriodFigures(_Days):
    totals: FigureTotals
    series: list[FigurePoint]


class FiguresView(PeriodFigures):
    currency: str
    by: Literal["hour", "day"]
    zone: str
    today: str
    through_hour: Annotated[
        int | None,
        Field(description="If the period ends today: the hour with which `earlier` totals end."),
    ]
    log_position: int
    games: list[GameFigures]
    earlier: list[PeriodFigures]


class LeaderView(TypedDict):
    player: str
    external_id: str | None
    rounds: int
    net: Annotated[int, Field(description="Paid less staked, in minor units.")]


class LeadersView(_Days):
    currency: str
    winners: list[LeaderView]
    losers: list[LeaderView]


class ReturnPoint(TypedDict):
    """From the start of the period to the end of `day`."""

    day: str
    version: int
    rounds: int
    opening_bets: Money
    ggr: Money
    theoretical_percent: float
    actual_percent: float
    low_percent: float
    high_percent: float
    verdict: Verdict


class ReturnsView(_Days):
    game: str
    currency: str
    series: list[ReturnPoint]


class OddsView(TypedDict):
    game: str
    version: int
    edge_percent: Annotated[
        dict[str, float] | None,
        Field(description="By spot, of the opening bet. Null while a variant's are worked out."),
    ]


def currency_view(row: Row) -> CurrencyView:
    return {"code": row["id"], "exponent": row["exponent"], "real_money": row["real"]}


def period_figures(figures: Figures, step: Step, through: Hour, now: Hour) -> PeriodFigures:
    return {
        "from": figures.span.first.isoformat(),
        "to": figures.span.last.isoformat(),
        "totals": _totals(*figures.totals(through)),
        "series": [_point(point) for point in figures.series(step, now)],
    }


def game_figures(figures: Figures) -> list[GameFigures]:
    return [{"game": game, **_play(play)} for game, play in figures.by_game().items()]


def leader_view(row: Row) -> LeaderView:
    return view_of(LeaderView, row, rounds=int(row["rounds"]), net=int(row["net"]))


def return_point(row: Row) -> Row:
    return {name: row[name] for name in ReturnPoint.__annotations__}


def _play(play: Play) -> _PlayView:
    ggr = play.staked - play.paid
    hold_percent = round(100 * ggr / play.staked, 2) if play.staked > 0 else None
    return view_of(_PlayView, vars(play), ggr=ggr, hold_percent=hold_percent)


def _totals(play: Play, held: Held) -> FigureTotals:
    return {**_play(play), "liability": held.liability, "in_play": held.in_play}


def _point(point: Point) -> FigurePoint:
    return {
        "day": point.day.isoformat(),
        "hour": point.hour,
        "starts_at": rfc3339(point.starts_at_ms),
        **_totals(point.play, point.held),
    }
