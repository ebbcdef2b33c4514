"""Finds the events about text that lies beside the log, without decoding any others."""

from collections.abc import Iterator

from domain.aggregates import EVENTS
from domain.protection.kept_texts import TextKept, TextsErased
from infra.stores.casino import Casino
from infra.stores.codec import read_event

_TOPICS = {topic for topic, event in EVENTS.items() if issubclass(event, TextKept | TextsErased)}


def text_events(
    casino: Casino, after: int, until: int
) -> Iterator[tuple[str, int, TextKept | TextsErased]]:
    """Each one's stream, version and event, between two positions and in the log's order."""
    for rows in casino.pages(after, until):
        for position, stream, version, topic, state in rows:
            if topic in _TOPICS and position <= until:
                event = read_event(stream, version, topic, state).event
                if isinstance(event, TextKept | TextsErased):
                    yield stream, version, event
