"""The log's entries as the checks see them, and helpers for wording their failures."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from domain.events import Event, Recorded
from projections.verifier.findings import Failure

MOST_FAILURES = 100
_LONGEST_REASON = 400
_LONGEST_NAME = 64


class Entry(Struct, frozen=True, gc=False):
    index: int
    leaf: bytes
    stream: str
    version: int
    at_ms: int
    event: Event

    def recorded(self) -> Recorded:
        return Recorded(self.stream, self.version, self.at_ms, self.event)

    def failure(self, reason: str, round_id: str | None = None) -> Failure:
        topic = self.event.topic
        if topic.startswith("round."):
            round_id = self.stream
        round_id = getattr(self.event, "round", round_id)
        return Failure(
            safe_to_print(reason),
            self.index,
            safe_to_print(self.stream, _LONGEST_NAME),
            self.version,
            topic,
            round_id and safe_to_print(round_id, _LONGEST_NAME),
        )


class Failures:
    """Counts all failures and keeps the earliest in the log, in whatever order they are found."""

    def __init__(self) -> None:
        self.count = 0
        self._failures: list[Failure] = []

    def add(self, failures: Iterable[Failure]) -> None:
        for failure in failures:
            self.count += 1
            self._failures.append(failure)
        if len(self._failures) > 2 * MOST_FAILURES:
            self._failures = self.earliest()

    def earliest(self) -> list[Failure]:
        return sorted(self._failures, key=lambda failure: failure.index or 0)[:MOST_FAILURES]


def safe_to_print(text: str, longest: int = _LONGEST_REASON) -> str:
    """Shortens text and masks control characters, so a forged log cannot abuse a terminal."""
    short = text if len(text) <= longest else text[:longest] + "…"
    return "".join(character if character.isprintable() else "?" for character in short)


def in_words(event: Event | None) -> str:
    if event is None:
        return "nothing"
    fields = (f"{name} {value}" for name, value in asdict(event).items() if value not in (None, ()))
    details = ", ".join(fields)
    return f"{event.topic} ({details})" if details else event.topic


def differences(stated: Struct, true: Struct) -> str:
    """Describes the fields that differ, as in `paid is 300 where 200 is due`."""
    due = asdict(true)
    return "; ".join(
        f"{name.replace('_', ' ')} is {value} where {due[name]} is due"
        for name, value in asdict(stated).items()
        if value != due[name]
    )


def mismatch(stated: Event | None, true: Event | None) -> str:
    if stated is not None and true is not None and type(stated) is type(true):
        return differences(stated, true)
    return f"the log has {in_words(stated)} where {in_words(true)} is due"
