import asyncio
from datetime import time
from functools import partial
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.fair_queue import FairQueue
from api.http.inputs import Label, Paging, StrictQuery, read_moment_ms
from api.http.routes.corrections import GroundsBody
from api.http.routing import ADMIN, OVERSEERS, Routes
from api.views.common import Listing
from api.views.notices import NoticesView, WebhookView, webhook_view
from domain.house.notice_types import types_matching
from domain.refusals import BadInput, NotFound
from infra.commands.webhooks import restart_webhook
from infra.system.errors import Unavailable
from projections.notices.cursors import BEGINNING, CURSOR_PATTERN, cursor_at_time, locate
from projections.notices.pages import Page, read_page
from projections.notices.webhooks import Status, Webhooks

route = Routes("Notices")
admin_command = partial(route, "POST", who=ADMIN, returns=WebhookView, idempotency_key="optional")

Cursor = Annotated[str, Field(pattern=CURSOR_PATTERN)]


class NoticeQuery(StrictQuery):
    cursor: Cursor = Field(BEGINNING, description="A page's `cursor` or `next`; 0 is the start.")
    since: Label | None = Field(None, description="With no cursor: a time, or a UTC day.")
    types: str | None = Field(
        None, min_length=1, max_length=1000, description="Prefixes, joined by commas: `round.,day.`"
    )
    limit: int = Field(100, ge=1, le=1000)


class ResendBody(GroundsBody):
    cursor: Cursor | None = Field(None, description="From `/v1/notices`, or 0 for the beginning.")
    since: Label | None = Field(None, description="Instead of a cursor: a time, or a UTC day.")


@route("GET", "/v1/notices", who=OVERSEERS, returns=NoticesView)
async def list_notices(ask: Ask, query: Annotated[NoticeQuery, Query()]) -> Response:
    """What webhooks are sent, oldest first. It has all that was acknowledged before the call."""
    types = types_matching("types", query.types.split(",") if query.types else ())
    since_ms = None if query.since is None else read_moment_ms("since", query.since, time.min)
    queue: FairQueue = ask.app.state.figures_reader.queue
    services, caller = ask.services, ask.call.caller

    async def read() -> Page:
        head = await asyncio.to_thread(ask.pit.casino.head)
        await services.queries.wait_for_head()
        async with queue.slot(caller):
            cursor = query.cursor
            if since_ms is not None and cursor == BEGINNING:
                cursor = await asyncio.to_thread(cursor_at_time, ask.pit.casino, since_ms)
            terms = (cursor, types, query.limit, head)
            return await asyncio.to_thread(read_page, services.projector, *terms)

    page = await queue.run(caller, ask.receive, read())
    if page.waits:
        raise Unavailable("projections-behind", "the projections are being rebuilt")
    items = [notice.content for notice in page.notices]
    more = page.cursor if page.has_more else None
    return answer({"items": items, "next": more, "cursor": page.cursor})


@route("GET", "/v1/webhooks", who=OVERSEERS, returns=Listing[WebhookView])
async def list_webhooks(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """Each webhook in the settings, with its lag and its last failure."""
    webhooks, views = ask.services.webhooks, []
    if webhooks:
        views = [_view(ask, webhooks, each) for each in await asyncio.to_thread(webhooks.statuses)]
    return answer(query.slice(views))


@admin_command("/v1/webhooks/{name}/resend")
async def resend_to_webhook(ask: Ask, name: str, body: ResendBody) -> Response:
    """Sends everything from a cursor or a time on, under the same ids.

    It never skips a notice: if deliveries have not reached that point, they go on where they are.
    """
    casino = ask.pit.casino
    if body.since is not None and body.cursor is None:
        since_ms = read_moment_ms("since", body.since, time.min)
        cursor = await asyncio.to_thread(cursor_at_time, casino, since_ms)
    elif body.cursor is not None and body.since is None:
        cursor = body.cursor
    else:
        raise BadInput("cursor", "give either this or `since`; 0 is the beginning")
    reached = (await _status(ask, name))[1].progress.cursor
    earliest = await asyncio.to_thread(min, cursor, reached, key=partial(locate, casino))
    return await _restart(ask, name, earliest, body, body.cursor or body.since)


@admin_command("/v1/webhooks/{name}/resume")
async def resume_webhook(ask: Ask, name: str, body: GroundsBody) -> Response:
    """Tries again now, from where deliveries stopped: after a 410, or during a long pause."""
    return await _restart(ask, name, (await _status(ask, name))[1].progress.cursor, body, None)


async def _restart(
    ask: Ask, name: str, cursor: str, body: GroundsBody, asked: str | None
) -> Response:
    outcome = await restart_webhook(ask.pit, ask.call, name, cursor, body.grounds(), asked)
    return answer(_view(ask, *await _status(ask, name)), 200, outcome)


async def _status(ask: Ask, name: str) -> tuple[Webhooks, Status]:
    webhooks = ask.services.webhooks
    if webhooks and (status := await asyncio.to_thread(webhooks.status, name)):
        return webhooks, status
    raise NotFound("webhook in the settings")


def _view(ask: Ask, webhooks: Webhooks, status: Status) -> WebhookView:
    return webhook_view(status, webhooks.settings[status.name], ask.pit.clock())
