from typing import Literal

from fastapi import Response
from typing_extensions import TypedDict

from api.http.ask import Ask, answer
from api.http.routing import PUBLIC, Routes
from infra.work import Work

route = Routes("Health")


class Health(TypedDict):
    status: Literal["ok"]


@route("GET", "/healthz", who=PUBLIC, returns=Health)
async def check_alive() -> Response:
    """The process answers."""
    return answer({"status": "ok"})


@route("GET", "/readyz", who=PUBLIC, returns=Health)
async def check_ready(ask: Ask) -> Response:
    """The log can be reached, so a bet can be taken."""
    await ask.pit.read(ask.call, Work.house)
    return answer({"status": "ok"})
