"""The ledger day by day: opening balances, movements and closing balances."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, func, select

from domain.accounts.ledger import FLOWS
from domain.house.calendar import ONE_DAY
from domain.house.days import DayTotals
from projections.reading.wallet_filter import in_wallet
from projections.storage.schema import game_days, ledger_days


@dataclass(frozen=True)
class DayBooks:
    """Credits less debits: by book, and for `moved` by book and kind of posting."""

    day: date
    currency: str
    opening: Counter[str]
    moved: Counter[tuple[str, str]]
    closing: Counter[str]

    def flow(self, name: str) -> int:
        book, sign, kinds = FLOWS[name]
        return sign * sum(self.moved[book, kind] for kind in kinds)


def daily_books(
    connection: Connection, first: date, last: date, wallet: str | None = None
) -> Iterator[DayBooks]:
    """Yields a row for each day and each currency used by then, even if nothing moved."""
    c, whose = ledger_days.c, in_wallet(ledger_days, wallet)
    net = func.sum(c.credit - c.debit)
    held: defaultdict[str, Counter[str]] = defaultdict(Counter)
    earlier = (
        select(c.currency, c.book, net).where(c.day < first, whose).group_by(c.currency, c.book)
    )
    for currency, book, amount in connection.execute(earlier):
        held[currency][book] = int(amount)

    day = first
    while day <= last:
        moved: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        keys = (c.currency, c.book, c.kind)
        for currency, book, kind, amount in connection.execute(
            select(*keys, net).where(c.day == day, whose).group_by(*keys)
        ):
            moved[currency][book, kind] = int(amount)
        for currency in sorted(held.keys() | moved.keys()):
            opening = held[currency].copy()
            for (book, _), change in moved[currency].items():
                held[currency][book] += change
            yield DayBooks(day, currency, opening, moved[currency], held[currency].copy())
        day += ONE_DAY


def daily_totals(connection: Connection, first: date, last: date) -> dict[date, list[DayTotals]]:
    totals: defaultdict[date, list[DayTotals]] = defaultdict(list)
    c = game_days.c
    for books in daily_books(connection, first, last):
        played = connection.execute(
            select(func.sum(c.rounds), func.sum(c.staked), func.sum(c.paid)).where(
                c.day == books.day, c.currency == books.currency, c.corrects_day.is_(None)
            )
        ).one()
        rounds, staked, paid = (int(amount or 0) for amount in played)
        totals[books.day].append(
            DayTotals(
                books.currency,
                rounds,
                staked,
                paid,
                corrections=books.flow("corrections"),
                deposits=books.flow("deposits"),
                withdrawals=books.flow("withdrawals"),
                balances=books.closing["balances"],
                in_play=books.closing["in-play"],
                pending_withdrawals=books.closing["pending"],
                debts=-books.closing["debts"],
            )
        )
    return totals
