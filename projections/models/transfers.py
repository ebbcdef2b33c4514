"""Transfers to and from operators' wallets, for lists, reports and the work of delivering them."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.accounts.transfers import (
    CreditOwed,
    DebitConfirmed,
    DebitIntended,
    DebitStaked,
    RollbackDecided,
    TransferDelivered,
    TransferEvent,
    TransferRefused,
    TransferReleased,
    TransferSettled,
    rollback_id,
)
from projections.models.ledger import is_real
from projections.storage import schema
from projections.storage.rows import Row, Rows, load
from projections.storage.transactions import Transaction

_CHANGING = ("state", "is_open", "owed", "code", "round", "restores", "changed_at_ms")


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    entries = [
        (transaction, position, recorded.stream, recorded.event)
        for transaction in transactions
        for position, recorded in transaction.by_kind.get("account", ())
        if isinstance(recorded.event, TransferEvent)
    ]
    if not entries:
        return
    new = {e.transfer for *_, e in entries if isinstance(e, DebitIntended | CreditOwed)}
    table = schema.wallet_transfers
    rows = Rows(connection, table, {event.transfer for *_, event in entries} - new)
    columns = ("id", "wallet", "currency", "mode", "test")
    found = load(connection, schema.players, (entry[2] for entry in entries), columns=columns)
    players = {player["id"]: player for player in found}
    finishes = []
    for transaction, position, player, event in entries:
        made = {"position": position, "day": transaction.day, "made_at_ms": transaction.at_ms}
        if isinstance(event, DebitIntended | CreditOwed):
            rows.add(**made, **_opened(players[player], event))
        row = rows[event.transfer]
        row["changed_at_ms"] = transaction.at_ms
        if isinstance(event, RollbackDecided):
            undoing = {"id": rollback_id(row["id"]), "kind": "rollback", "original": row["id"]}
            waiting = {"state": "pending", "owed": event.amount, "deadline_ms": None}
            rows.add(**row | made | undoing | waiting | {"code": None, "cause": event.cause})
        row.update(_changes(row, event))
        if row["kind"] == "finish" and not row["is_open"]:
            finishes.append(row["id"])
    # A finish moves no money, so it is kept only while it is still to be sent.
    rows.remove(finishes)
    rows.save(*_CHANGING)


def _opened(player: Row, event: DebitIntended | CreditOwed) -> Row:
    is_debit = isinstance(event, DebitIntended)
    return {
        "id": event.transfer,
        "player": player["id"],
        "wallet": player["wallet"],
        "currency": player["currency"],
        "real": is_real(player),
        "kind": "debit" if is_debit else "credit" if event.amount else "finish",
        "purpose": event.purpose,
        "amount": event.amount,
        "owed": 0 if is_debit else event.amount,
        "round": event.round,
        "wallet_round": event.wallet_round.id,
        "game": event.wallet_round.game,
        "restores": event.wallet_round.restores,
        "deadline_ms": getattr(event, "deadline_ms", None),
        "state": "pending",
        "is_open": True,
        **dict.fromkeys(("original", "cause", "code", "changed_at_ms")),
    }


def _changes(row: Row, event: TransferEvent) -> Row:
    ended = {"is_open": False, "owed": 0}
    match event:
        case DebitConfirmed():
            return {"state": "secured"} if event.kept else ended | {"state": "confirmed"}
        case DebitStaked():
            return ended | {"state": "confirmed", "round": event.round}
        case RollbackDecided():
            return ended | {"state": "rolled-back"}
        case TransferDelivered():
            return ended | {"state": "delivered", "code": None}
        case TransferSettled():
            return ended | {"state": "settled-by-hand"}
        case TransferRefused():
            stays_open = row["kind"] in ("credit", "rollback")
            return {"state": "refused", "code": event.code, "is_open": stays_open}
        case TransferReleased():
            return {"state": "pending", "restores": event.restores}
    return {}
