"""What was out of the ordinary: significant events, and rounds that did not run their course."""

from collections.abc import Iterator
from itertools import islice

from sqlalchemy import and_, or_, select

from domain.accounts.account import Paid, Staked
from projections.reading.kept_texts import fill_in_reasons, last_erasures
from projections.reports.books import (
    CURRENCY,
    DAY,
    EXTERNAL_ID,
    GAME,
    PLAYER,
    TIME,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.report import Column
from projections.storage.rows import Row
from projections.storage.schema import player_days, players, rounds, significant_events

_ROWS_AT_A_TIME = 1000


def _significant(books: Books) -> Iterator[Row]:
    c = significant_events.c
    query = select(significant_events, c.at_ms.label("time"), players.c.external_id)
    query = query.outerjoin(players, players.c.id == c.player).where(books.during(c.day))
    query = query.where(books.of_wallet(players))
    if books.player:
        query = query.where(c.player == books.player["id"])
    rows = books.rows(query.order_by(c.position))
    while page := list(islice(rows, _ROWS_AT_A_TIME)):
        if any(row["text"] for row in page):
            fill_in_reasons(books.casino, page, books.rows(last_erasures(page)))
        yield from page


SIGNIFICANT_EVENTS = ReportDefinition(
    "Significant events",
    [
        *(DAY, TIME, Column("kind", "Kind"), Column("who", "Who"), PLAYER),
        *(Column("subject", "Subject"), CURRENCY, *money(amount="Amount")),
        *(Column("reason", "Why"), Column("before", "Before"), Column("after", "After")),
        Column("position", "Log position", "count"),
        EXTERNAL_ID,
    ],
    lambda books: ReportContent(_significant(books)),
)


def _interrupted(books: Books) -> Iterator[Row]:
    c = rounds.c
    left_open = and_(
        c.opened_day <= books.last, or_(c.ended_day.is_(None), c.ended_day > books.last)
    )
    cut_short = and_(books.during(c.ended_day), or_(c.finished_by_house, ~c.settled))
    whose = c.player == books.player["id"] if books.player else c.real
    query = select(rounds, players.c.external_id).join(players, players.c.id == c.player)
    query = query.where(whose, books.of_wallet(rounds), or_(left_open, cut_short)).order_by(
        c.position
    )
    for row in books.rows(query):
        row |= {"round": row["id"], "opened_at": row["opened_at_ms"]}
        if row["ended_day"] is None or row["ended_day"] > books.last:
            yield row | {"outcome": "open", "ended_at": None} | _as_it_stood(books, row)
        elif row["settled"]:
            yield row | {"outcome": "finished by the house", "ended_at": row["played_at_ms"]}
        else:
            yield row | {"outcome": "voided", "ended_at": row["voided_at_ms"]}


def _as_it_stood(books: Books, round_: Row) -> Row:
    """Returns what the round had staked and paid when the period ended, ignoring later play."""
    c, staked, paid = player_days.c, 0, 0
    days = select(c.first_version, c.last_version).where(
        c.player == round_["player"], c.day.between(round_["opened_day"], books.last)
    )
    for first, last in books.connection.execute(days).all():
        for recorded in books.casino.read_stream(round_["player"], first, last):
            if isinstance(event := recorded.event, Staked) and event.round == round_["id"]:
                staked += event.amount
            elif isinstance(event, Paid) and event.round == round_["id"]:
                paid += event.amount
    return {"staked": staked, "paid": paid}


INTERRUPTED_ROUNDS = ReportDefinition(
    "Interrupted rounds",
    [
        *(Column("round", "Round"), GAME, PLAYER, Column("opened_at", "Opened", "time")),
        *(Column("outcome", "Outcome"), Column("ended_at", "Ended", "time"), CURRENCY),
        *money(staked="Staked", paid="Paid"),
        EXTERNAL_ID,
    ],
    lambda books: ReportContent(
        _interrupted(books) if books.first <= books.last else (),
        ["Rounds still open when the period ended, and those that the house finished or voided."],
    ),
)
