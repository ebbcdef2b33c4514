"""Closed days beside the books as they stand: their play net of voids, and what does not agree."""

from collections import Counter
from datetime import date
from typing import NamedTuple

from projections.figures.quick_reconciliation import DAILY_CHECKS
from projections.reports.books import Books
from projections.reports.reconciliation import each_by_day
from projections.storage.schema import game_days


class DayChecks(NamedTuple):
    """`net` has rounds, staked and paid by day and currency, as the revenue report sums them."""

    net: dict[str, Counter[tuple[date, str]]]
    variances: Counter[date | None]


def check_days(books: Books) -> DayChecks:
    c = game_days.c
    net = each_by_day(books, (c.day, c.currency), {n: c[n] for n in ("rounds", "staked", "paid")})
    compared = (each for check in DAILY_CHECKS for each in check(books))
    return DayChecks(net, Counter(each.day for each in compared if each.found != each.expected))
