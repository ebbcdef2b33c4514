"""A fast reconciliation for dashboards: only the checks that need not read each round."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from sqlalchemy import func, select

from domain.house.calendar import ONE_DAY
from projections.models.hours import ALL_GAMES
from projections.models.ledger import is_real
from projections.reports import reconciliation as full
from projections.reports.books import Books
from projections.reports.reconciliation import Comparison
from projections.storage.schema import game_days, play_hours, players


class QuickReconciliation(NamedTuple):
    compared: int
    variances: list[Comparison]


def reconcile_quickly(books: Books) -> QuickReconciliation:
    """Checks the last two days' movements, and the balances held now."""
    recent = replace(books, first=max(books.first, books.last - ONE_DAY))
    checks = (*DAILY_CHECKS, _held)
    comparisons = list(chain.from_iterable(check(recent) for check in checks))
    return QuickReconciliation(
        len(comparisons), [each for each in comparisons if each.found != each.expected]
    )


def _hours(books: Books) -> Iterator[Comparison]:
    game, hour = game_days.c, play_hours.c
    for name in ("rounds", "staked", "paid"):
        yield from full.compare(
            f"{name}, hour by hour",
            full.by_day(books, (game.day, game.currency), game[name]),
            full.by_day(books, (hour.day, hour.currency), hour[name], hour.game == ALL_GAMES),
        )


# Each compares sums that belong to one day.
DAILY_CHECKS = (full.revenue_and_flows, full.closed_days, _hours)


def _held(books: Books) -> Iterator[Comparison]:
    c, totals = players.c, Counter[tuple[str, str]]()
    held = {"balances": c.balance, "in-play": c.round_net}
    held |= {"pending": c.pending_withdrawals, "debts": c.debt, "owed": c.owed}
    query = select(c.currency, *map(func.sum, held.values())).where(is_real(c))
    for code, *amounts in books.connection.execute(query.group_by(c.currency)):
        for book, amount in zip(held, amounts, strict=True):
            totals[code, book] = int(amount)
    yield from full.against_the_ledger(books, totals)
