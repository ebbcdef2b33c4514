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

_AFTERWARDS = {RoundReversed, RoundUndone}
_FOLLOWED = {RoundOpened, SeatTaken, BetPlaced, ChoiceMade, WagerSettled, RoundEnded, RoundVoided}
_FOLLOWED |= {Paid, *_AFTERWARDS}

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
        if type(event) is RoundOpened:
            openings[recorded.stream] = event
        elif type(event) is SeatTaken:
            seated.add(event.player)
        else:
            concerned.add(getattr(event, "round", recorded.stream))
    rounds = Rows(connection, schema.rounds, concerned - openings.keys())
    players = load(connection, schema.players, seated, columns=("id", "mode", "test", "wallet"))
    whose = {each["id"]: {"real": is_real(each), "wallet": each["wallet"]} for each in players}
    games = GameDays(connection, {transaction.day for transaction in transactions if entries})

    for transaction, position, recorded, event in entries:
        if type(event) is Paid or type(event) is RoundUndone:
            seats = rounds.all(event.round)
            _note_account(connection, seats, recorded.stream, event)
        elif type(event) is SeatTaken:
            new = _new(transaction, openings[recorded.stream], event)
            rounds.add(position=position, id=recorded.stream, **whose[event.player], **new)
            continue
        elif type(event) is BetPlaced or type(event) is WagerSettled or type(event) is ChoiceMade:
            for seat in (seats := rounds.all(recorded.stream)):
                if seat["seat"] == event.seat:
                    games.count(transaction.day, seat, event)
                    _play(seat, event)
        elif type(event) is RoundOpened:
            continue
        else:
            seats = rounds.all(recorded.stream)
            on_the_felt = sum([sum(opening_bets(seat).values()) for seat in seats])
            for seat in seats:
                games.count(transaction.day, seat, event, on_the_felt)
                _end(seat, transaction, event)
        if type(event) not in _AFTERWARDS:
            for seat in seats:
                seat["played_at_ms"] = recorded.at_ms
    rounds.save(
        *("status", "staked", "paid", "bets", "finished_by_house", "settled", "played_at_ms"),
        *("endings", "account_endings", "ended_day", "voided_day", "voided_at_ms"),
        *("play_text", "void_text"),
    )
    games.save()


def _note_account(
    connection: Connection, seats: list[Row], player: str, event: Paid | RoundUndone
) -> None:
    for seat in seats:
        if seat["player"] != player:
            continue
        if isinstance(event, Paid):
            seat["account_endings"] += event.ending is not None
        else:
            seat["account_endings"] += event.was_open
            seat["void_text"] = _void_text(connection, seat, event)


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
