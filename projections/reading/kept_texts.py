"""Puts the text that lies beside the log into what staff read. No projection holds it."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Select, func, select

from domain.command import CommandRecorded
from domain.protection.kept_texts import ADDRESS, TextKept
from infra.stores.casino import Casino
from projections.reading.queries import Queries
from projections.storage.rows import Row
from projections.storage.schema import significant_events

ERASED, NOT_AVAILABLE = "(erased)", "(not available)"

# More than a command has that opens a session.
_EVENTS_LOOKED_AHEAD = 12


def last_erasures(events: Sequence[Row]) -> Select[*tuple[Any, ...]]:
    """The query for where each of these significant events' players was last erased."""
    c, players = significant_events.c, {row["player"] for row in events if row["text"]} - {None}
    found = select(c.player, func.max(c.position).label("position"))
    return found.where(c.kind == "erasure", c.player.in_(players)).group_by(c.player)


def fill_in_reasons(casino: Casino, events: Sequence[Row], erasures: Iterable[Row]) -> None:
    """Gives each significant event the text that it names, or says why there is none."""
    texts = casino.read_texts([row["text"] for row in events if row["text"]])
    erased_at = {row["player"]: row["position"] for row in erasures}
    for row in events:
        if row["text"]:
            is_erased = erased_at.get(row["player"], 0) > row["position"]
            text = texts.get(row["text"], ERASED if is_erased else NOT_AVAILABLE)
            row["reason"] = f"from {text}" if row["kind"] == "sign-in" else text


async def add_reasons(queries: Queries, events: Sequence[Row]) -> None:
    if any(row["text"] for row in events):
        erasures = await queries.fetch(last_erasures(events))
        await queries.read_log(lambda casino: fill_in_reasons(casino, events, erasures))


async def session_addresses(queries: Queries, positions: Sequence[int]) -> dict[int, str]:
    """The addresses that are still kept, by the position of a session's command or first event."""

    def read(casino: Casino) -> dict[int, str]:
        digests = {at: digest for at in positions if (digest := _address_after(casino, at))}
        texts = casino.read_texts(list(digests.values()))
        return {at: texts[digest] for at, digest in digests.items() if digest in texts}

    return await queries.read_log(read) if positions else {}


def _address_after(casino: Casino, position: int) -> str | None:
    for _, recorded in casino.read_log(position, _EVENTS_LOOKED_AHEAD):
        if isinstance(event := recorded.event, CommandRecorded):
            break
        if isinstance(event, TextKept) and event.purpose == ADDRESS:
            return event.digest
    return None
