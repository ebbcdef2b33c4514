"""The double-entry ledger, summed by day and book, by day and player, and by hour."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any

from sqlalchemy import Connection

from domain.accounts.account import Paid, RoundUndone
from domain.accounts.ledger import FLOWS, Book, postings
from domain.events import Recorded
from projections.models.hours import Hour, Hours
from projections.models.purses import Purse, purse_of
from projections.storage.rows import Row, Rows
from projections.storage.schema import HELD, PLAYER_FLOWS, ledger_days, player_days
from projections.storage.transactions import Transaction

# By book and kind of posting, the column of a player's day that a credit adds to, and its sign.
_FLOW_OF = {
    (book, kind): (name, sign) for name, (book, sign, kinds) in FLOWS.items() for kind in kinds
}
_CLOSING_OF = {
    "balances": ("closing_balance", 1),
    "in-play": ("closing_in_play", 1),
    "pending": ("closing_pending", 1),
    "debts": ("closing_debt", -1),
    "owed": ("closing_owed", 1),
}
# The columns of a player's row that match `HELD`.
_HELD_AS = ("balance", "round_net", "pending_withdrawals", "debt", "owed")


def is_real(player: Any) -> Any:
    """Whether the account holds real money. Other accounts appear only in their own statements.

    Given a row of `players` this is true or false, and given `players.c` it is an SQL condition.
    """
    return (player["mode"] == "money") & (player["test"] == False)  # noqa: E712


class Ledger:
    def __init__(
        self,
        connection: Connection,
        transactions: Sequence[Transaction],
        players: Sequence[Sequence[str]],
    ) -> None:
        pairs = zip(transactions, players, strict=True)
        keys = {(transaction.day, player) for transaction, some in pairs for player in some}
        days = {day: str(day) for day in {day for day, _ in keys}}
        self._players = Rows(
            connection, player_days, (f"{days[day]} {player}" for day, player in keys)
        )
        self._books = Rows(connection, ledger_days, days, by="day")
        self._connection, self._hours = connection, Hours()
        self._days: dict[tuple[date, str], Row] = {}
        # A batch repeats a few kinds of posting, so they are summed here and applied in `save`.
        self._posted = Counter[tuple[Hour, Purse, str, Book, Book, str]]()

    def post(self, hour: Hour, player: Row, recorded: Recorded) -> None:
        """Adds an account event's postings to the sums. `player` is the row before the event."""
        day, event = hour[0], recorded.event
        made = postings(event)
        ending = event.ending if type(event) is Paid else None
        if not (made or ending or type(event) is RoundUndone):
            return
        if (row := self._days.get((day, player["id"]))) is None:
            row = self._days[day, player["id"]] = self._day_of(day, player, recorded.version)
        row["last_version"] = recorded.version
        row["rounds"] += ending is not None
        if type(event) is RoundUndone:
            row["voided_stakes"] += event.staked
            if row["real"] and not event.was_open:
                self._hours.take_back(hour, row["currency"], event, row["wallet"])
        elif row["real"] and ending:
            self._hours.count_round(hour, player, ending)
        purse = purse_of(row)
        for kind, debit, credit, amount, game in made:
            for name, sign in _columns_moved_by(kind, debit, credit):
                row[name] += sign * amount
            if kind in ("deposit", "withdrawal"):
                row[f"{kind}s_count"] += 1
                row[f"{kind}s_largest"] = max(row[f"{kind}s_largest"], amount)
            if row["real"]:
                self._posted[hour, purse, kind, debit, credit, game] += amount

    def save(self) -> None:
        for (hour, purse, kind, debit, credit, game), amount in self._posted.items():
            self._book(hour[0], purse, debit, kind, game)["debit"] += amount
            self._book(hour[0], purse, credit, kind, game)["credit"] += amount
            self._hours.hold(hour, purse.currency, debit, -amount, purse.wallet)
            self._hours.hold(hour, purse.currency, credit, amount, purse.wallet)
        self._hours.save(self._connection)
        self._players.save("last_version", *PLAYER_FLOWS, *(f"closing_{held}" for held in HELD))
        self._books.save("debit", "credit")

    def _day_of(self, day: date, player: Row, version: int) -> Row:
        key = f"{day} {player['id']}"
        if known := self._players.all(key):
            return known[0]
        # Opening figures come from balances and closing ones from postings, as a cross-check.
        held = [player[each] for each in _HELD_AS]
        return self._players.tally(
            key,
            day=day,
            player=player["id"],
            **purse_of(player)._asdict(),
            real=is_real(player),
            first_version=version,
            **dict.fromkeys(PLAYER_FLOWS, 0),
            **{
                f"{end}_{name}": amount
                for end in ("opening", "closing")
                for name, amount in zip(HELD, held, strict=True)
            },
        )

    def _book(self, day: date, purse: Purse, book: Book, kind: str, game: str) -> Row:
        game = game if book == "revenue" else ""
        key = f"{day} {purse} {book} {game} {kind}"
        return self._books.tally(
            key, day=day, **purse._asdict(), book=book, game=game, kind=kind, debit=0, credit=0
        )


@cache
def _columns_moved_by(kind: str, debit: Book, credit: Book) -> list[tuple[str, int]]:
    """The columns of a player's day that such a posting adds to, each with its sign."""
    return [
        (column[0], column[1] * side)
        for book, side in ((credit, 1), (debit, -1))
        for column in (_CLOSING_OF.get(book), _FLOW_OF.get((book, kind)))
        if column
    ]
