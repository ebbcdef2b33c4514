"""A failed check, and its description in words."""

from msgspec import Struct


class Failure(Struct, frozen=True):
    """`index` is the entry's place in the log, counted from 0."""

    reason: str
    index: int | None = None
    stream: str | None = None
    version: int | None = None
    topic: str | None = None
    round: str | None = None


def described(failure: Failure) -> str:
    """The entry, the event, the round and the reason, as far as each is known."""
    places = [] if failure.index is None else [f"entry {failure.index}"]
    if failure.stream is not None:
        topic = f" ({failure.topic[:64]})" if failure.topic else ""
        event = "" if failure.version is None else f"event {failure.version} of "
        kind = "round" if failure.stream == failure.round else "stream"
        places.append(f"{event}{kind} {failure.stream[:64]}{topic}")
    if failure.round not in (None, failure.stream):
        places.append(f"round {(failure.round or '')[:64]}")
    return f"{', '.join(places)}: {failure.reason}" if places else failure.reason
