"""Rounds, for searching, and for what each game made."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection

from domain.accounts.account import Paid, RoundUndone
from domain.events import Event
from domain.games.engine import OPENING_BET
from domain.games.events import BetPlaced, ChoiceMade, WagerSettled
from domain.money import Currency
from domain.rounds.outcome import void_in_one_line
from domain.rounds.round import RoundEnded, RoundOpened, RoundReversed, RoundVoided, SeatTaken
from projections.models.game_days import GameDays, opening_bets
from projections.models.ledger import is_real
from projections.storage import schema
from projections.storage.rows import Row, Rows, load
from projections.storage.transactions import Transaction

_OF_ACCOUNTS = (Paid, RoundUndone)
_OF_A_SEAT = (BetPlaced, WagerSettled, ChoiceMade)
_OF_ALL_SEATS = (RoundEnded, RoundVoided, RoundReversed)
_AFTERWARDS = (RoundReversed, RoundUndone)
_FOLLOWED = {RoundOpened, SeatTaken, *_OF_ACCOUNTS, *_OF_A_SEAT, *_OF_ALL_SEATS}

_INITIAL_VALUES: Row = {
    **dict.fromkeys(("staked", "paid", "endings", "account_endings"), 0),
    **dict.fromkeys(("finished_by_house", "settled"), False),
    **dict.fromkeys(("ended_day", "voided_day", "voided_at_ms", "play_text", "void_text")),
}


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    entries = [
        (transaction, position, recorded, recorded.event)
        for transaction in transactions
        for position, recorded in transaction.entries
        if type(recorded.event) in _FOLLOWED
    ]
    openings: dict[str, RoundOpened] = {}
    concerned, seated = set(), set()
    for _, _, recorded, event in entries:
        if isinstance(event, RoundOpened):
            openings[recorded.stream] = event
        elif isinstance(event, SeatTaken):
            seated.add(event.player)
        else:
            concerned.add(event.round if isinstance(event, _OF_ACCOUNTS) else recorded.stream)
    rounds = Rows(connection, schema.rounds, concerned - openings.keys())
    players = load(connection, schema.players, seated, columns=("id", "mode", "test", "wallet"))
    whose = {each["id"]: {"real": is_real(each), "wallet": each["wallet"]} for each in players}
    games = GameDays(connection, {transaction.day for transaction in transactions if entries})

    for transaction, position, recorded, event in entries:
        seats = rounds.all(event.round if isinstance(event, _OF_ACCOUNTS) else recorded.stream)
        if isinstance(event, _OF_A_SEAT):
            for seat in seats:
                if seat["seat"] == event.seat:
                    games.count(transaction.day, seat, event)
                    _play(seat, event)
        elif isinstance(event, _OF_ACCOUNTS):
            ends = event.ending is not None if isinstance(event, Paid) else event.was_open
            for seat in seats:
                seat["account_endings"] += ends and recorded.stream == seat["player"]
                if isinstance(event, RoundUndone) and recorded.stream == seat["player"]:
                    seat["void_text"] = _void_text(connection, seat, event)
        elif isinstance(event, SeatTaken):
            new = _new(transaction, openings[recorded.stream], event)
            rounds.add(position=position, id=recorded.stream, **whose[event.player], **new)
        elif isinstance(event, _OF_ALL_SEATS):
            on_the_felt = sum(sum(opening_bets(seat).values()) for seat in seats)
            for seat in seats:
                games.count(transaction.day, seat, event, on_the_felt)
                _end(seat, transaction, event)
        if not isinstance(event, _AFTERWARDS):
            for seat in seats:
                seat["played_at_ms"] = recorded.at_ms
    rounds.save(
        *("status", "staked", "paid", "bets", "finished_by_house", "settled", "played_at_ms"),
        *("endings", "account_endings", "ended_day", "voided_day", "voided_at_ms"),
        *("play_text", "void_text"),
    )
    games.save()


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
        "played_at_ms": transaction.at_ms,
        **_INITIAL_VALUES,
    }


def _play(seat: Row, event: BetPlaced | WagerSettled | ChoiceMade) -> None:
    if isinstance(event, BetPlaced):
        seat["staked"] += event.amount
        if event.kind == OPENING_BET:
            bets = msgspec.json.encode(opening_bets(seat) | {event.wager: event.amount})
            seat["bets"] = msgspec.json.format(bets, indent=0).decode()
    elif isinstance(event, WagerSettled):
        seat["paid"] += event.paid
    else:
        seat["finished_by_house"] |= event.by == "house"


def _void_text(connection: Connection, seat: Row, undone: RoundUndone) -> str:
    [player] = load(connection, schema.players, [seat["player"]], columns=("exponent",))
    return void_in_one_line(
        undone, Currency(seat["currency"], player["exponent"]), bool(seat["wallet"])
    )


def _end(seat: Row, transaction: Transaction, event: Event) -> None:
    if not isinstance(event, RoundReversed):
        seat.update(ended_day=transaction.day, endings=seat["endings"] + 1, bets=None)
    if isinstance(event, RoundEnded):
        seat.update(status="settled", settled=True)
        seat["play_text"] = transaction.outcomes.get((seat["id"], seat["seat"]))
    else:
        seat.update(status="voided", voided_day=transaction.day, voided_at_ms=transaction.at_ms)
    if isinstance(event, RoundVoided):
        seat["paid"] = seat["staked"]
