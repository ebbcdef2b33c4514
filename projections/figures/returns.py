"""A game's cumulative return for each day of a period, with its band of expected returns."""

from collections import defaultdict
from itertools import groupby

from sqlalchemy import select

from projections.reports.books import Books
from projections.reports.games import Played, performance_row
from projections.storage.rows import Row
from projections.storage.schema import game_days


def running_returns(books: Books, game: str, currency: str) -> list[Row]:
    """For each version and day of play, the `game-performance` row of the period up to it."""
    c = game_days.c
    query = select(game_days).where(books.during(c.day), c.game == game, c.currency == currency)
    played: defaultdict[int, Played] = defaultdict(Played)
    found = []
    for (version, day), rows in groupby(
        books.rows(query.order_by(c.rules_version, c.day)),
        key=lambda row: (row["rules_version"], row["day"]),
    ):
        for row in rows:
            played[version].add(row)
        so_far = performance_row(books, game, version, currency, played[version])
        if "verdict" in so_far:
            found.append(so_far | {"day": day})
    return found
