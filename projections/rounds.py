"""Rounds, for searching, and for what each game made."""

import json
from collections.abc import Sequence

from sqlalchemy import Connection

from domain.account import Paid, RoundUndone
from domain.events import Event, Recorded
from domain.games.engine import OPENING_BET
from domain.games.events import BetPlaced, ChoiceMade, WagerSettled
from domain.round import RoundEnded, RoundOpened, RoundReversed, RoundVoided, SeatTaken
from projections import tables
from projections.game_days import GameDays
from projections.ledger import is_real
from projections.rows import Row, Rows
from projections.transactions import Transaction

_OF_ALL_SEATS = (RoundEnded, RoundVoided, RoundReversed)
_OF_A_SEAT = (SeatTaken, BetPlaced, WagerSettled, ChoiceMade)
_TOPICS = {event.topic for event in (RoundOpened, Paid, RoundUndone, *_OF_ALL_SEATS, *_OF_A_SEAT)}


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    entries = [
        (transaction, position, recorded, _round_of(recorded))
        for transaction in transactions
        for position, recorded in transaction.entries
        if recorded.event.topic in _TOPICS
    ]
    events = [(round_id, recorded.event) for _, _, recorded, round_id in entries]
    openings = {round_id: event for round_id, event in events if isinstance(event, RoundOpened)}
    rounds = Rows(connection, tables.rounds, {round_id for round_id, _ in events} - openings.keys())
    seated = (event.player for _, event in events if isinstance(event, SeatTaken))
    players = Rows(connection, tables.players, seated)
    games = GameDays(connection, {transaction.day for transaction, *_ in entries})

    for transaction, position, recorded, round_id in entries:
        if isinstance(event := recorded.event, SeatTaken):
            real = is_real(players[event.player])
            rounds.add(
                position=position,
                id=round_id,
                real=real,
                **_new(transaction, openings[round_id], event),
            )
        seats = rounds.all(round_id)
        on_the_felt = sum(map(_opening_bets, seats)) if isinstance(event, RoundEnded) else 0
        for seat in seats:
            if isinstance(event, Paid | RoundUndone):
                ends = event.ending is not None if isinstance(event, Paid) else event.was_open
                seat["account_endings"] += ends and recorded.stream == seat["player"]
            elif isinstance(event, _OF_ALL_SEATS) or getattr(event, "seat", None) == seat["seat"]:
                games.count(transaction.day, seat, event, on_the_felt)
                _apply(seat, transaction, event)
            if not isinstance(event, RoundReversed | RoundUndone):
                seat["played_at_ms"] = recorded.at_ms
    rounds.save(
        *("status", "staked", "paid", "bets", "finished_by_house", "settled", "played_at_ms"),
        *("endings", "account_endings", "ended_day", "voided_day", "voided_at_ms"),
    )
    games.save()


def _round_of(recorded: Recorded) -> str:
    event = recorded.event
    return event.round if isinstance(event, Paid | RoundUndone) else recorded.stream


def _opening_bets(seat: Row) -> int:
    return sum(json.loads(seat["bets"] or "{}").values())


def _new(transaction: Transaction, opening: RoundOpened, taken: SeatTaken) -> Row:
    return {
        "seat": taken.seat,
        "player": taken.player,
        "game": opening.game,
        "rules_version": transaction.house.current_rules(opening.game).version,
        "currency": opening.currency,
        "status": "open",
        "bets": "{}",
        "opened_at_ms": transaction.at_ms,
        "opened_day": transaction.day,
        **dict.fromkeys(("staked", "paid", "endings", "account_endings"), 0),
        **dict.fromkeys(("finished_by_house", "settled"), False),
        **dict.fromkeys(("ended_day", "voided_day", "voided_at_ms")),
    }


def _apply(seat: Row, transaction: Transaction, event: Event) -> None:
    match event:
        case BetPlaced():
            seat["staked"] += event.amount
            if event.kind == OPENING_BET:
                seat["bets"] = json.dumps(json.loads(seat["bets"]) | {event.wager: event.amount})
        case WagerSettled():
            seat["paid"] += event.paid
        case ChoiceMade():
            seat["finished_by_house"] |= event.by == "house"
        case RoundEnded():
            seat.update(status="settled", settled=True)
        case RoundVoided():
            seat["paid"] = seat["staked"]
    if isinstance(event, RoundEnded | RoundVoided):
        seat.update(ended_day=transaction.day, endings=seat["endings"] + 1, bets=None)
    if isinstance(event, RoundVoided | RoundReversed):
        seat.update(status="voided", voided_day=transaction.day, voided_at_ms=transaction.at_ms)
