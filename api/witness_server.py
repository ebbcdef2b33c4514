"""Serves a witness over HTTP."""

import asyncio
import socket

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from api.http.protocol import Protocol
from api.http.request_metrics import ALONE, RequestMetrics
from infra.witnessing.protocol import LARGEST_REQUEST_BYTES, PATH
from infra.witnessing.witness import Reply, Witness

BODY_SECONDS = 10


def serve_witness(witness: Witness, listener: socket.socket) -> None:
    async def add_checkpoint(request: Request) -> Response:
        body = await _body_of(request)
        if isinstance(body, Reply):
            return _response(body)
        return _response(await run_in_threadpool(witness.add_checkpoint, body))

    async def latest(request: Request) -> Response:
        return _response(witness.latest(request.path_params["origin_hash"]))

    routes = [
        Route(PATH, add_checkpoint, methods=["POST"]),
        Route("/{origin_hash}/checkpoint", latest),
    ]
    app = Starlette(routes=routes)
    # The protocol, which limits slow and surplus connections, counts them here.
    app.state.meters = RequestMetrics((), ALONE)
    config = uvicorn.Config(
        app,
        http=Protocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=BODY_SECONDS,
    )
    uvicorn.Server(config).run([listener])


async def _body_of(request: Request) -> bytes | Reply:
    body = b""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                if len(body := body + chunk) > LARGEST_REQUEST_BYTES:
                    return Reply(413, f"A request has at most {LARGEST_REQUEST_BYTES} bytes.\n")
    except (TimeoutError, ClientDisconnect):
        return Reply(408, "The request did not arrive in time.\n")
    return body


def _response(reply: Reply) -> Response:
    return Response(reply.text, reply.status, {"Content-Type": reply.content_type})
