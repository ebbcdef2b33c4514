"""A period's figures in one currency: in all, by game, and hour by hour or day by day."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

from sqlalchemy import func, select

from domain.house.calendar import Calendar
from projections.models.booking import HOUR_MS
from projections.models.hours import ALL_GAMES, OWED_TO_PLAYERS, Hour, read_arrivals
from projections.reports.books import Books
from projections.storage.rows import Row
from projections.storage.schema import ledger_days, play_hours

Step = Literal["hour", "day"]


class Span(NamedTuple):
    """Gaming days, both included."""

    first: date
    last: date

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    def earlier_by(self, days: int) -> "Span":
        return Span(self.first - timedelta(days), self.last - timedelta(days))

    def days(self) -> list[date]:
        return [self.first + timedelta(number) for number in range(self.length)]


@dataclass(frozen=True)
class Play:
    rounds: int
    staked: int
    paid: int
    corrections: int
    players: int


class Held(NamedTuple):
    liability: int
    in_play: int


class Point(NamedTuple):
    day: date
    hour: int | None
    starts_at_ms: int
    play: Play
    held: Held


class Figures:
    """One currency's figures over a span. `game` filters the play, but not the balances held."""

    def __init__(self, books: Books, currency: str, span: Span, game: str = ALL_GAMES) -> None:
        self.span, self._game, self._calendar = span, game, books.house.calendar
        self._opening = _held_before(books, currency, span.first)
        c = play_hours.c
        self._rows: defaultdict[str, list[Row]] = defaultdict(list)
        for row in books.rows(
            select(play_hours).where(
                c.day.between(*span), c.currency == currency, books.of_wallet(play_hours)
            )
        ):
            self._rows[row["game"]].append(row)

    def totals(self, through: Hour) -> tuple[Play, Held]:
        play, money = (
            [row for row in self._rows[game] if (row["day"], row["hour"]) <= through]
            for game in (self._game, ALL_GAMES)
        )
        return _play(play, self.span.first), _held(self._opening, money)

    def by_game(self) -> dict[str, Play]:
        return {
            game: _play(rows, self.span.first)
            for game, rows in sorted(self._rows.items())
            if rows and game != ALL_GAMES and self._game in (game, ALL_GAMES)
        }

    def series(self, step: Step, now: Hour) -> Iterator[Point]:
        """Yields a point for every hour or day that has begun, even one with no play."""
        play, money = (self._in_steps(game, step) for game in (self._game, ALL_GAMES))
        held = self._opening
        for day in self.span.days():
            starts_at_ms = self._calendar.starts_at_ms(day)
            for hour in range(_hours_in(self._calendar, day)) if step == "hour" else [None]:
                if (day, hour or 0) <= now:
                    held = _held(held, money[day, hour])
                    played = _play(play[day, hour], day if hour is None else None)
                    yield Point(day, hour, starts_at_ms + (hour or 0) * HOUR_MS, played, held)

    def _in_steps(self, game: str, step: Step) -> defaultdict[tuple[date, int | None], list[Row]]:
        steps = defaultdict(list)
        for row in self._rows[game]:
            steps[row["day"], row["hour"] if step == "hour" else None].append(row)
        return steps


def _hours_in(calendar: Calendar, day: date) -> int:
    """Returns the day's length in hours, which summer time or a new cut-off hour can change."""
    return max(1, -((calendar.starts_at_ms(day) - calendar.ends_at_ms(day)) // HOUR_MS))


def _play(rows: list[Row], since: date | None) -> Play:
    """Sums one hour's rows or, with `since`, all the rows from the start of that day."""
    players = sum(row["players"] if since is None else _new_since(since, row) for row in rows)
    rounds, staked, paid, corrections = (
        sum(row[name] for row in rows) for name in ("rounds", "staked", "paid", "corrections")
    )
    return Play(rounds, staked, paid, corrections, players)


def _new_since(since: date, row: Row) -> int:
    days_in = (row["day"] - since).days
    return sum(count for away, count in read_arrivals(row["arrivals"]).items() if away > days_in)


def _held(before: Held, rows: list[Row]) -> Held:
    return Held(
        before.liability + sum(row["liability_change"] for row in rows),
        before.in_play + sum(row["in_play_change"] for row in rows),
    )


def _held_before(books: Books, currency: str, day: date) -> Held:
    c = ledger_days.c
    query = select(c.book, func.sum(c.credit - c.debit)).where(
        c.day < day, c.currency == currency, books.of_wallet(ledger_days)
    )
    net = {book: int(amount) for book, amount in books.connection.execute(query.group_by(c.book))}
    return Held(sum(net.get(book, 0) for book in OWED_TO_PLAYERS), net.get("in-play", 0))
