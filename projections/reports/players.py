"""Money player by player: a row a day, one player's statement, and every posting."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Select, Table, func, select

from domain.accounts.account import Adjusted, CommitmentIssued, Paid, RoundUndone, Staked
from domain.accounts.ledger import postings
from domain.events import Event, Recorded
from domain.money import Currency
from domain.rounds.outcome import void_in_one_line
from domain.text import counted
from projections.reports.books import (
    CURRENCY,
    DAY,
    EXTERNAL_ID,
    GAME,
    PLAYER,
    TIME,
    WALLET,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.report import Column, Section
from projections.reports.summing import Summing
from projections.storage.rows import Row, load
from projections.storage.schema import payments, player_days, players, rounds, significant_events

RESTRAINTS = ("limit", "exclusion", "exclusion-ended", "exclusion-withdrawn")
_EVENTS_IN_A_BATCH = 1000
_KIND = Column("kind", "Kind")
_SUBJECT = Column("subject", "Round or payment")
_VERSION = Column("version", "Account's event", "count")
_BY_GAME = (
    *(GAME, Column("title", "Title"), CURRENCY, Column("rounds", "Rounds", "count")),
    *money(staked="Staked", paid="Paid", net="Won or lost"),
)


def _days(books: Books) -> Select[*tuple[Any, ...]]:
    """Selects the days of the named player, or else of all who play for real money."""
    c = player_days.c
    return (
        select(player_days, players.c.external_id)
        .join(players, players.c.id == c.player)
        .where(books.during(c.day), c.player == books.player["id"] if books.player else c.real)
        .order_by(*((c.player, c.day) if books.options.by == "month" else (c.day, c.player)))
    )


PLAYER_SUMMARY = ReportDefinition(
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
        *(WALLET, *money(from_wallet="From wallet", to_wallet="To wallet", imported="Imported")),
    ],
    lambda books: ReportContent(
        (row | {"wallet": row["wallet"] or None} for row in books.rows(_days(books))),
        [
            "A player has a row for each day on which their money moved. Staked and paid are what"
            " moved that day; rounds and GGR are of the rounds that ended on it."
        ],
    ),
    takes=("by", "currency"),
    summing=Summing(
        opening=["opening_balance", "opening_in_play", "opening_pending"],
        closing=["closing_balance", "closing_in_play", "closing_pending"],
        order=["player"],
    ),
)


def _events(books: Books) -> Iterator[tuple[Row, Recorded]]:
    """The accounts' own events that may move money, each with its player's day."""
    for day in books.rows(_days(books)):
        events = books.casino.read_stream(day["player"], day["first_version"], day["last_version"])
        for recorded in events:
            # A third of them are commitments, which move no money.
            if type(recorded.event) is not CommitmentIssued:
                yield day, recorded


def _place(day: Row, recorded: Recorded) -> Row:
    event = recorded.event
    subject = getattr(event, "round", None) or getattr(event, "payment", None)
    subject = subject or getattr(event, "transfer", None)
    return {
        "day": day["day"],
        "time": recorded.at_ms,
        "player": day["player"],
        "external_id": day["external_id"],
        "currency": day["currency"],
        "version": recorded.version,
        "subject": event.corrects if type(event) is Adjusted else subject,
    }


JOURNAL = ReportDefinition(
    "Journal",
    [
        *(DAY, TIME, CURRENCY, _KIND, Column("debit", "Debit"), Column("credit", "Credit")),
        *money(amount="Amount"),
        *(GAME, PLAYER, _VERSION, _SUBJECT, EXTERNAL_ID),
    ],
    lambda books: ReportContent(
        _place(day, recorded) | posting._asdict() | {"game": posting.game or None}
        for day, recorded in _events(books)
        for posting in postings(recorded.event)
    ),
    takes=("currency",),
)


def _statement(books: Books) -> Iterator[Row]:
    """A round's outcome stands once, on its last line. For a loss that is a stake, so the lines
    from there on wait until the round ends."""
    waiting: list[Row] = []
    for event, line, outcome in _lines(books):
        is_play = type(event) in (Staked, Paid)
        if line and is_play:
            yield from waiting
            waiting = [line]
        elif line and waiting:
            waiting.append(line)
        elif line:
            yield line
        if outcome and waiting:
            waiting[0]["outcome"] = outcome
            yield from waiting
            waiting = []
    yield from waiting


def _lines(books: Books) -> Iterator[tuple[Event, Row | None, str | None]]:
    """Each event, with its line if it has one, and the outcome of the round that it ends."""
    events, debt = _events(books), None
    while batch := list(islice(events, _EVENTS_IN_A_BATCH)):
        details, outcomes = _details(
            books, batch[0][0]["player"], [each.event for _, each in batch]
        )
        for day, recorded in batch:
            event, made = recorded.event, postings(recorded.event)
            amount = owed = 0
            for posting in made:
                amount += posting.credited_to("balances")
                owed -= posting.credited_to("debts")
            debt = (day["opening_debt"] if debt is None else debt) + owed
            ended = outcomes.get(event.round) if type(event) is Paid and event.ending else None
            voided = None
            if type(event) is RoundUndone:
                # Even one that moves nothing is listed, since its round no longer stands.
                kind = "void" if event.was_open else "correction"
                voided = void_in_one_line(event, _currency(books), bool(day["wallet"]))
            elif amount or owed:
                kind = made[0].kind
            else:
                yield event, None, ended
                continue
            line = _place(day, recorded)
            line |= {
                "kind": kind,
                # Statements are handed to players, and staff's reasons are not for them.
                "details": None if type(event) is Adjusted else details.get(line["subject"]),
                "amount": amount,
                "balance": getattr(event, "balance", None),
                "debt_change": owed,
                "debt": debt,
                "outcome": voided,
            }
            yield event, line, ended


def _details(
    books: Books, player: str, events: Sequence[Event]
) -> tuple[dict[str, str], dict[str, str]]:
    """By id, each round's game or payment's reference, and each round's outcome. Two queries."""

    def rows_of(name: str, table: Table, *columns: str) -> list[Row]:
        ids = {getattr(each, name, None) for each in events} - {None}
        found = load(books.connection, table, ids, columns=("id", "player", *columns))
        return [row for row in found if row["player"] == player]

    played = rows_of("round", rounds, "game", "play_text")
    details = {row["id"]: row["game"] for row in played}
    details |= {row["id"]: row["reference"] for row in rows_of("payment", payments, "reference")}
    return details, {row["id"]: row["play_text"] for row in played}


