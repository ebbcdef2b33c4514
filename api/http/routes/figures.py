from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field
from sqlalchemy import select

from api.http.ask import Ask, answer
from api.http.figures_reader import read_figures
from api.http.inputs import Label, Paging, StrictQuery, WalletFilter
from api.http.routing import OVERSEERS, STAFF, Routes
from api.periods import read_day
from api.views import figures as views
from api.views.common import Listing
from domain.house.house import House, RulesPublished
from domain.refusals import BadInput, NotFound
from infra.config.currencies import currency_named
from infra.odds.house_edges import HouseEdgesUnknown, house_edges_for
from projections.figures.leaders import LeaderBoard
from projections.figures.returns import running_returns
from projections.figures.series import Figures, Span, Step
from projections.models.booking import hour_reached
from projections.models.hours import ALL_GAMES, LONGEST_PERIOD_DAYS
from projections.reports.books import Books
from projections.storage.schema import currencies, progress

route = Routes("Dashboards")

MOST_DAYS_BY_HOUR = 7
MOST_DAYS_OF_RETURNS = 366


class DaysQuery(StrictQuery):
    currency: Label
    since: Label | None = Field(None, alias="from", description="The first gaming day.")
    until: Label = Field("today", alias="to", description="The last gaming day.")
    days: int | None = Field(None, ge=1, le=MOST_DAYS_OF_RETURNS, description="In place of `from`.")
    wallet: WalletFilter = None

    def read(self, books: Books, longest: int) -> Span:
        if self.currency not in books.exponents():
            currency_named(self.currency)
        if self.since and self.days:
            raise BadInput("days", "sets the first day, so it cannot go with `from`")
        last = min(read_day("to", self.until, books.last), books.last)
        first = Span(last, last).earlier_by((self.days or 1) - 1).first
        span = Span(read_day("from", self.since, books.last) if self.since else first, last)
        if span.length < 1:
            raise BadInput("from", f"{span.first} is after the period's last day, {last}")
        if span.length > longest:
            raise BadInput("from" if self.since else "days", f"a period has at most {longest} days")
        return span


class FiguresQuery(DaysQuery):
    game: Label | None = None
    by: Step | None = Field(None, description="By default `hour` for one day, and else `day`.")


class LeadersQuery(DaysQuery):
    limit: int = Field(10, ge=1, le=100)


class OddsQuery(Paging):
    game: Label | None = Field(None, description="By default, every game that is dealt now.")
    version: int | None = Field(None, ge=1, description="Of `game`; by default its latest.")

    def read(self, house: House) -> list[RulesPublished]:
        if self.game is None:
            if self.version:
                raise BadInput("version", "needs a `game`")
            return list(house.games.values())
        if self.game not in house.versions:
            raise BadInput("game", "must be a game's id")
        latest = len(house.versions[self.game])
        if (self.version or latest) > latest:
            raise BadInput("version", f"the game's latest is {latest}")
        return [house.rules_version(self.game, self.version or latest)]


@route("GET", "/v1/currencies", who=STAFF, returns=Listing[views.CurrencyView])
async def list_currencies(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """Every currency in which an account has been opened, and the reporting currency, by code."""
    await ask.services.queries.wait_for_head()
    rows = await ask.services.queries.fetch(select(currencies))
    # Not in SQL, where the order would depend on the database's locale.
    rows.sort(key=lambda row: row["id"])
    return answer(query.slice([views.currency_view(row) for row in rows]))


@route("GET", "/v1/figures", who=OVERSEERS, returns=views.FiguresView)
async def get_figures(ask: Ask, query: Annotated[FiguresQuery, Query()]) -> Response:
    """Real-money play and liability over a period, by default today, and over earlier ones."""
    return answer(await _read(ask, query, lambda books: _figures(books, query, ask.pit.clock())))


@route("GET", "/v1/figures/players", who=OVERSEERS, returns=views.LeadersView)
async def get_top_players(ask: Ask, query: Annotated[LeadersQuery, Query()]) -> Response:
    """The players who won and lost the most real money over a period, by default today."""
    board: LeaderBoard = ask.app.state.leader_board

    def look(books: Books) -> object:
        first, last = query.read(books, LONGEST_PERIOD_DAYS)
        period = replace(books, first=first, last=last)
        winners, losers = (
            list(map(views.leader_view, side))
            for side in board.leaders(period, query.currency, query.limit)
        )
        return _heading(query, first, last) | {"winners": winners, "losers": losers}

    return answer(await _read(ask, query, look))


@route("GET", "/v1/games/{game_id}/returns", who=OVERSEERS, returns=views.ReturnsView)
async def get_game_returns(
    ask: Ask, game_id: str, query: Annotated[DaysQuery, Query()]
) -> Response:
    """The game's return so far on each day of play in a period, with its tolerance band."""

    def look(books: Books) -> object:
        if game_id not in books.house.versions:
            raise NotFound("game")
        first, last = query.read(books, MOST_DAYS_OF_RETURNS)
        rows = running_returns(replace(books, first=first, last=last), game_id, query.currency)
        series = [views.return_point(row) for row in rows]
        return _heading(query, first, last) | {"game": game_id, "series": series}

    return answer(await _read(ask, query, look))


@route("GET", "/v1/odds", who=STAFF, returns=Listing[views.OddsView])
async def list_odds(ask: Ask, query: Annotated[OddsQuery, Query()]) -> Response:
    """The house edge on each bet of a game, from its par sheet. It needs no play."""

    def look(books: Books) -> object:
        return query.slice([_odds(published) for published in query.read(books.house)])

    return answer(await read_figures(ask, look))


async def _read(ask: Ask, query: DaysQuery, look: Callable[[Books], object]) -> object:
    configured = ask.pit.wallets.settings
    return await read_figures(ask, lambda books: look(books.narrowed_to(query.wallet, configured)))


def _odds(published: RulesPublished) -> views.OddsView:
    try:
        edges = house_edges_for(published.rule_set)
    except HouseEdgesUnknown:
        edges = None
    return {"game": published.game, "version": published.version, "edge_percent": edges}


def _heading(query: DaysQuery, first: date, last: date) -> dict[str, object]:
    return {"currency": query.currency, "from": first, "to": last}


def _figures(books: Books, query: FiguresQuery, now_ms: int) -> views.FiguresView:
    span = query.read(books, LONGEST_PERIOD_DAYS)
    step = query.by or ("hour" if span.length == 1 else "day")
    if step == "hour" and span.length > MOST_DAYS_BY_HOUR:
        raise BadInput("by", f"can be `hour` for at most {MOST_DAYS_BY_HOUR} days")
    if query.game and query.game not in books.house.versions:
        raise BadInput("game", "must be a game's id")
    now = today, hour = hour_reached(books.connection, now_ms)
    through_hour = hour if span.last == today else None

    def shown(figures: Figures) -> views.PeriodFigures:
        through = now if through_hour is None else (figures.span.last, through_hour)
        return views.period_figures(figures, step, through, now)

    current, *earlier = (
        Figures(books, query.currency, span.earlier_by(days), query.game or ALL_GAMES)
        for days in ((0, 1, 7) if span.length == 1 else (0, span.length))
    )
    return {
        "currency": query.currency,
        "by": step,
        "zone": books.house.calendar.era_of(span.last).zone,
        "today": today.isoformat(),
        "through_hour": through_hour,
        "log_position": books.connection.scalar(select(progress.c.position)) or 0,
        **shown(current),
        "games": views.game_figures(current),
        "earlier": [shown(figures) for figures in earlier],
    }
