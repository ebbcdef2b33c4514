from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException
from starlette.routing import Match

from api.bootstrap import Services
from api.http import openapi
from api.http.downloads import Downloads
from api.http.notary import Notary
from api.http.problems import ProblemResponse
from api.http.rate_limit import RateLimit
from api.http.request_log import RequestLog
from api.http.routes import (
    books,
    corrections,
    figures,
    health,
    house,
    log,
    payments,
    players,
    protection,
    rounds,
    tables,
)
from infra.table_watch import TableWatch
from infra.version import SOFTWARE_VERSION


def create_app(services: Services) -> FastAPI:
    app = FastAPI(
        title="Pitledger",
        version=SOFTWARE_VERSION,
        description=openapi.DESCRIPTION,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        redirect_slashes=False,
    )
    app.state.services = services
    app.state.guest_door = RateLimit(services.pit.settings.guests_per_minute)
    app.state.table_watch = TableWatch(services.pit.casino)
    app.state.downloads = Downloads(services)
    app.state.notary = Notary(services.signer)
    # Routes are tried in order, so the busiest come first.
    for module in (
        rounds,
        tables,
        players,
        payments,
        protection,
        corrections,
        books,
        figures,
        house,
        log,
        health,
    ):
        module.route.add_to(app)
    app.add_route("/", lambda _: RedirectResponse("/docs"), include_in_schema=False)
    app.add_route("/healthz", lambda _: Response(), ["HEAD"], include_in_schema=False)
    app.add_exception_handler(HTTPException, _no_such_route)
    app.add_middleware(RequestLog)
    openapi.complete(app)
    return app


async def _no_such_route(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        raise error
    code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "-")
    detail = f"no route answers {request.method} at this path; /docs lists them all"
    allowed = {
        method
        for route in request.app.routes
        if route.matches(request.scope)[0] is Match.PARTIAL
        for method in route.methods
    }
    headers = {"Allow": ", ".join(sorted(allowed))} if allowed else None
    return ProblemResponse(error.status_code, code, detail, headers=headers)