def _currency(books: Books) -> Currency:
    player = books.player or {}
    return Currency(player["currency"], player["exponent"])


def _about_the_wallet(player: Row, shown: Callable[[int], str]) -> Iterator[str]:
    yield (
        f"The wallet {player['wallet']} keeps this player's money. The balances here are only what"
        " passes through Pitledger: each stake comes from the wallet, and each win goes to it."
    )
    yield f"Not yet delivered to the wallet, as of now: {shown(player['owed'])}."


def without_other_accounts(words: str) -> str:
    return re.sub("as on account [0-9a-f]{32}", "as on another account of this person", words)


def _summary(books: Books, player: Row) -> list[str]:
    c, shown = player_days.c, _currency(books).format
    own, pending = c.player == player["id"], "closing_pending"

    def held(day_is: Any, column: str = "closing_balance") -> str:
        query = select(c[column]).where(own, day_is).order_by(c.day.desc()).limit(1)
        return shown(books.connection.scalar(query) or 0)

    names: tuple[str, ...] = (
        "deposits",
        "withdrawals",
        "staked",
        "paid",
        "voids",
        "adjustments",
        "reversals",
    )
    names += ("from_wallet", "to_wallet") if player["wallet"] else ()
    if books.connection.scalar(select(func.max(c.imported)).where(own, books.during(c.day))):
        names += ("imported",)
    sums = select(*(func.sum(c[name]) for name in names)).where(own, books.during(c.day))
    totals = zip(names, books.connection.execute(sums).one(), strict=True)
    events = significant_events.c
    restraints = select(events.subject, events.after).where(
        events.player == player["id"], events.day <= books.last, events.kind.in_(RESTRAINTS)
    )
    latest = {
        row.subject: row.after
        for row in books.connection.execute(restraints.order_by(events.position))
    }
    return [
        f"Player {player['id']} ({player['external_id'] or 'a guest'}).",
        *(_about_the_wallet(player, shown) if player["wallet"] else ()),
        f"Opening balance {held(c.day < books.first)};"
        f" closing balance {held(c.day <= books.last)}.",
        "Withdrawals pending, and so out of the balance:"
        f" {held(c.day < books.first, pending)} at opening;"
        f" {held(c.day <= books.last, pending)} at closing.",
        f"Debt to the house: {held(c.day < books.first, 'closing_debt')} at opening;"
        f" {held(c.day <= books.last, 'closing_debt')} at closing.",
        "Totals: "
        + "; ".join(f"{name.replace('_', ' ')} {shown(int(total or 0))}" for name, total in totals)
        + ".",
        *(
            f"Last set, {subject}: {without_other_accounts(after)}."
            for subject, after in latest.items()
        ),
        *(
            f"The house's {limit.kind} limit for a {limit.period}: {shown(limit.amount)}."
            for limit in books.policy_on(books.last).protection.limits_in(player["currency"])
        ),
    ]


def by_game(books: Books) -> Section:
    """Counts as the revenue report does: rounds as they ended, less those voided in the period."""
    c, player = rounds.c, books.player or {}
    sums = defaultdict[str, Counter[str]](Counter)
    for sign, day in ((1, c.ended_day), (-1, c.voided_day)):
        played = select(c.game, func.count(), func.sum(c.staked), func.sum(c.paid))
        played = played.where(c.player == player["id"], c.settled, books.during(day))
        for game, *found in books.connection.execute(played.group_by(c.game)):
            count, staked, paid = (sign * int(each) for each in found)
            sums[game].update(rounds=count, staked=staked, paid=paid, net=paid - staked)
    rows = [
        {"game": game, "title": books.title_of(game), "currency": player["currency"], **sums[game]}
        for game in sorted(sums)
    ]
    note = "The rounds that ended in the period, less any that were voided in it."
    return Section("totals", "Totals by game", _BY_GAME, rows, [note])


def _whole_statement(books: Books) -> ReportContent:
    games, shown = by_game(books), _currency(books).format
    notes = _summary(books, books.player or {})
    if books.options.totals:
        return ReportContent(_statement(books), notes, sections=[games])
    notes += [
        f"{row['title']}: {counted(row['rounds'], 'round')} ended;"
        f" staked {shown(row['staked'])}; paid {shown(row['paid'])}."
        for row in games.rows
    ]
    return ReportContent(_statement(books), notes)


STATEMENT = ReportDefinition(
    "Player statement",
    [
        *(DAY, TIME, _KIND, Column("details", "Game or reference"), _SUBJECT, CURRENCY),
        *money(amount="Amount", balance="Balance"),
        _VERSION,
        *money(debt_change="Change in debt", debt="Debt"),
        Column("outcome", "What happened"),
    ],
    _whole_statement,
    takes=("totals",),
)
