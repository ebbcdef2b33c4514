"""Rounds, for searching."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.games.events import BetPlaced, ChoiceMade, WagerSettled
from domain.round import RoundEnded, RoundOpened, SeatTaken
from projections import tables
from projections.rows import Rows
from projections.transactions import Transaction, entries_of


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    entries = entries_of(transactions, "round.")
    openings = {
        recorded.stream: recorded.event
        for _, recorded in entries
        if isinstance(recorded.event, RoundOpened)
    }
    older = {recorded.stream for _, recorded in entries} - openings.keys()
    rounds = Rows(connection, tables.rounds, older)
    for position, recorded in entries:
        event = recorded.event
        if isinstance(event, SeatTaken):
            rounds.add(
                position=position,
                id=recorded.stream,
                seat=event.seat,
                player=event.player,
                game=openings[recorded.stream].game,
                currency=openings[recorded.stream].currency,
                status="open",
                staked=0,
                paid=0,
                finished_by_house=False,
                opened_at_ms=recorded.at_ms,
            )
        for seat in rounds.all(recorded.stream):
            seat["played_at_ms"] = recorded.at_ms
            if isinstance(event, RoundEnded):
                seat["status"] = "settled"
            elif isinstance(event, BetPlaced) and event.seat == seat["seat"]:
                seat["staked"] += event.amount
            elif isinstance(event, WagerSettled) and event.seat == seat["seat"]:
                seat["paid"] += event.paid
            elif isinstance(event, ChoiceMade) and event.seat == seat["seat"]:
                seat["finished_by_house"] |= event.by == "house"
    rounds.save("status", "staked", "paid", "finished_by_house", "played_at_ms")
