"""Builds the FastAPI application from the routes, the queues and the pages."""

import asyncio
from collections.abc import Sequence
from functools import cache
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.routing import Match

from api.bootstrap import Services
from api.http import openapi
from api.http.ask import REPLAYED
from api.http.beexar_launch import add_launch_routes
from api.http.direct import DirectRoutes
from api.http.downloads import Downloads
from api.http.failed_sign_ins import FailedSignIns
from api.http.figures_reader import FiguresReader
from api.http.health_metrics import HealthMetrics
from api.http.odds_queue import OddsQueue
from api.http.problems import ProblemResponse
from api.http.proof_queue import ProofQueue
from api.http.rate_limit import RateLimit
from api.http.refusal_counts import RefusalCounts
from api.http.request_log import RequestLog
from api.http.request_metrics import ALONE, RequestMetrics, WorkerSlot
from api.http.routes import (
    accounts,
    alerts,
    approvals,
    books,
    cases,
    clock,
    corrections,
    export,
    feed,
    figures,
    health,
    house,
    incidents,
    log,
    notices,
    payments,
    players,
    protection,
    rounds,
    search,
    sign_in,
    tables,
    wallets,
)
from api.http.table_watch import TableWatch
from api.web.pages import add_pages
from infra.runner.clock_watch import ClockWatch
from infra.system.version import SOFTWARE_VERSION
from projections.figures.leaders import LeaderBoard
from projections.reading.log_watch import LogWatch

# Routes are tried in order, so the busiest come first.
_ROUTES = [
    module.route
    for module in (
        *(rounds, tables, players, payments, protection, corrections, books, figures),
        *(alerts, feed, house, log, search, sign_in, clock, wallets, accounts, notices, health),
        *(cases, approvals, incidents, export),
    )
]

# Looking for an OpenTelemetry provider on every request takes a fiftieth of a bet's time.
_NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False}


def create_app(services: Services, share: WorkerSlot = ALONE) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False, telemetry=_NO_TELEMETRY)
    app.state.services = services
    app.state.guest_limit = RateLimit(services.pit.settings.guests_per_minute)
    app.state.failed_sign_ins = FailedSignIns(services.pit)
    app.state.refusal_counts = RefusalCounts(services.pit)
    app.state.table_watch = TableWatch(services.pit.casino)
    app.state.log_watch = LogWatch(services.pit.casino)
    app.state.odds_queue = odds = OddsQueue(services.config)
    app.state.downloads = Downloads(services, odds)
    app.state.figures_reader = FiguresReader(services, odds)
    app.state.leader_board = LeaderBoard()
    app.state.proof_queue = ProofQueue(services.signer)
    app.state.clock_watch = ClockWatch(services.pit)
    app.state.health_metrics = HealthMetrics(services)
    app.state.who_may = {}
    for routes in _ROUTES:
        routes.add_to(app)
    add_launch_routes(app)
    app.state.openapi_lock = asyncio.Lock()
    app.add_route("/openapi.json", _serve_openapi)
    trusted_origins = services.pit.settings.trusted_origins
    add_pages(app, trusted_origins)
    app.add_route("/healthz", lambda _: Response(), ["HEAD"], include_in_schema=False)
    app.add_exception_handler(HTTPException, _no_such_route)
    app.add_middleware(DirectRoutes, [each for some in _ROUTES for each in some.direct_routes()])
    if trusted_origins:
        _allow_cors(app, trusted_origins)
    app.state.meters = metrics = RequestMetrics(app.routes, share)
    services.pit.report_to(metrics.commands_waiting, metrics.batch)
    app.add_middleware(RequestLog, metrics)
    return app


async def _serve_openapi(request: Request) -> Response:
    async with request.app.state.openapi_lock:
        return Response(await run_in_threadpool(_openapi_json), media_type="application/json")


@cache
def _openapi_json() -> bytes:
    """Built on first request, in a thread, because the answers' schemas take a second to build."""
    app = FastAPI(title="Pitledger", version=SOFTWARE_VERSION, description=openapi.DESCRIPTION)
    for routes in _ROUTES:
        routes.describe_in(app)
    return msgspec.json.encode(openapi.document(app))


def _allow_cors(app: FastAPI, origins: Sequence[str]) -> None:
    """Allows CORS without credentials, so other sites can send a token but never staff's cookie."""
    app.add_middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_methods=("GET", "POST", "PUT", "DELETE"),
        allow_headers=("Authorization", "Idempotency-Key", "Last-Event-ID", "X-Request-ID"),
        expose_headers=(REPLAYED, "Content-Disposition", "Retry-After", "X-Request-ID"),
    )


async def _no_such_route(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        raise error
    code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "-")
    detail = f"no route answers {request.method} at this path; /docs lists them all"
    allowed = {
        method
        for route in request.app.routes
        if route.matches(request.scope)[0] is Match.PARTIAL
        for method in getattr(route, "methods", ())
    }
    headers = {"Allow": ", ".join(sorted(allowed))} if allowed else None
    return ProblemResponse(error.status_code, code, detail, headers=headers)
