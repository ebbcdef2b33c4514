import asyncio
from typing import Literal

from fastapi import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from typing_extensions import TypedDict

from api.http.ask import Ask, answer
from api.http.routing import PUBLIC, Routes
from infra.system.errors import Unavailable

READY_WITHIN_SECONDS = 4

route = Routes("Health", answers_head=True)


class Health(TypedDict):
    status: Literal["ok"]


@route("GET", "/healthz", who=PUBLIC, returns=Health)
async def check_alive() -> Response:
    """The process answers."""
    return answer({"status": "ok"})


@route("GET", "/readyz", who=PUBLIC, returns=Health)
async def check_ready(ask: Ask) -> Response:
    """A bet can be taken: the log can be appended to, and this server has the master key."""
    try:
        async with asyncio.timeout(READY_WITHIN_SECONDS):
            await ask.pit.check_ready()
    except TimeoutError:
        raise Unavailable("store-unavailable", "the log is locked or does not answer") from None
    return answer({"status": "ok"})


@route("GET", "/metrics", who=PUBLIC, returns=None, files=["text/plain"])
async def get_metrics(ask: Ask) -> Response:
    """This server's latencies, queues, lags and alarms, for Prometheus. It needs no database."""
    metrics, health_metrics = ask.app.state.meters, ask.app.state.health_metrics
    await health_metrics.refresh()
    text = generate_latest(metrics) + generate_latest(health_metrics)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
