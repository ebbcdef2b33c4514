"""Transfers to and from operators' wallets, and the check of each wallet's books against them."""

from collections import Counter
from collections.abc import Iterator

from sqlalchemy import func, select

from projections.reading.transfers import state_of
from projections.reports.books import (
    CURRENCY,
    DAY,
    EXTERNAL_ID,
    GAME,
    PLAYER,
    TIME,
    WALLET,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.report import Column
from projections.storage.rows import Row
from projections.storage.schema import players, wallet_transfers

_NOTES = (
    "A row for each debit, credit and rollback that was made in the period, with its state now."
    " Test accounts are included, since their wallet books them too.",
    "A debit is confirmed, secured for a stake that is not on the felt yet, refused or rolled back."
    " A credit or a rollback is owed until it is delivered or settled by hand. A rollback owes"
    " nothing if the wallet never confirmed its debit.",
)


def _rows(books: Books) -> Iterator[Row]:
    c, restores = wallet_transfers.c, len(books.house.restores)
    query = select(wallet_transfers, players.c.external_id).join(players, players.c.id == c.player)
    query = query.where(books.during(c.day), c.kind != "finish")
    if books.player:
        query = query.where(c.player == books.player["id"])
    for row in books.rows(query.order_by(c.position)):
        yield row | {
            "time": row["made_at_ms"],
            "transfer": row["id"],
            "state": state_of(row, restores),
            "reason": row["code"] or row["cause"],
            "account": "real" if row["real"] else "test",
        }


WALLET_TRANSFERS = ReportDefinition(
    "Wallet transfers",
    [
        *(DAY, TIME, WALLET, Column("transfer", "Transfer"), Column("kind", "Kind")),
        *(Column("state", "State"), CURRENCY, *money(amount="Amount", owed="Owed")),
        *(Column("purpose", "For"), Column("reason", "Reason"), PLAYER, EXTERNAL_ID, GAME),
        *(Column("round", "Round"), Column("wallet_round", "Wallet's round")),
        *(Column("original", "Rolls back"), Column("account", "Account")),
    ],
    lambda books: ReportContent(_rows(books), _NOTES),
    takes=("currency",),
)


def transferred(books: Books) -> Counter[tuple[str, str, str]]:
    """What each wallet's books must hold now, added up from its transfers and not its postings.

    The keys are the wallet, the currency and the book; the sums are credits less debits.
    """
    c = wallet_transfers.c
    keys = (c.wallet, c.currency, c.kind, c.state, c.cause)
    query = select(*keys, func.sum(c.amount), func.sum(c.owed)).group_by(*keys)
    held = Counter[tuple[str, str, str]]()
    for wallet, code, kind, state, cause, amount, owed in books.connection.execute(
        query.where(c.real, books.of_wallet(wallet_transfers))
    ):
        held[wallet, code, "owed"] += int(owed)
        if kind == "debit" and state in ("confirmed", "secured"):
            held[wallet, code, "wallets"] -= int(amount)
        elif kind == "credit":
            held[wallet, code, "wallets"] += int(amount) - int(owed)
        elif kind == "rollback" and cause in ("not-dealt", "not-staked"):
            # Its debit was confirmed, and stays in the book until the rollback is delivered.
            held[wallet, code, "wallets"] -= int(owed)
    return held
