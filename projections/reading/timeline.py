"""Joins a page of one player's audit trail to its rounds, payments and significant events."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Table, func, or_, select

from projections.reading.queries import Condition, Queries
from projections.storage.rows import Row
from projections.storage.schema import audit, payments, rounds, significant_events

Topic = Literal["rounds", "payments", "adjustments", "protection", "sessions"]

# By how a command's name begins.
_COMMANDS: dict[Topic, tuple[str, ...]] = {
    "rounds": ("round.", "table."),
    "payments": ("payment.",),
    "adjustments": ("account.", "round.void", "payment.reverse"),
    "protection": ("limit.", "exclusion.", "reality_check.", "switch."),
    "sessions": ("session.", "player.", "guest."),
}


class TimelineEntry(NamedTuple):
    command: Row
    round: Row | None
    payment: Row | None
    significant: Row | None


def conditions(player: str, topic: Topic | None) -> list[Condition]:
    c = audit.c
    # Leave out choices that moved no money, since the round's own history shows them.
    is_shown = or_(c.command != "round.act", c.balance_before != c.balance_after)
    found = [c.player == player, is_shown]
    if topic:
        found.append(or_(*(c.command.startswith(s, autoescape=True) for s in _COMMANDS[topic])))
    return found


async def timeline_entries(
    queries: Queries, player: str, commands: Sequence[Row]
) -> list[TimelineEntry]:
    if not commands:
        return []
    subjects = {command["subject"] for command in commands} - {None}

    async def by_id(table: Table) -> dict[str, Row]:
        # The player is filtered in Python, or the planner might scan their whole history.
        found = await queries.fetch(select(table).where(table.c.id.in_(subjects)))
        return {row["id"]: row for row in found if row["player"] == player}

    played, paid = await by_id(rounds), await by_id(payments)
    noted = await _significant(queries, player, commands)
    return [
        TimelineEntry(c, played.get(c["subject"]), paid.get(c["subject"]), noted.get(c["position"]))
        for c in commands
    ]


async def _significant(queries: Queries, player: str, commands: Sequence[Row]) -> dict[int, Row]:
    """Returns significant events by the position of their command: the player's last before."""
    events, positions = significant_events.c, [command["position"] for command in commands]
    cause = (
        select(func.max(audit.c.position))
        .where(audit.c.player == player, audit.c.position <= events.position)
        .scalar_subquery()
    )
    # A switch is the house's event, so it names no player.
    switches = [c["position"] + 1 for c in commands if c["command"] == "switch.set"]
    query = select(significant_events, cause.label("cause")).where(
        events.position >= min(positions),
        or_(events.player == player, events.position.in_(switches)),
        cause.in_(positions),
    )
    return {row["cause"]: row for row in await queries.fetch(query)}
