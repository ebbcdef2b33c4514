"""One player's own part in a command. At a shared table, one command can move several seats."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from domain.accounts.account import Paid, Seated, Staked, Unseated
from domain.games.events import ChoiceMade
from domain.tables.table import BetCleared, BetOffered, DealPressed, SeatLeft
from projections.storage.transactions import Transaction

MoveKind = Literal[
    "seated",
    "left",
    "unseated",
    "bet-offered",
    "bet-cleared",
    "deal-pressed",
    "chose",
    "timed-out",
    "absent",
    "staked",
    "paid",
    "ended",
]


class Move(NamedTuple):
    kind: MoveKind
    action: str | None = None
    amount: int | None = None


def moves_in(transaction: Transaction, player: str, seat: int | None) -> list[Move]:
    """`seat` is the player's in the command's round, if they played in it."""
    own = list(_account_moves(transaction, player))
    seating = [move for move in own if move.kind in ("seated", "left", "unseated")]
    betting = _betting_moves(transaction) if transaction.command.actor == player else ()
    money = [move for move in own if move not in seating]
    return [*seating, *betting, *_choices(transaction, seat), *money]


def _account_moves(transaction: Transaction, player: str) -> Iterator[Move]:
    command = transaction.command
    for _, recorded in transaction.by_kind.get("account", ()):
        match recorded.event if recorded.stream == player else None:
            case Seated():
                yield Move("seated")
            case Unseated():
                is_own_wish = (command.name, command.actor) == ("table.leave", player)
                yield Move("left" if is_own_wish else "unseated")
            case Staked(amount=amount) if amount:
                yield Move("staked", amount=amount)
            case Paid(amount=amount, ending=ending):
                if amount:
                    yield Move("paid", amount=amount)
                if ending:
                    yield Move("ended")


def _betting_moves(transaction: Transaction) -> Iterator[Move]:
    """What the player who asked did at the table. No other seat's command makes these events."""
    for _, recorded in transaction.by_kind.get("table", ()):
        match recorded.event:
            case BetOffered(amount=amount):
                yield Move("bet-offered", amount=amount)
            case BetCleared(reason="cleared"):
                yield Move("bet-cleared")
            case DealPressed():
                yield Move("deal-pressed")


def _choices(transaction: Transaction, seat: int | None) -> Iterator[Move]:
    # A table waits only for a seated player, and for one turn at a time. So only a command's first
    # choice can be a time-out: the house makes any later ones for players who have left.
    is_abandoned, was_awaited = transaction.command.name == "round.time_out", True
    for _, recorded in transaction.entries:
        event = recorded.event
        if isinstance(event, ChoiceMade) and event.seat == seat:
            by_house: MoveKind = "timed-out" if was_awaited or is_abandoned else "absent"
            yield Move("chose" if event.by == "player" else by_house, event.action, event.amount)
        was_awaited &= not isinstance(event, ChoiceMade | SeatLeft)
