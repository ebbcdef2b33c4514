from typing import Annotated

from fastapi import Query, Response
from sqlalchemy import select

from api.http.ask import Ask, answer
from api.http.inputs import Paging
from api.http.routing import STAFF, Routes
from api.views.common import Listing
from api.views.figures import CurrencyView, currency_view
from infra.work import Work
from projections.tables import currencies

route = Routes("Dashboards")


@route("GET", "/v1/currencies", who=STAFF, returns=Listing[CurrencyView])
async def list_currencies(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """Every currency in which an account has been opened, in the order of their codes."""
    await ask.pit.read(ask.call, Work.house)
    await ask.services.queries.wait_for_head()
    rows = await ask.services.queries.fetch(select(currencies).order_by(currencies.c.id))
    return answer(query.slice([currency_view(row) for row in rows]))
