import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Response

from api.http.ask import Ask, answer
from api.http.external_ids import add_external_ids
from api.http.figures_reader import read_figures
from api.http.inputs import Paging
from api.http.routing import OVERSEERS, Routes
from api.views.alerts import AlertsView, BalancingView, balancing_view, gravest_first
from infra.commands.alarms import house_and_logbook
from infra.runner.work import Work
from infra.system.errors import Unavailable
from projections.figures.alerts import Alert, alerts_of_the_log, projector_lag, rebuild_blocked
from projections.figures.book_alerts import alerts_of_the_books
from projections.figures.clock_alerts import clock_steps, log_ahead_of_clock
from projections.figures.quick_reconciliation import reconcile_quickly
from projections.figures.signers import stopped_signers
from projections.figures.wallet_alerts import wallet_alerts
from projections.reports.books import Books
from projections.storage.swapping import blocking_views

route = Routes("Dashboards")


@route("GET", "/v1/alerts", who=OVERSEERS, returns=AlertsView)
async def list_alerts(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """What needs a person now, the gravest first."""

    def of_the_books(books: Books) -> list[Alert]:
        now_ms, timeout_ms = ask.pit.clock(), ask.pit.settings.round_timeout_seconds * 1000
        return [
            *log_ahead_of_clock(books, now_ms),
            *alerts_of_the_books(books, now_ms, timeout_ms),
            *wallet_alerts(books, now_ms, ask.pit.wallets.settings),
        ]

    def of_the_tables() -> list[Alert]:
        with ask.services.projector.database.reading() as connection:
            cause = blocking_views(connection)
        return [rebuild_blocked(cause)] if cause else []

    house, logbook = await ask.pit.read(ask.call, house_and_logbook)
    # Check the clock now, so that a step which has only just happened is listed.
    with suppress(Unavailable):
        await ask.app.state.clock_watch.look()
    alarm = await asyncio.to_thread(ask.services.signer.state_file.alarm)
    own_reason = alarm.reason if alarm else None
    alerts = alerts_of_the_log(house, logbook, own_reason)
    alerts += stopped_signers(logbook, ask.pit.clock(), own_reason)
    alerts += clock_steps((await ask.pit.read_unconfirmed(Work.house)).clocks)
    try:
        alerts += await read_figures(ask, of_the_books)
    except Unavailable as error:
        alerts.append(projector_lag(error.detail))
    with suppress(Unavailable):
        alerts += await asyncio.to_thread(of_the_tables)
    listed, more = gravest_first(alerts)
    # List the other alerts even if the projections are down.
    with suppress(Unavailable):
        await add_external_ids(ask, listed)
    return answer({**query.slice(listed), "more": more})


@route("GET", "/v1/reconciliation", who=OVERSEERS, returns=BalancingView)
async def get_reconciliation(ask: Ask) -> Response:
    """A quick check of today's and yesterday's totals, and of what is held against the ledger.

    The `reconciliation` report also checks each account and each round.
    """
    return answer(balancing_view(await read_figures(ask, reconcile_quickly)))
