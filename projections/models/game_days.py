"""What each game made on each day.

It is counted from the rounds' events, and the ledger from the accounts', so each checks the other.
"""

import json
from collections.abc import Iterable
from datetime import date

import msgspec
from sqlalchemy import Connection

from domain.events import Event
from domain.games.events import BetPlaced, WagerSettled
from domain.rounds.round import RoundEnded, RoundReversed, RoundVoided
from projections.models.purses import Purse, purse_of
from projections.storage.rows import Row, Rows
from projections.storage.schema import GAME_FLOWS, game_days


def opening_bets(seat: Row) -> dict[str, int]:
    """Returns a seat's opening bets by spot. Its row holds them only until the round ends."""
    bets: dict[str, int] = msgspec.json.decode(seat["bets"] or "{}")
    return bets


class GameDays:
    def __init__(self, connection: Connection, days: Iterable[date]) -> None:
        self._rows = Rows(connection, game_days, days, by="day")
        self._found: dict[tuple[date, Purse, str, int, date | None], Row] = {}
        self._turnover: dict[str, dict[str, list[int]]] = {}

    def count(self, day: date, seat: Row, event: Event, on_the_felt: int = 0) -> None:
        """Adds a round's event to the day's sums. `seat` is the round's row before the event.

        `on_the_felt` sums all seats' opening bets: they share a dealer, so their results correlate.
        """
        if not seat["real"]:
            return
        staked, paid = seat["staked"], seat["paid"]
        match event:
            case BetPlaced():
                self._row(day, seat)["in_play_change"] += event.amount
            case WagerSettled():
                self._row(day, seat)["in_play_change"] -= event.paid
            case RoundEnded():
                row = self._row(day, seat)
                _add(row, rounds=1, staked=staked, paid=paid, in_play_change=paid - staked)
                self._add_turnover(row, opening_bets(seat), on_the_felt)
            case RoundVoided():
                row = self._row(day, seat)
                _add(row, voided_rounds=1, voided_stakes=staked, in_play_change=paid - staked)
            case RoundReversed():
                row = self._row(day, seat, corrects_day=seat["ended_day"])
                _add(row, voided_rounds=1, voided_stakes=staked)
                _add(row, rounds=-1, staked=-staked, paid=-paid)

    def save(self) -> None:
        for key, turnover in self._turnover.items():
            self._rows[key]["turnover"] = json.dumps(turnover)
        self._rows.save("turnover", *GAME_FLOWS)

    def _row(self, day: date, seat: Row, corrects_day: date | None = None) -> Row:
        keys = (day, purse_of(seat), seat["game"], seat["rules_version"], corrects_day)
        if (row := self._found.get(keys)) is None:
            row = self._found[keys] = self._tally(*keys)
        return row

    def _tally(
        self, day: date, purse: Purse, game: str, version: int, corrects_day: date | None
    ) -> Row:
        return self._rows.tally(
            f"{day} {purse} {game} {version} {corrects_day}",
            day=day,
            **purse._asdict(),
            game=game,
            rules_version=version,
            corrects_day=corrects_day,
            turnover="{}",
            **dict.fromkeys(GAME_FLOWS, 0),
        )

    def _add_turnover(self, row: Row, bets: dict[str, int], total: int) -> None:
        """Adds the opening bets to each spot's turnover, with the weight that bounds variance."""
        if row["id"] not in self._turnover:
            self._turnover[row["id"]] = json.loads(row["turnover"])
        turnover = self._turnover[row["id"]]
        row["largest_bet"] = max(row["largest_bet"], total)
        for spot, amount in bets.items():
            so_far, weight = turnover.get(spot, (0, 0))
            turnover[spot] = [so_far + amount, weight + amount * total]


def _add(row: Row, **amounts: int) -> None:
    for name, amount in amounts.items():
        row[name] += amount
