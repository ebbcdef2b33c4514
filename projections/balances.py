"""Players' balances, and the audit trail of what changed them.

Balances are added up from amounts here, not copied from the account's events, so the money is
counted twice by different code.
"""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.account import (
    AccountOpened,
    Adjusted,
    CommitmentIssued,
    DebtSettled,
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    PaymentUndone,
    PlayMoneyGranted,
    RoundUndone,
    Seated,
    Staked,
    Unseated,
)
from domain.events import BrokenStream, Recorded
from infra.casino import Entry
from projections import tables
from projections.audit import audit_rows, players_of
from projections.rows import Row, Rows, insert
from projections.transactions import Transaction

_AMOUNTS = ("balance", "reserved", "in_play", "pending_deposits", "pending_withdrawals", "debt")


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    concerned = [players_of(transaction) for transaction in transactions]
    players = Rows(connection, tables.players, (player for some in concerned for player in some))
    trail: list[Row] = []
    for transaction, some in zip(transactions, concerned, strict=True):
        before = [players[player]["balance"] if players.all(player) else 0 for player in some]
        for entry in transaction.entries:
            if isinstance(entry.recorded.event, AccountOpened):
                _open(players, entry, entry.recorded.event)
            elif entry.recorded.stream in some:
                _apply(players[entry.recorded.stream], entry.recorded)
        after = [players[player]["balance"] for player in some]
        trail += audit_rows(transaction, list(zip(some, before, after, strict=True)))
    players.save(*_AMOUNTS, "commitment", "open_round", "table")
    insert(connection, tables.audit, trail)


def _open(players: Rows, entry: Entry, event: AccountOpened) -> None:
    players.add(
        position=entry.position,
        id=entry.recorded.stream,
        external_id=event.external_id,
        mode=event.mode,
        currency=event.currency,
        exponent=event.exponent,
        test=event.test,
        opened_at_ms=entry.recorded.at_ms,
        commitment="",
        open_round=None,
        table=None,
        **dict.fromkeys(_AMOUNTS, 0),
    )


def _apply(player: Row, recorded: Recorded) -> None:
    match event := recorded.event:
        case CommitmentIssued():
            player["commitment"] = event.seed.commitment
            return
        case Seated() | Unseated():
            player["table"] = event.table if isinstance(event, Seated) else None
            return
        case Staked():
            player["balance"] -= event.amount
            player["in_play"] += event.amount
            player["reserved"], player["open_round"] = event.reserved, event.round
        case Paid():
            player["balance"] += event.amount
            player["in_play"] -= event.staked
            if event.ending:
                player["reserved"], player["open_round"] = 0, None
        case RoundUndone():
            player["balance"] += event.staked - event.paid + event.debt
            player["debt"] += event.debt
            if event.was_open:
                player.update(reserved=0, in_play=0, open_round=None)
        case PaymentUndone():
            sign = -1 if event.direction == "deposit" else 1
            player["balance"] += sign * event.amount + event.debt
            player["debt"] += event.debt
        case DebtSettled():
            player["debt"] -= event.amount
            player["balance"] -= event.amount if event.how == "collect" else 0
        case PlayMoneyGranted() | Adjusted():
            player["balance"] += event.amount
        case PaymentBegun():
            player[f"pending_{event.direction}s"] += event.amount
            player["balance"] -= event.amount if event.direction == "withdrawal" else 0
        case PaymentCompleted():
            player[f"pending_{event.direction}s"] -= event.amount
            player["balance"] += event.amount if event.direction == "deposit" else 0
        case PaymentDropped():
            player[f"pending_{event.direction}s"] -= event.amount
            player["balance"] += event.amount if event.direction == "withdrawal" else 0
        case _:
            return
    if player["balance"] != event.balance:
        raise BrokenStream(
            f"event {recorded.version} of account {recorded.stream} states a balance of"
            f" {event.balance}, but the amounts add up to {player['balance']}"
        )
