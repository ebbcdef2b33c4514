"""A leaf is what the Merkle tree hashes for one event: the stored bytes, and where they belong.

It is the JSON text `["stream",version,"topic",[at_ms,[schema,field,…]]]`, whose last item is the
stored bytes exactly as they are.
"""

import msgspec

from domain import schemas
from domain.events import BrokenStream, Recorded

_ENVELOPE = msgspec.json.Decoder(tuple[str, int, str, msgspec.Raw])

_text = msgspec.json.encode


def leaf_of(stream: str, version: int, topic: str, state: bytes) -> bytes:
    return b"[%b,%d,%b,%b]" % (_text(stream), version, _text(topic), state)


def open_leaf(leaf: bytes) -> tuple[str, int, str, msgspec.Raw]:
    """The stream, the version, the topic and the stored bytes."""
    try:
        return _ENVELOPE.decode(leaf)
    except schemas.UNREADABLE as error:
        raise BrokenStream(f"the entry is not an event: {error}") from None


def read_leaf(leaf: bytes) -> Recorded:
    stream, version, topic, state = open_leaf(leaf)
    at_ms, event = schemas.READER.read(topic, state)
    return Recorded(stream, version, at_ms, event)
