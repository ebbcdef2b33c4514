"""The players who won and lost the most real money."""

from sqlalchemy import func, select

from projections.reports.books import Books
from projections.rows import Row
from projections.tables import player_days, players


def leaders(books: Books, currency: str, most: int, *, winning: bool) -> list[Row]:
    """A player's `net` is the opposite of the revenue from them, corrections included."""
    c = player_days.c
    net = -func.sum(c.ggr + c.corrections)
    ranked = (
        select(c.player, net.label("net"), func.sum(c.rounds).label("rounds"))
        .where(books.during(c.day), c.currency == currency, c.real)
        .group_by(c.player)
        .having(net > 0 if winning else net < 0)
        .order_by(func.abs(net).desc(), c.player)
        .limit(most)
        .subquery()
    )
    named = select(ranked, players.c.external_id).join(players, players.c.id == ranked.c.player)
    return list(books.rows(named.order_by(func.abs(ranked.c.net).desc(), ranked.c.player)))
