import asyncio
from contextlib import ExitStack
from typing import Annotated

from fastapi import Header, Query, Response
from pydantic import Field

from api.http.ask import Ask, EventStream
from api.http.feed_reader import FeedCursor, FeedFilter, FeedReader, positions
from api.http.inputs import Id, StrictQuery
from api.http.routing import OVERSEERS, STAFF, Routes
from api.views.feed import FeedEvent, FeedPosition
from domain.aggregates import EVENTS
from domain.refusals import BadInput, Forbidden
from domain.text import quoted
from projections.reading.log_watch import LogWatch

route = Routes("Dashboards")

_MARK = "^[0-9]{1,18}(-[0-9]{1,6})?$"
_OPEN_TO_SUPPORT = ("account.", "payment.", "round.", "table.")


class FeedQuery(StrictQuery):
    after: str | None = Field(None, pattern=_MARK, description="An event's id, or 0 for all.")
    topics: str | None = Field(
        None, min_length=1, max_length=1000, description="Prefixes, joined by commas: `round.,log.`"
    )
    player: Id | None = None


@route("GET", "/v1/feed", who=STAFF, returns=FeedEvent, streams=True)
async def follow_log(
    ask: Ask,
    query: Annotated[FeedQuery, Query()],
    last_event_id: Annotated[str | None, Header(alias="Last-Event-ID", pattern=_MARK)] = None,
) -> Response:
    """The log as server-sent events: from now, or after `Last-Event-ID`, or else after `after`.

    Support is sent only the events of accounts, payments, rounds and tables.
    """
    caller, after = ask.call.caller, last_event_id or query.after
    wanted = FeedFilter(_topics(query.topics, reads_all=caller.role in OVERSEERS), query.player)
    watch: LogWatch = ask.app.state.log_watch
    reader = FeedReader(ask.pit, watch, caller, wanted)
    with ExitStack() as place:
        watch.streams.enter(caller.id or "")
        place.callback(watch.streams.leave, caller.id or "")
        mark = FeedCursor(*map(int, after.split("-"))) if after else None
        first = await asyncio.to_thread(reader.begin, mark)
        return EventStream(reader.events(first), on_end=place.pop_all().close)


@route("GET", "/v1/feed/position", who=STAFF, returns=FeedPosition, streams=True)
async def follow_position(ask: Ask, _: Annotated[StrictQuery, Query()]) -> Response:
    """Server-sent events with the log's last position: at once, and again when it has moved.

    At most two come in a second, so a page that reloads on each costs the same at any rate of play.
    """
    caller, watch = ask.call.caller, ask.app.state.log_watch
    first = await asyncio.to_thread(ask.pit.casino.head)
    watch.position_streams.enter(caller.id)
    return EventStream(
        positions(ask.pit, watch, caller, first),
        on_end=lambda: watch.position_streams.leave(caller.id),
    )


def _topics(asked: str | None, *, reads_all: bool) -> tuple[str, ...]:
    if asked is None:
        return ("",) if reads_all else _OPEN_TO_SUPPORT
    prefixes = tuple(asked.split(","))
    for prefix in prefixes:
        matching = [topic for topic in EVENTS if topic.startswith(prefix)]
        if not (prefix and matching):
            raise BadInput("topics", f"no event's type begins with {quoted(prefix)}")
        if not (reads_all or all(topic.startswith(_OPEN_TO_SUPPORT) for topic in matching)):
            raise Forbidden(f"the topic {quoted(prefix)} is not open to the role support")
    return prefixes
