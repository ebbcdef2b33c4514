"""What a check has to say when it fails."""

from msgspec import Struct


class Failure(Struct, frozen=True):
    """`index` is the entry's place in the log, counted from 0."""

    reason: str
    index: int | None = None
    stream: str | None = None
    version: int | None = None
    topic: str | None = None
    round: str | None = None
