"""What the house owes its players, and the books that say so."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import get_args

from sqlalchemy import case, func, select

from domain.accounts.ledger import Book
from projections.models.hours import OWED_TO_PLAYERS
from projections.reading.daily_books import daily_books
from projections.reports.books import CURRENCY, DAY, Books, ReportContent, ReportDefinition, money
from projections.reports.report import Column
from projections.reports.summing import Summing
from projections.reports.unbooked import notes_on_test_accounts
from projections.storage.rows import Row
from projections.storage.schema import ledger_days

_FLOWS = (
    "deposits",
    "withdrawals",
    "staked",
    "paid",
    "voids",
    "adjustments",
    "reversals",
    "from_wallet",
    "to_wallet",
    "imported",
)


def _liability(books: Books) -> Iterator[Row]:
    for day in daily_books(books.connection, books.first, books.last, books.wallet):
        closing = day.closing
        yield {
            "day": day.day,
            "currency": day.currency,
            "opening": day.opening["balances"],
            "opening_pending": day.opening["pending"],
            **{name: day.flow(name) for name in _FLOWS},
            "closing": closing["balances"],
            "in_play": closing["in-play"],
            "pending_withdrawals": closing["pending"],
            "liability": sum(closing[book] for book in OWED_TO_PLAYERS),
            "owed": closing["owed"],
            "debts": -closing["debts"],
        }


LIABILITY = ReportDefinition(
    "Operator liability",
    [
        DAY,
        CURRENCY,
        *money(opening="Opening", opening_pending="Pending at opening"),
        *money(deposits="Deposits", withdrawals="Withdrawals"),
        *money(staked="Staked", paid="Paid", voids="Voids", adjustments="Adjustments"),
        *money(reversals="Reversals", closing="Closing", in_play="In play"),
        *money(pending_withdrawals="Pending withdrawals", liability="Liability", debts="Debts"),
        *money(from_wallet="From wallets", to_wallet="To wallets", owed="Owed to wallets"),
        *money(imported="Imported"),
    ],
    lambda books: ReportContent(
        _liability(books),
        [
            "Opening and closing are the sum of players' balances. Liability adds the money in open"
            " rounds, in pending withdrawals and owed to wallets; what players owe is not set"
            " against it.",
            "Money that an operator's own wallet keeps is not in the balances. Its stakes come from"
            " the wallet, and its wins go to the wallet and are owed until it has taken them.",
            "Withdrawals are those that were confirmed. A pending one has left the balance.",
            *notes_on_test_accounts(books, held=True),
        ],
    ),
    takes=("by", "currency", "totals"),
    summing=Summing(
        opening=["opening", "opening_pending"],
        closing=["closing", "in_play", "pending_withdrawals", "liability", "debts", "owed"],
    ),
)


def _trial_balance(books: Books) -> Iterator[Row]:
    c, order = ledger_days.c, get_args(Book)
    earlier, keys = c.day < books.first, (c.currency, c.book, c.game)
    query = select(
        *keys,
        func.sum(case((earlier, c.debit - c.credit), else_=0)).label("opening"),
        func.sum(case((earlier, 0), else_=c.debit)).label("debit"),
        func.sum(case((earlier, 0), else_=c.credit)).label("credit"),
    )
    found = list(
        books.rows(query.where(c.day <= books.last, books.of_wallet(ledger_days)).group_by(*keys))
    )
    found.sort(key=lambda row: (row["currency"], order.index(row["book"]), row["game"]))
    for currency, rows in groupby(found, key=lambda row: row["currency"]):
        total: Counter[str] = Counter()
        for row in rows:
            amounts = {name: int(row[name]) for name in ("opening", "debit", "credit")}
            amounts["closing"] = amounts["opening"] + amounts["debit"] - amounts["credit"]
            total.update(amounts)
            yield {
                "currency": currency,
                "account": f"{row['book']} {row['game']}".strip(),
                **amounts,
            }
        yield {"currency": currency, "account": "total", **total}


TRIAL_BALANCE = ReportDefinition(
    "Trial balance",
    [
        CURRENCY,
        Column("account", "Account"),
        *money(opening="Opening", debit="Debit", credit="Credit", closing="Closing"),
    ],
    lambda books: ReportContent(
        _trial_balance(books) if books.first <= books.last else (),
        ["A debit balance is above zero and a credit balance below, so each total is zero."],
    ),
    takes=("currency",),
)
