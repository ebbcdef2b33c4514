"""The players who won and lost the most real money.

Ranking a month means adding up every player's days. But past days never change, so their best
players are remembered. With today's best, they show who can lead, and only those are added up.
"""

import threading
from collections import Counter, OrderedDict
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, union_all

from domain.house.calendar import ONE_DAY
from projections.reports.books import Books
from projections.storage.rows import Row
from projections.storage.schema import VERSION, booking, player_days, players, progress

# How many of the best are read on each side, for the past and for today.
BEST_READ = 300
# How many times the wanted number of players are then added up exactly.
CANDIDATES_EACH = 6
MOST_PERIODS_REMEMBERED = 32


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
        over = replace(books, last=min(books.last, found.day - ONE_DAY))
        parts = (
            self._remembered(found.build, over, currency),
            _ranked(replace(books, first=found.day), currency, BEST_READ),
        )
        sides = [_candidates(*side, most * CANDIDATES_EACH) for side in zip(*parts, strict=True)]
        among = player_days.c.player.in_({player for some, _ in sides for player in some})
        best = _ranked(books, currency, most, among)
        for shown, (_, others_at_most) in zip(best, sides, strict=True):
            if others_at_most and (len(shown) < most or abs(shown[-1]["net"]) <= others_at_most):
                return leaders(books, currency, most)
        return best

    def _remembered(self, build: str, books: Books, currency: str) -> Leaders:
        key = (build, books.first, books.last, books.wallet, currency)
        if (found := self._past.get(key)) is None:
            found = _ranked(books, currency, BEST_READ)
            with self._lock:
                self._past[key] = found
                if len(self._past) > MOST_PERIODS_REMEMBERED:
                    self._past.popitem(last=False)
        return found


def _candidates(past: list[Row], today: list[Row], count: int) -> tuple[list[str], int]:
    """Those who may have won, or lost, the most, and the most that anyone else can have."""
    # Whoever is not in a list did no better than its last, or than zero if it is not full.
    floors = [abs(rows[-1]["net"]) if len(rows) == BEST_READ else 0 for rows in (past, today)]
    above_floors = Counter[str]()
    for rows, floor in zip((past, today), floors, strict=True):
        above_floors.update({row["player"]: abs(row["net"]) - floor for row in rows})
    best = above_floors.most_common(count + 1)
    left_out = best[count][1] if len(best) > count else 0
    return [player for player, _ in best[:count]], sum(floors) + left_out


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
