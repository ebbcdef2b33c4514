"""Every round with named columns, or a sample of them that anyone can draw again."""

from collections.abc import Iterator
from hashlib import sha256
from heapq import nsmallest
from itertools import groupby

from sqlalchemy import ColumnElement, select

from domain.refusals import BadInput
from domain.text import LONGEST_REFERENCE, check_text, counted
from projections.reports.books import (
    CURRENCY,
    DAY,
    EXTERNAL_ID,
    GAME,
    PLAYER,
    WALLET,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.report import Column
from projections.storage.rows import Row
from projections.storage.schema import players, rounds

_NOTE = (
    "Each seat has a row, on the day when its round ended, with its status at the period's end. A"
    " round that was voided after it had ended shows its first figures."
)


def _wanted(books: Books) -> list[ColumnElement[bool]]:
    c = rounds.c
    in_period = books.during(c.ended_day)
    # An earlier period leaves out open rounds, so that its list never changes.
    if books.last >= books.house.calendar.day_of(books.now_ms):
        in_period |= (c.status == "open") & books.during(c.opened_day)
    whose = c.player == books.player["id"] if books.player else c.real
    return [in_period, whose, books.of_currency(rounds)]


def _rows(books: Books, drawn: set[str] | None) -> Iterator[Row]:
    query = select(rounds, players.c.external_id).join(players, players.c.id == rounds.c.player)
    for row in books.rows(query.where(*_wanted(books)).order_by(rounds.c.position)):
        if drawn is None or row["id"] in drawn:
            if row["voided_day"] and row["voided_day"] > books.last:
                row |= {"status": "settled", "void_text": None}
            yield row | {
                "day": row["ended_day"] or row["opened_day"],
                "round": row["id"],
                "opened_at": row["opened_at_ms"],
                "ended_at": row["ended_day"] and row["played_at_ms"],
                "outcome": row["void_text"] or row["play_text"],
                "wallet": row["wallet"] or None,
            }


def _rounds(books: Books) -> ReportContent:
    size, seed = books.options.sample, books.options.seed
    if size is None and seed is None:
        return ReportContent(_rows(books, None), [_NOTE])
    if size is None or seed is None:
        raise BadInput("seed" if size else "sample", "is needed too: a sample is drawn from a seed")
    check_text("seed", seed, LONGEST_REFERENCE)
    seats = books.rows(select(rounds.c.id).where(*_wanted(books)).order_by(rounds.c.position))
    ids = (round_id for round_id, _ in groupby(seat["id"] for seat in seats))
    drawn = nsmallest(size, ids, key=lambda each: sha256(f"{seed} {each}".encode()).digest())
    method = (
        f"A sample of {counted(len(drawn), 'round')}: those with the lowest SHA-256 of the seed"
        f' "{seed}", a space and the round\'s id.'
    )
    return ReportContent(_rows(books, set(drawn)), [method, _NOTE])


ROUNDS = ReportDefinition(
    "Rounds",
    [
        *(DAY, Column("round", "Round"), Column("seat", "Seat", "count"), PLAYER, EXTERNAL_ID),
        *(GAME, Column("rules_version", "Rules version", "count"), CURRENCY, WALLET),
        *(Column("opened_at", "Opened", "time"), Column("ended_at", "Ended", "time")),
        *(Column("status", "Status"), *money(staked="Staked", paid="Paid")),
        Column("outcome", "What happened"),
    ],
    _rounds,
    takes=("currency", "sample", "seed"),
)
