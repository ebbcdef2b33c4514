"""Notices, and the webhooks that they are sent to."""

import operator
from functools import reduce
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Time, rfc3339_or_none
from infra.config.webhooks import WebhookSettings
from projections.notices.shapes import SHAPES
from projections.notices.webhooks import Status


def _notice_view(name: str, data: type) -> Any:
    title = f"{name.title().replace('.', '')}Notice"
    fields = {"id": str, "type": Literal[name], "timestamp": Time, "data": data}
    return TypedDict(title, fields)  # type: ignore[operator]


NoticeView: Any = Annotated[
    reduce(operator.or_, (_notice_view(name, data) for name, data in SHAPES.items())),
    Field(discriminator="type"),
]


class NoticesView(TypedDict):
    items: list[NoticeView]
    next: Annotated[
        str | None,
        Field(description="Null at the end. Before it, a page may be short or even empty."),
    ]
    cursor: Annotated[str, Field(description="Where this page ends. Keep it, and poll with it.")]


class WebhookView(TypedDict):
    name: str
    url: str
    types: Annotated[list[str], Field(description="Prefixes. With none, every type is sent.")]
    state: Literal["ok", "failing", "disabled"]
    cursor: Annotated[str, Field(description="The notices from here on are not delivered yet.")]
    lag_seconds: Annotated[float, Field(description="The age of the oldest of them, or 0.")]
    last_delivered_at: Time | None
    failing_since: Time | None
    last_failed_at: Time | None
    last_failure: str | None


def webhook_view(status: Status, webhook: WebhookSettings, now_ms: int) -> WebhookView:
    progress = status.progress
    return {
        "name": status.name,
        "url": webhook.url,
        "types": list(webhook.types),
        "state": "disabled" if status.is_gone else "failing" if progress.failing_since_ms else "ok",
        "cursor": progress.cursor,
        "lag_seconds": status.lag_ms(now_ms) / 1000,
        "last_delivered_at": rfc3339_or_none(progress.delivered_at_ms),
        "failing_since": rfc3339_or_none(progress.failing_since_ms),
        "last_failed_at": rfc3339_or_none(progress.failed_at_ms),
        "last_failure": progress.failure,
    }
