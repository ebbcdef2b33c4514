"""Gives each request an id, times it, and writes one log line when it has been answered."""

import re
import time
from typing import Any

import structlog
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.http.problems import ProblemResponse
from api.http.request_metrics import RequestMetrics
from infra.system.ids import SECRET, new_request_id

REQUEST_ID_PATTERN = "[A-Za-z0-9._:-]{1,64}"
LOG_FIELDS = "pitledger.log"

_REQUEST_ID = re.compile(REQUEST_ID_PATTERN)

log = structlog.get_logger()


def header_of(scope: Scope, name: bytes) -> str:
    """The first such header, or an empty text. It is several times faster than Starlette's."""
    for key, value in scope["headers"]:
        if key == name:
            text: str = value.decode("latin-1")
            return text
    return ""


class RequestLog:
    """ASGI middleware. It logs no header, query or body, since those may carry secrets."""

    def __init__(self, app: ASGIApp, meters: RequestMetrics) -> None:
        self._app = app
        self._metrics = meters

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = time.perf_counter()
        request_id = header_of(scope, b"x-request-id")
        if not _REQUEST_ID.fullmatch(request_id) or SECRET.search(request_id):
            request_id = new_request_id()
        fields: dict[str, Any] = {
            "request_id": request_id,
            "method": scope["method"],
            "path": scope["path"][:200],
        }
        scope[LOG_FIELDS] = fields

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                fields["status"], seconds = message["status"], time.perf_counter() - began
                # On a 405 the endpoint matched only the path, so the request is not counted as its
                # own.
                endpoint = None if message["status"] == 405 else scope.get("endpoint")
                self._metrics.request(endpoint, message["status"], seconds)
                is_static = scope["path"].startswith("/static/") and message["status"] < 400
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    *(() if is_static else [(b"cache-control", b"no-store")]),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        write = log.info
        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            write, fields["exc_info"] = log.error, error
            if "status" not in fields:
                detail = f"request {request_id} failed inside the server, and the log says how"
                await ProblemResponse(500, "internal-error", detail)(
                    scope, receive, send_with_headers
                )
        finally:
            write("request", **fields, ms=round((time.perf_counter() - began) * 1000, 1))
