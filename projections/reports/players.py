"""Money player by player: a row a day, one player's statement, and every posting."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Select, func, select

from domain.account import Adjusted, DebtSettled
from domain.events import Recorded
from domain.ledger import Posting, postings
from domain.money import Currency
from projections.reports.books import (
    CURRENCY,
    DAY,
    EXTERNAL_ID,
    GAME,
    PLAYER,
    TIME,
    Books,
    Definition,
    Findings,
    money,
)
from projections.reports.report import Column
from projections.rows import Row
from projections.tables import payments, player_days, players, rounds, significant_events

_RESTRAINTS = ("limit", "exclusion", "exclusion-ended")
_KIND = Column("kind", "Kind")
_SUBJECT = Column("subject", "Round or payment")
_VERSION = Column("version", "Account's event", "count")


def _days(books: Books) -> Select[*tuple[Any, ...]]:
    """Of the one player that was named, or else of all who play for real money."""
    c = player_days.c
    return (
        select(player_days, players.c.external_id)
        .join(players, players.c.id == c.player)
        .where(books.during(c.day), c.player == books.player["id"] if books.player else c.real)
        .order_by(c.day, c.player)
    )


PLAYER_SUMMARY = Definition(
    "Player summary",
    [
        *(DAY, PLAYER, EXTERNAL_ID, CURRENCY),
        *money(opening_balance="Opening", opening_in_play="In play at opening"),
        *money(opening_pending="Pending at opening"),
        *money(deposits="Deposits", withdrawals="Withdrawals"),
        Column("rounds", "Rounds", "count"),
        *money(staked="Staked", paid="Paid", voids="Voids"),
        *money(adjustments="Adjustments", reversals="Reversals"),
        *money(closing_balance="Closing", closing_in_play="In play at closing"),
        *money(closing_pending="Pending at closing", ggr="GGR"),
    ],
    lambda books: Findings(
        books.rows(_days(books)),
        [
            "A player has a row for each day on which their money moved. Staked and paid are what"
            " moved that day; rounds and GGR are of the rounds that ended on it."
        ],
    ),
)


def _postings(books: Books) -> Iterator[tuple[Row, Recorded, Posting]]:
    """Read from the accounts' own events, so each points to the event that made it."""
    for day in books.rows(_days(books)):
        events = books.casino.read_stream(day["player"], day["first_version"], day["last_version"])
        for recorded in events:
            event = recorded.event
            subject = getattr(event, "round", None) or getattr(event, "payment", None)
            where = day | {"time": recorded.at_ms, "version": recorded.version}
            where["subject"] = event.corrects if isinstance(event, Adjusted) else subject
            for posting in postings(event):
                yield where, recorded, posting


JOURNAL = Definition(
    "Journal",
    [
        *(DAY, TIME, CURRENCY, _KIND, Column("debit", "Debit"), Column("credit", "Credit")),
        *money(amount="Amount"),
        *(GAME, PLAYER, _VERSION, _SUBJECT),
    ],
    lambda books: Findings(
        where | posting._asdict() | {"game": posting.game or None}
        for where, _, posting in _postings(books)
    ),
)


def _statement(books: Books) -> Iterator[Row]:
    for where, recorded, posting in _postings(books):
        if amount := posting.credited_to("balances"):
            line = {"kind": posting.kind, "amount": amount, "details": _details(books, recorded)}
            yield where | line | {"balance": getattr(recorded.event, "balance", None)}


def _details(books: Books, recorded: Recorded) -> str | None:
    event = recorded.event
    if isinstance(event, Adjusted | DebtSettled):
        # Statements are handed to players, and staff's reasons are not for them.
        return None
    if payment := getattr(event, "payment", None):
        query = select(payments.c.reference).where(payments.c.id == payment)
    else:
        query = select(rounds.c.game).where(rounds.c.id == getattr(event, "round", None))
    details: str | None = books.connection.scalar(query.limit(1))
    return details


def _summary(books: Books, player: Row) -> list[str]:
    c, shown = player_days.c, Currency(player["currency"], player["exponent"]).format
    own, pending = c.player == player["id"], "closing_pending"

    def held(day_is: Any, column: str = "closing_balance") -> str:
        query = select(c[column]).where(own, day_is).order_by(c.day.desc()).limit(1)
        return shown(books.connection.scalar(query) or 0)

    names = ("deposits", "withdrawals", "staked", "paid", "voids", "adjustments", "reversals")
    sums = select(*(func.sum(c[name]) for name in names)).where(own, books.during(c.day))
    totals = zip(names, books.connection.execute(sums).one(), strict=True)
    events = significant_events.c
    restraints = select(events.subject, events.after).where(
        events.player == player["id"], events.day <= books.last, events.kind.in_(_RESTRAINTS)
    )
    latest = {
        row.subject: row.after
        for row in books.connection.execute(restraints.order_by(events.position))
    }
    return [
        f"Player {player['id']} ({player['external_id'] or 'a guest'}).",
        f"Opening balance {held(c.day < books.first)};"
        f" closing balance {held(c.day <= books.last)}.",
        "Withdrawals pending, and so out of the balance:"
        f" {held(c.day < books.first, pending)} at opening;"
        f" {held(c.day <= books.last, pending)} at closing.",
        "Totals: " + "; ".join(f"{name} {shown(int(total or 0))}" for name, total in totals) + ".",
        *(f"Last set, {subject}: {after}." for subject, after in latest.items()),
        *(
            f"The house's {limit.kind} limit for a {limit.period}: {shown(limit.amount)}."
            for limit in books.policy_on(books.last).protection.limits_in(player["currency"])
        ),
    ]


STATEMENT = Definition(
    "Player statement",
    [
        *(DAY, TIME, _KIND, Column("details", "Game or reference"), _SUBJECT, CURRENCY),
        *money(amount="Amount", balance="Balance"),
        _VERSION,
    ],
    lambda books: Findings(_statement(books), _summary(books, books.player or {})),
)
