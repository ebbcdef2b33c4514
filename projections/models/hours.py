"""Real-money play hour by hour, counted from the accounts' events.

To count distinct players without a row for each, a player's first round of a day is an "arrival",
tallied by days since they last played. A period's players are the arrivals last seen before it.
"""

from collections import Counter, defaultdict
from datetime import date

import msgspec
from sqlalchemy import Connection

from domain.accounts.account import RoundTotals, RoundUndone
from projections.models.purses import Purse, purse_of
from projections.storage.rows import Row, Rows
from projections.storage.schema import HOUR_FLOWS, play_hours

ALL_GAMES = ""
OWED_TO_PLAYERS = ("balances", "in-play", "pending", "owed")
# Longer absences are capped at this, so it is also the longest period for counting players.
LONGEST_PERIOD_DAYS = 92

# Packs a day and an hour into one integer. No day is this long, even when the zone changes.
_HOURS_A_DAY = 100

Hour = tuple[date, int]
_Key = tuple[Hour, Purse, str]

_read_last_played = msgspec.json.Decoder(dict[str, int]).decode
read_arrivals = msgspec.json.Decoder(dict[int, int]).decode


class Hours:
    def __init__(self) -> None:
        self._sums: defaultdict[_Key, dict[str, int]] = defaultdict(_zero_sums)
        self._arrivals: defaultdict[_Key, Counter[int]] = defaultdict(Counter)

    def count_round(self, hour: Hour, player: Row, ending: RoundTotals) -> None:
        now = hour[0].toordinal() * _HOURS_A_DAY + hour[1]
        last_played = _read_last_played(player["last_played"])
        for game in (ALL_GAMES, ending.game):
            key = (hour, purse_of(player), game)
            sums = self._sums[key]
            sums["rounds"] += 1
            sums["staked"] += ending.staked
            sums["paid"] += ending.paid
            if (then := last_played.get(game, 0)) != now:
                sums["players"] += 1
                if days_away := now // _HOURS_A_DAY - then // _HOURS_A_DAY:
                    self._arrivals[key][min(days_away, LONGEST_PERIOD_DAYS)] += 1
                last_played[game] = now
                player["last_played"] = _text(last_played)

    def take_back(self, hour: Hour, currency: str, undone: RoundUndone, wallet: str = "") -> None:
        for game in (ALL_GAMES, undone.game):
            sums = self._sums[hour, Purse(currency, wallet), game]
            sums["rounds"] -= 1
            sums["staked"] -= undone.staked
            sums["paid"] -= undone.paid
            sums["corrections"] -= undone.staked - undone.paid

    def hold(self, hour: Hour, currency: str, book: str, credited: int, wallet: str = "") -> None:
        if book in OWED_TO_PLAYERS:
            sums = self._sums[hour, Purse(currency, wallet), ALL_GAMES]
            sums["liability_change"] += credited
            sums["in_play_change"] += credited if book == "in-play" else 0

    def save(self, connection: Connection) -> None:
        ids = {key: "{} {} {} {}".format(*key[0], *key[1:]) for key in self._sums}
        rows = Rows(connection, play_hours, ids.values())
        for key, sums in self._sums.items():
            (day, hour), purse, game = key
            new = {"day": day, "hour": hour, **purse._asdict(), "game": game, "arrivals": "{}"}
            row = rows.tally(ids[key], **new, **_zero_sums())
            for name, amount in sums.items():
                row[name] += amount
            if key in self._arrivals:
                row["arrivals"] = _text(
                    self._arrivals[key] + Counter(read_arrivals(row["arrivals"]))
                )
        rows.save("arrivals", *HOUR_FLOWS)


def _zero_sums() -> dict[str, int]:
    return dict.fromkeys(HOUR_FLOWS, 0)


def _text(counts: dict[str, int] | Counter[int]) -> str:
    return msgspec.json.encode(dict(sorted(counts.items()))).decode()
