"""The log's events as the feed sends them."""

from typing import Annotated

import msgspec
from pydantic import Field
from typing_extensions import TypedDict

from api.views.rounds import EventView, event_view
from infra.stores.casino import Entry

# These hashes are not secrets, but no reader of the feed needs them.
_WITHHELD = ("key_hash", "fingerprint")


class FeedEvent(EventView):
    position: Annotated[int, Field(description="The place in the log.")]
    stream: Annotated[str, Field(description="The id of the round, player, payment or table.")]


class FeedPosition(TypedDict):
    position: Annotated[int, Field(description="The place of the log's last event.")]


def feed_text(entry: Entry) -> bytes:
    view = event_view(entry.recorded, None)
    for name in _WITHHELD:
        view["data"].pop(name, None)
    return msgspec.json.encode(
        {"position": entry.position, "stream": entry.recorded.stream, **view}
    )
