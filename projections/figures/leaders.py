"""The players who won and lost the most real money.

Ranking a month means adding up every player's days. But past days never change, so their best
players are remembered, and only those and today's best are added up again.
"""

import threading
from collections import OrderedDict
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, union_all

from domain.house.calendar import ONE_DAY
from projections.reports.books import Books
from projections.storage.rows import Row
from projections.storage.schema import VERSION, booking, player_days, players, progress

# How many times the wanted number of players are kept as candidates, on each side.
CANDIDATES_EACH = 4
MOST_PERIODS_REMEMBERED = 64


class Leaders(NamedTuple):
    winners: list[Row]
    losers: list[Row]


def leaders(books: Books, currency: str, most: int) -> Leaders:
    """A player's `net` is the opposite of the revenue from them, corrections included."""
    return _ranked(books, currency, most)


class LeaderBoard:
    """Gives the same answers as `leaders`, sooner for a period that was asked for before."""

    def __init__(self) -> None:
        self._past: OrderedDict[object, Leaders] = OrderedDict()
        self._lock = threading.Lock()

    def leaders(self, books: Books, currency: str, most: int) -> Leaders:
        state = select(progress.c.build, booking.c.day).select_from(progress)
        found = books.connection.execute(state.join(booking, progress.c.version == VERSION)).first()
        if found is None or books.first >= found.day:
            return leaders(books, currency, most)
        many = most * CANDIDATES_EACH
        over = replace(books, last=min(books.last, found.day - ONE_DAY))
        parts = (
            self._remembered(found.build, over, currency, many),
            _ranked(replace(books, first=found.day), currency, many),
        )
        candidates = {row["player"] for part in parts for side in part for row in side}
        best = _ranked(books, currency, most, player_days.c.player.in_(candidates))
        for shown, *sides in zip(best, *parts, strict=True):
            # In each part, anyone else did at most as well as the last of a full list.
            others_at_most = sum(abs(side[-1]["net"]) for side in sides if len(side) == many)
            if others_at_most and (len(shown) < most or abs(shown[-1]["net"]) <= others_at_most):
                return leaders(books, currency, most)
        return best

    def _remembered(self, build: str, books: Books, currency: str, most: int) -> Leaders:
        key = (build, books.first, books.last, books.wallet, currency, most)
        if (found := self._past.get(key)) is None:
            found = _ranked(books, currency, most)
            with self._lock:
                self._past[key] = found
                if len(self._past) > MOST_PERIODS_REMEMBERED:
                    self._past.popitem(last=False)
        return found


def _ranked(books: Books, currency: str, most: int, *among: ColumnElement[bool]) -> Leaders:
    c = player_days.c
    net = -func.sum(c.ggr + c.corrections)
    # Both databases evaluate a CTE once, so one scan serves both the winners and the losers.
    totals = (
        select(c.player, net.label("net"), func.sum(c.rounds).label("rounds"))
        .where(books.during(c.day), c.currency == currency, c.real, *among)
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
