"""Payments, for listing."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.accounts.payment import (
    PaymentConfirmed,
    PaymentPartlyReversed,
    PaymentReinstated,
    PaymentRequested,
    PaymentReversed,
)
from projections.storage import schema
from projections.storage.rows import Rows
from projections.storage.transactions import Transaction


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    entries = [
        (transaction.day, position, recorded)
        for transaction in transactions
        for position, recorded in transaction.by_kind.get("payment", ())
    ]
    payments = Rows(connection, schema.payments, (recorded.stream for *_, recorded in entries))
    for day, position, recorded in entries:
        if isinstance(event := recorded.event, PaymentRequested):
            payments.add(
                position=position,
                id=recorded.stream,
                player=event.player,
                direction=event.direction,
                amount=event.amount,
                currency=event.currency,
                reference=event.reference,
                method=event.method,
                status="pending",
                reversed=0,
                requested_at_ms=recorded.at_ms,
                ended_at_ms=None,
                ended_day=None,
            )
        elif isinstance(event, PaymentReversed | PaymentPartlyReversed | PaymentReinstated):
            row = payments[recorded.stream]
            amount = row["amount"] if isinstance(event, PaymentReversed) else event.amount
            row["reversed"] += -amount if isinstance(event, PaymentReinstated) else amount
            row["status"] = "reversed" if row["reversed"] == row["amount"] else "confirmed"
        else:
            status = "confirmed" if isinstance(event, PaymentConfirmed) else "cancelled"
            payments[recorded.stream].update(
                status=status, ended_at_ms=recorded.at_ms, ended_day=day
            )
    payments.save("status", "reversed", "ended_at_ms", "ended_day")
