from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from api.formats import FORMATS
from api.http.ask import Ask, answer
from api.http.downloads import Downloads
from api.http.figures_reader import read_figures
from api.http.inputs import Label, Paging, Reference, StrictQuery, WalletFilter
from api.http.routing import OVERSEERS, STAFF_OR_PLAYER, Routes
from api.periods import read_day
from api.report_files import ReportWriter
from api.views.books import DayView, ReportName, ReportView, day_check_view, day_view
from api.views.common import Listing
from domain.refusals import Forbidden, NotFound
from infra.runner.work import Work
from projections.figures.closed_days import check_days
from projections.reports.catalogue import REPORTS, use_of_player
from projections.reports.options import (
    LARGEST_SAMPLE,
    MOST_CHOSEN_ROUNDS,
    MOST_IDLE_DAYS,
    By,
    ReportOptions,
    Standing,
    listed_ids,
)
from projections.storage import schema

route = Routes("Books")

_IS_CLOSED = schema.days.c.totals.is_not(None)


class ReportQuery(StrictQuery):
    since: Label | None = Field(None, alias="from", description="The first gaming day.")
    until: Label | None = Field(None, alias="to", description="The last gaming day.")
    period: Label | None = Field(
        None, description="`mtd`, `ytd`, `ltd`, `last-month` or a month, in place of `from`."
    )
    player: Reference | None = Field(None, description="Pitledger's id, or the `external_id`.")
    wallet: WalletFilter = None
    format: Literal["json", "csv", "xlsx", "pdf"] = "json"
    limit: int | None = Field(
        None, ge=1, le=1000, description="Only the first rows. A note says if there were more."
    )
    by: By | None = Field(None, description="`month` adds the days up.")
    currency: Label | None = Field(None, description="Only this currency's rows.")
    convert: bool | None = Field(None, description="Amounts in the reporting currency.")
    totals: bool | None = Field(None, description="Adds a section of totals.")
    status: Standing | None = Field(None, description="Only such accounts' `balances`.")
    idle_days: int | None = Field(
        None, ge=0, le=MOST_IDLE_DAYS, description="Only the `balances` idle for so long or more."
    )
    rounds: list[Annotated[str, Field(max_length=40 * MOST_CHOSEN_ROUNDS)]] = Field(
        [], max_length=MOST_CHOSEN_ROUNDS, description="For a `player-file`: ids, with commas."
    )
    sample: int | None = Field(None, ge=1, le=LARGEST_SAMPLE, description="Draws so many `rounds`.")
    seed: Reference | None = Field(None, description="Any text. It decides the `sample`.")

    def options(self) -> ReportOptions:
        asked = {name: getattr(self, name) for name in ReportOptions._fields}
        return ReportOptions(**asked)._replace(rounds=listed_ids(self.rounds))


class DaysQuery(Paging):
    check: bool = Field(False, description="Adds each day's net play, and reconciles its sums.")


@route("GET", "/v1/reports", who=OVERSEERS, returns=Listing[ReportName])
async def list_reports(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """The reports that can be asked for."""
    names = [
        ReportName(
            name=name,
            title=each.title,
            columns=[column.name for column in each.columns],
            player=use_of_player(name),
            options=list(each.takes),
        )
        for name, each in REPORTS.items()
    ]
    return answer(query.slice(names))


@route(
    "GET",
    "/v1/reports/{name}",
    who=STAFF_OR_PLAYER,
    returns=ReportView,
    files=[FORMATS[form].media_type for form in ("csv", "xlsx", "pdf")],
    refusals=["missing-rate", "no-reporting-currency"],
)
async def get_report(ask: Ask, name: str, query: Annotated[ReportQuery, Query()]) -> Response:
    """Both days are included; with none it is yesterday.

    Support may have only a `statement`, and a player only their own.
    """
    caller, player = ask.call.caller, query.player
    if caller.role not in OVERSEERS and name != "statement":
        raise Forbidden(f"only a statement is open to the role {caller.role}")
    if caller.player and player not in (None, caller.player):
        raise NotFound("player")
    write = partial(
        ReportWriter.write_report,
        name=name,
        form=query.format,
        most_rows=query.limit,
        since=query.since,
        until=query.until,
        period=query.period,
        player=caller.player or player,
        wallet=query.wallet,
        configured=tuple(ask.pit.wallets.settings),
        options=query.options(),
    )
    downloads: Downloads = ask.app.state.downloads
    return await downloads.send(write, ask)


@route(
    "GET",
    "/v1/filings/{country}",
    who=OVERSEERS,
    returns=None,
    files=["application/zip"],
    refusals=["day-not-closed", "books-differ", "too-large-to-file"],
)
async def get_filing(
    ask: Ask,
    country: str,
    day: Annotated[Label | None, Query(description="By default, yesterday.")] = None,
    month: Annotated[Label | None, Query(description="Every day of it, or `last-month`.")] = None,
    first: Annotated[
        bool, Query(description="No earlier filing of the day was delivered.")
    ] = False,
) -> Response:
    """A closed day or month in a regulator's own format, as a zip. `dk` is Denmark."""
    downloads: Downloads = ask.app.state.downloads
    return await downloads.send(
        partial(ReportWriter.write_filing, country=country, day=day, first=first, month=month), ask
    )


@route("GET", "/v1/days", who=OVERSEERS, returns=Listing[DayView])
async def list_closed_days(ask: Ask, query: Annotated[DaysQuery, Query()]) -> Response:
    """Closed gaming days, newest first, with the totals that the log records for them."""
    found = await query.search(ask, schema.days, [_IS_CLOSED], day_view)
    if query.check and (days := [date.fromisoformat(each["day"]) for each in found["items"]]):
        checks = await read_figures(
            ask, lambda books: check_days(replace(books, first=min(days), last=max(days)))
        )
        for each in found["items"]:
            each["check"] = day_check_view(each, checks)
    return answer(found)


@route("GET", "/v1/days/{day}", who=OVERSEERS, returns=DayView)
async def get_closed_day(ask: Ask, day: str) -> Response:
    """One closed gaming day."""
    today = (await ask.pit.read_unconfirmed(Work.house)).calendar.day_of(ask.pit.clock())
    wanted = [_IS_CLOSED, schema.days.c.day == read_day("day", day, today)]
    found = await Paging.model_construct().search(ask, schema.days, wanted, day_view)
    if not found["items"]:
        raise NotFound("closed day")
    return answer(found["items"][0])
