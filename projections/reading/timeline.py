"""What a page of one player's audit trail was about, from the other projections."""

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
    # The round itself tells of the choices that moved no money.
    worth_telling = or_(c.command != "round.act", c.balance_before != c.balance_after)
    found = [c.player == player, worth_telling]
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
        # Asking by player as well would tempt the planner to read all of their history.
        found = await queries.fetch(select(table).where(table.c.id.in_(subjects)))
        return {row["id"]: row for row in found if row["player"] == player}

    played, paid = await by_id(rounds), await by_id(payments)
    noted = await _significant(queries, player, commands)
    return [
        TimelineEntry(c, played.get(c["subject"]), paid.get(c["subject"]), noted.get(c["position"]))
        for c in commands
    ]


async def _significant(queries: Queries, player: str, commands: Sequence[Row]) -> dict[int, Row]:
    """By the position of the command that caused each, which is the player's last before it."""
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
