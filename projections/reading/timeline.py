"""Joins a page of one player's audit trail to its rounds, payments and significant events."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from sqlalchemy import Table, func, or_, select

from domain.tables.table import TableOpened
from infra.stores.casino import Casino
from projections.reading.kept_texts import add_reasons, session_addresses
from projections.reading.moves import Move, moves_in
from projections.reading.queries import Condition, Queries
from projections.storage.rows import Row
from projections.storage.schema import audit, payments, rounds, significant_events
from projections.storage.transactions import Transaction, read_transactions

Topic = Literal["rounds", "payments", "adjustments", "protection", "sessions"]

# By how a command's name begins.
_COMMANDS: dict[Topic, tuple[str, ...]] = {
    "rounds": ("round.", "table."),
    "payments": ("payment.",),
    "adjustments": (
        "account.",
        "approval.",
        "round.void",
        "payment.reverse",
        "payment.reinstate",
        "wallet.retry",
        "wallet.settle",
    ),
    "protection": (
        "limit.",
        "exclusion.",
        "reality_check.",
        "refusal.",
        "switch.",
        "player.set_status",
        "player.link",
        "player.erase",
    ),
    "sessions": ("session.", "player.", "guest."),
}
_OPENING_A_SESSION = ("session.open", "guest.admit")
_WALLET_ROUTINE = ("wallet.intend", "wallet.deliver")


class TimelineEntry(NamedTuple):
    command: Row
    round: Row | None
    payment: Row | None
    significant: Row | None
    game: str | None = None
    moves: Sequence[Move] = ()
    address: str | None = None


def conditions(player: str, topic: Topic | None) -> list[Condition]:
    c = audit.c
    # The routine steps of a wallet's transfers are left out: the round's own entry tells of them.
    found = [c.player == player, ~c.no_effect, c.command.not_in(_WALLET_ROUTINE)]
    if topic:
        found.append(or_(*(c.command.startswith(s, autoescape=True) for s in _COMMANDS[topic])))
    return found


async def timeline_entries(
    queries: Queries, player: str, commands: Sequence[Row]
) -> list[TimelineEntry]:
    if not commands:
        return []
    plays = await queries.read_log(lambda casino: _plays(casino, commands))
    subjects = {command["subject"] for command in commands} - {None}
    subjects |= {play.round for play in plays.values() if play.round}

    async def by_id(table: Table) -> dict[str, Row]:
        # The player is filtered in Python, or the planner might scan their whole history.
        found = await queries.fetch(select(table).where(table.c.id.in_(subjects)))
        return {row["id"]: row for row in found if row["player"] == player}

    played, paid = await by_id(rounds), await by_id(payments)
    noted = await _significant(queries, player, commands)
    await add_reasons(queries, list(noted.values()))
    openings = [each["position"] for each in commands if each["command"] in _OPENING_A_SESSION]
    addresses = await session_addresses(queries, openings)

    def entry(command: Row) -> TimelineEntry:
        subject, play = command["subject"], plays.get(command["position"])
        round_ = played.get(play.round or subject if play else subject)
        game = round_["game"] if round_ else play.tables_game if play else None
        moves = (
            moves_in(play.transaction, player, round_["seat"] if round_ else None) if play else []
        )
        significant, address = noted.get(command["position"]), addresses.get(command["position"])
        return TimelineEntry(command, round_, paid.get(subject), significant, game, moves, address)

    return [entry(command) for command in commands]


class _Play(NamedTuple):
    transaction: Transaction
    round: str | None
    tables_game: str | None


def _plays(casino: Casino, commands: Sequence[Row]) -> dict[int, _Play]:
    """Reads the commands of rounds and tables from the log, by the position of their rows."""

    @cache
    def game_at(table: str) -> str | None:
        opening = next(casino.read_stream(table, 1, 1)).event
        return opening.game if isinstance(opening, TableOpened) else None

    plays = {}
    for command in commands:
        # Rows from an earlier release have no command position until they have been rebuilt.
        position = command["command_position"]
        is_of_play = command["command"].startswith(_COMMANDS["rounds"])
        if is_of_play and position and (found := read_transactions(casino, position - 1, 1)):
            transaction = found[0][0]
            round_, table = (_stream_of(transaction, kind) for kind in ("round", "table"))
            plays[command["position"]] = _Play(transaction, round_, table and game_at(table))
    return plays


def _stream_of(transaction: Transaction, kind: str) -> str | None:
    return next((recorded.stream for _, recorded in transaction.by_kind.get(kind, ())), None)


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
