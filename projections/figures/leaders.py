"""The players who won and lost the most real money."""

from typing import NamedTuple

from sqlalchemy import func, select, union_all

from projections.reports.books import Books
from projections.storage.rows import Row
from projections.storage.schema import player_days, players


class Leaders(NamedTuple):
    winners: list[Row]
    losers: list[Row]


def leaders(books: Books, currency: str, most: int) -> Leaders:
    """A player's `net` is the opposite of the revenue from them, corrections included."""
    c = player_days.c
    net = -func.sum(c.ggr + c.corrections)
    # Both databases evaluate a CTE once, so one scan serves both the winners and the losers.
    totals = (
        select(c.player, net.label("net"), func.sum(c.rounds).label("rounds"))
        .where(books.during(c.day), c.currency == currency, c.real)
        .group_by(c.player)
        .cte()
    )
    ends = (
        select(totals).where(side).order_by(furthest, totals.c.player).limit(most).subquery()
        for side, furthest in (
            (totals.c.net > 0, totals.c.net.desc()),
            (totals.c.net < 0, totals.c.net.asc()),
        )
    )
    ranked = union_all(*map(select, ends)).subquery()
    named = select(ranked, players.c.external_id).join(players, players.c.id == ranked.c.player)
    rows = list(books.rows(named.order_by(func.abs(ranked.c.net).desc(), ranked.c.player)))
    return Leaders([row for row in rows if row["net"] > 0], [row for row in rows if row["net"] < 0])
