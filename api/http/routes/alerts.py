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
from projections.figures.alert_checks import alerts_of_the_tables, quick_alerts
from projections.figures.alerts import Alert, alerts_of_the_log, projector_lag
from projections.figures.book_alerts import alerts_of_sums
from projections.figures.clock_alerts import clock_steps
from projections.figures.quick_reconciliation import reconcile_quickly
from projections.figures.signers import stopped_signers
from projections.figures.webhook_alerts import webhook_alerts
from projections.figures.witness_alerts import witness_alerts
from projections.reports.books import Books

route = Routes("Dashboards")


@route("GET", "/v1/alerts", who=OVERSEERS, returns=AlertsView)
async def list_alerts(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """What needs a person now, the gravest first."""

    def of_the_books(books: Books) -> list[Alert]:
        return [*alerts_of_sums(books), *quick_alerts(books, ask.pit)]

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
        alerts += await asyncio.to_thread(alerts_of_the_tables, ask.services.projector.database)
    with suppress(Unavailable):
        if webhooks := ask.services.webhooks:
            alerts += await asyncio.to_thread(list, webhook_alerts(webhooks, ask.pit.clock()))
    with suppress(Unavailable):
        found = witness_alerts(ask.services.signer, house.origin, ask.pit.clock())
        alerts += await asyncio.to_thread(list, found)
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
