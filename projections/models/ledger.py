"""The double-entry ledger, summed by day: once by book, and once by player. And by hour."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from sqlalchemy import Connection

from domain.accounts.account import Paid, RoundUndone
from domain.accounts.ledger import Book, Posting, postings
from domain.events import Recorded
from projections.models.hours import Hour, Hours
from projections.storage.rows import Row, Rows
from projections.storage.schema import HELD, PLAYER_FLOWS, ledger_days, player_days
from projections.storage.transactions import Transaction

# Which of a player's figures a kind of posting adds to, going by its effect on their balance.
_FLOW_OF_KIND = {
    "payout": "paid",
    "void": "voids",
    "correction": "voids",
    "adjustment": "adjustments",
    "reversal": "reversals",
    "debt-collected": "reversals",
}


def is_real(player: Row) -> bool:
    """Play money and test accounts have statements of their own, and reach no other report."""
    return bool(player["mode"] == "money" and not player["test"])


class Ledger:
    def __init__(
        self,
        connection: Connection,
        transactions: Sequence[Transaction],
        players: Sequence[Sequence[str]],
    ) -> None:
        pairs = zip(transactions, players, strict=True)
        keys = {(transaction.day, player) for transaction, some in pairs for player in some}
        self._players = Rows(connection, player_days, (f"{day} {player}" for day, player in keys))
        self._books = Rows(connection, ledger_days, {day for day, _ in keys}, by="day")
        self._connection, self._hours = connection, Hours()
        self._days: dict[tuple[date, str], Row] = {}
        # A batch repeats a few kinds of posting, so they are summed before they meet their rows.
        self._posted = Counter[tuple[Hour, str, str, Book, Book, str]]()

    def post(self, hour: Hour, player: Row, recorded: Recorded) -> None:
        """`player` is the row of balances, from before the event."""
        day, event = hour[0], recorded.event
        made = postings(event)
        ends_round = isinstance(event, Paid) and event.ending is not None
        if not (made or ends_round or isinstance(event, RoundUndone)):
            return
        if (row := self._days.get((day, player["id"]))) is None:
            row = self._days[day, player["id"]] = self._day_of(day, player, recorded.version)
        row["last_version"] = recorded.version
        row["rounds"] += ends_round
        if isinstance(event, RoundUndone):
            row["voided_stakes"] += event.staked
            if row["real"] and not event.was_open:
                self._hours.take_back(hour, row["currency"], event)
        elif row["real"] and isinstance(event, Paid) and event.ending:
            self._hours.count_round(hour, player, event.ending)
        for posting in made:
            _add(row, posting)
            if row["real"]:
                kind, debit, credit, amount, game = posting
                self._posted[hour, row["currency"], kind, debit, credit, game] += amount

    def save(self) -> None:
        for (hour, currency, kind, debit, credit, game), amount in self._posted.items():
            self._book(hour[0], currency, debit, kind, game)["debit"] += amount
            self._book(hour[0], currency, credit, kind, game)["credit"] += amount
            self._hours.hold(hour, currency, debit, -amount)
            self._hours.hold(hour, currency, credit, amount)
        self._hours.save(self._connection)
        self._players.save("last_version", *PLAYER_FLOWS, *(f"closing_{held}" for held in HELD))
        self._books.save("debit", "credit")

    def _day_of(self, day: date, player: Row, version: int) -> Row:
        key = f"{day} {player['id']}"
        if known := self._players.all(key):
            return known[0]
        # A day opens from the balances, and closes by postings: reconciliation compares the two.
        held = player["balance"], player["round_net"], player["pending_withdrawals"], player["debt"]
        return self._players.tally(
            key,
            day=day,
            player=player["id"],
            currency=player["currency"],
            real=is_real(player),
            first_version=version,
            **dict.fromkeys(PLAYER_FLOWS, 0),
            **{
                f"{end}_{name}": amount
                for end in ("opening", "closing")
                for name, amount in zip(HELD, held, strict=True)
            },
        )

    def _book(self, day: date, currency: str, book: Book, kind: str, game: str) -> Row:
        game = game if book == "revenue" else ""
        key = f"{day} {currency} {book} {game} {kind}"
        return self._books.tally(
            key, day=day, currency=currency, book=book, game=game, kind=kind, debit=0, credit=0
        )


def _add(row: Row, posting: Posting) -> None:
    kind, amount = posting.kind, posting.amount
    for book, signed in ((posting.credit, amount), (posting.debit, -amount)):
        if book == "balances":
            row["closing_balance"] += signed
            if kind in _FLOW_OF_KIND:
                row[_FLOW_OF_KIND[kind]] += signed
        elif book == "in-play":
            row["closing_in_play"] += signed
        elif book == "revenue":
            row["ggr" if kind == "revenue" else "corrections"] += signed
        elif book == "pending":
            row["closing_pending"] += signed
        elif book == "debts":
            row["closing_debt"] -= signed
    if kind == "stake":
        row["staked"] += amount
    elif kind == "withdrawal-requested":
        row["withdrawals_requested"] += amount
    elif kind in ("deposit", "withdrawal"):
        row[f"{kind}s"] += amount
        row[f"{kind}s_count"] += 1
        row[f"{kind}s_largest"] = max(row[f"{kind}s_largest"], amount)
