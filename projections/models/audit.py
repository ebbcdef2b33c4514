"""The audit trail: who did what, when, under which request, with the balance before and after."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from domain.desk.refusal import RefusalsCounted
from domain.games.events import ChoiceMade
from domain.house.house import KeyCreated, KeyRevoked
from domain.rounds.round import SeatTaken
from projections.storage import schema
from projections.storage.rows import Row, load
from projections.storage.transactions import Transaction

_SUBJECTS = ("round", "payment", "session", "sign_in", "table", "case", "approval", "incident")


def players_of(transaction: Transaction) -> list[str]:
    """The player who asked or was acted for, then any others whose accounts changed.

    They include one whose bet was refused at the deal, which another player may have asked for.
    """
    command = transaction.command
    first = command.actor if command.role == "player" else command.on_behalf_of
    players = [first] if first else []
    for _, recorded in transaction.by_kind.get("account", ()):
        if recorded.stream not in players:
            players.append(recorded.stream)
    for _, recorded in transaction.by_kind.get("refusal", ()):
        if isinstance(event := recorded.event, RefusalsCounted) and event.player not in players:
            players.append(event.player)
    return players


def absent_players(
    connection: Connection, transactions: Sequence[Transaction]
) -> dict[int, list[str]]:
    """By a command's position, the players for whom the house chose in it."""
    seats: dict[tuple[str, int], str] = {}
    chosen_for = []
    for transaction in transactions:
        for _, recorded in transaction.by_kind.get("round", ()):
            if isinstance(event := recorded.event, SeatTaken):
                seats[recorded.stream, event.seat] = event.player
            elif type(event) is ChoiceMade and event.by == "house":
                chosen_for.append((transaction.position, (recorded.stream, event.seat)))
    earlier = {seat[0] for _, seat in chosen_for if seat not in seats}
    for row in load(connection, schema.rounds, earlier, columns=("id", "seat", "player")):
        seats[row["id"], row["seat"]] = row["player"]
    absent = defaultdict(list)
    for position, seat in chosen_for:
        absent[position].append(seats[seat])
    return absent


def audit_rows(
    transaction: Transaction, balances: Sequence[tuple[str | None, int | None, int | None]]
) -> list[Row]:
    command = transaction.command
    if command.name == "session.use":
        return []
    # Position is the primary key, so each further player's row borrows one of the events'.
    further = transaction.entries[: len(balances)]
    positions = [transaction.position, *(entry.position for entry in further)]
    is_a_players = command.role == "player"
    # Any request of a player's may also mark their session as used.
    incidental = set() if command.name.startswith("session.") else {"session"}
    no_effect = transaction.by_kind.keys() <= incidental
    return [
        {
            "position": position,
            "command_position": transaction.position,
            "at_ms": transaction.at_ms,
            "command": command.name,
            "role": command.role,
            "staff_key": None if is_a_players else command.actor,
            "other_player": command.actor if is_a_players and player != command.actor else None,
            "no_effect": no_effect,
            "session": command.session if player == command.actor else None,
            "request_id": command.request_id,
            "subject": _subject(transaction),
            "player": player,
            "balance_before": before,
            "balance_after": after,
        }
        for position, (player, before, after) in zip(
            positions, balances or [(None, None, None)], strict=False
        )
    ]


def _subject(transaction: Transaction) -> str | None:
    """The id of the round, payment, session, case or other thing that the command was about."""
    about = transaction.command.name.partition(".")[0]
    if about in _SUBJECTS and about in transaction.by_kind:
        return transaction.by_kind[about][0].recorded.stream
    for _, recorded in transaction.by_kind.get("house", ()):
        if isinstance(recorded.event, KeyCreated | KeyRevoked):
            return recorded.event.key_id
    return None
