"""Checks that figures which were counted in different ways agree. A variance is named.

It is independent on purpose. Where it states a rule of the projections again, sharing their code
would put the same mistake on both sides of the comparison.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Select, and_, case, func, or_, select

from domain.accounts.account import Account
from domain.house.days import DayTotals
from projections.models.ledger import is_real
from projections.reading.daily_books import daily_totals
from projections.reports.books import CURRENCY, DAY, Books, ReportContent, ReportDefinition
from projections.reports.report import Column
from projections.reports.wallets import transferred
from projections.storage.rows import Row
from projections.storage.schema import (
    HELD,
    days,
    game_days,
    ledger_days,
    player_days,
    players,
    rounds,
)

MOST_VARIANCES_NAMED = 200

# For each column of `player_days`: the matching ledger book, its sign and the kinds of posting.
# It repeats `domain.accounts.ledger.FLOWS` on purpose: a mistake there must show as a variance.
_LEDGER_SIDE_OF = {
    "deposits": ("cash", -1, ["deposit"]),
    "withdrawals": ("cash", 1, ["withdrawal"]),
    "staked": ("balances", -1, ["stake"]),
    "paid": ("balances", 1, ["payout"]),
    "voids": ("balances", 1, ["void", "correction"]),
    "adjustments": ("balances", 1, ["adjustment"]),
    "reversals": ("balances", 1, ["reversal", "reinstatement", "debt-collected"]),
    "from_wallet": ("balances", 1, ["from-wallet"]),
    "to_wallet": ("balances", -1, ["to-wallet"]),
    "imported": ("balances", 1, ["opening-balance"]),
}
# These are compared only where there are any, since most casinos have none.
_UNCOMMON = ("from_wallet", "to_wallet", "imported")

# The sums of the players' days: by name, and then by day and currency.
PlayerSums = dict[str, Counter[Any]]


class Comparison(NamedTuple):
    subject: str
    expected: int
    found: int
    currency: str | None = None
    day: date | None = None


def _sums(books: Books, query: Select[*tuple[Any, ...]]) -> Counter[Any]:
    """Runs the query, and maps each row's other columns to its last one."""
    return Counter({tuple(row[:-1]): int(row[-1]) for row in books.connection.execute(query)})


def each_by_day(
    books: Books, keys: Sequence[Any], amounts: Mapping[str, Any], *where: Any
) -> dict[str, Counter[Any]]:
    """Computes several sums in one query. `keys` must begin with a day and a currency column."""
    query = select(*keys, *map(func.sum, amounts.values())).where(books.during(keys[0]), *where)
    rows = books.connection.execute(query.group_by(*keys)).all()
    return {
        name: Counter({tuple(row[: len(keys)]): int(row[place]) for row in rows})
        for place, name in enumerate(amounts, len(keys))
    }


def by_day(books: Books, keys: Sequence[Any], amount: Any, *where: Any) -> Counter[Any]:
    return each_by_day(books, keys, {"sum": amount}, *where)["sum"]


def compare(subject: str, expected: Counter[Any], found: Counter[Any]) -> Iterator[Comparison]:
    for key in sorted(expected.keys() | found.keys()):
        day, currency, *game = key
        yield Comparison(" in ".join([subject, *game]), expected[key], found[key], currency, day)


def _sum_players_days(books: Books) -> PlayerSums:
    c = player_days.c
    amounts = {name: c[name] for name in _LEDGER_SIDE_OF} | {"revenue": c.ggr + c.corrections}
    return each_by_day(books, (c.day, c.currency), amounts, c.real)


def revenue_and_flows(books: Books) -> Iterator[Comparison]:
    """Both checks, with one pass over the players' days."""
    summed = _sum_players_days(books)
    yield from daily_revenue(books, summed)
    yield from flows(books, summed)


def daily_revenue(books: Books, summed: PlayerSums | None = None) -> Iterator[Comparison]:
    game, ledger = game_days.c, ledger_days.c
    each_game, ggr = (game.day, game.currency, game.game), game.staked - game.paid
    yield from compare(
        "revenue by player",
        by_day(books, each_game[:2], ggr),
        (summed or _sum_players_days(books))["revenue"],
    )
    yield from compare(
        "the ledger's revenue",
        by_day(books, each_game, ggr),
        by_day(
            books,
            (ledger.day, ledger.currency, ledger.game),
            ledger.credit - ledger.debit,
            ledger.book == "revenue",
        ),
    )


def _revenue(books: Books) -> Iterator[Comparison]:
    yield from daily_revenue(books)
    game, seat = game_days.c, rounds.c
    each_game = (game.day, game.currency, game.game)
    each_seat = (seat.ended_day, seat.currency, seat.game)
    counted = {"rounds": seat.endings, "staked": seat.staked, "paid": seat.paid}
    summed = {name: game[name] for name in counted}
    expected = each_by_day(books, each_game, summed, game.corrects_day.is_(None))
    found = each_by_day(books, each_seat, counted, seat.real, seat.settled)
    for name in counted:
        yield from compare(f"{name}, round by round,", expected[name], found[name])


def flows(books: Books, summed: PlayerSums | None = None) -> Iterator[Comparison]:
    ledger, moved = ledger_days.c, summed or _sum_players_days(books)
    booked = by_day(
        books, (ledger.day, ledger.currency, ledger.book, ledger.kind), ledger.credit - ledger.debit
    )
    for name, (book, sign, kinds) in _LEDGER_SIDE_OF.items():
        expected = Counter[Any]()
        for (day, currency, in_book, kind), amount in booked.items():
            if in_book == book and kind in kinds:
                expected[day, currency] += sign * amount
        if expected or any(moved[name].values()) or name not in _UNCOMMON:
            yield from compare(f"players' {name}", expected, moved[name])


def _continuity(books: Books) -> Iterator[Comparison]:
    c = player_days.c
    closed_with = [
        func.lag(c[f"closing_{held}"], 1, 0).over(partition_by=c.player, order_by=c.day).label(held)
        for held in HELD
    ]
    rows = (
        select(player_days, *closed_with)
        .where(c.real, c.day <= books.last, books.of_wallet(player_days))
        .subquery()
    )
    in_period = select(rows).where(rows.c.day >= books.first)
    for row in books.rows(in_period.order_by(rows.c.day, rows.c.player)):
        for held in HELD:
            # Only an account on a wallet can be owed anything.
            if held == "owed" and not (row[held] or row["opening_owed"]):
                continue
            subject = f"opening {held} of player {row['player']}"
            yield Comparison(
                subject, row[held], row[f"opening_{held}"], row["currency"], row["day"]
            )


def closed_days(books: Books) -> Iterator[Comparison]:
    if books.wallet is not None:
        # A day's closing records the totals of the whole house.
        return
    now = daily_totals(books.connection, books.first, books.last)
    closed = select(days.c.day, days.c.totals).where(books.during(days.c.day), days.c.totals != "")
    for day, text in books.connection.execute(closed.order_by(days.c.day)).all():
        then = {each.currency: each for each in msgspec.json.decode(text, type=list[DayTotals])}
        found = {each.currency: each for each in now.get(day, ())}
        for currency in sorted(then.keys() | found.keys()):
            both = [side.get(currency, DayTotals(currency)) for side in (then, found)]
            for name in DayTotals.__struct_fields__[1:]:
                recorded, counted = (getattr(totals, name) for totals in both)
                yield Comparison(f"{name} of the closed day", recorded, counted, currency, day)


def _accounts(books: Books) -> Iterator[Comparison]:
    """Compares each account with the ledger as they are now, whatever the report's period."""
    totals = Counter[tuple[str, str]]()
    latest, at_the_end = replace(books, last=date.max).last_days_of_players()
    query = (
        select(
            players,
            *(func.coalesce(latest.c[f"closing_{h}"], 0).label(f"ledger_{h}") for h in HELD),
        )
        .select_from(players)
        .outerjoin(latest, at_the_end)
        .where(is_real(players.c), books.of_wallet(players))
    )
    for row in books.rows(query.order_by(players.c.position)):
        account = books.casino.load(row["id"], row["version"]).state
        if not isinstance(account, Account):
            yield Comparison(f"accounts in the log for player {row['id']}", 1, 0)
            continue
        code, whose = account.currency.code, f"of player {account.id}"
        yield Comparison(f"listed balance {whose}", account.balance, row["balance"], code)
        if account.wallet:
            yield Comparison(f"listed sum owed {whose}", account.wallet.owed, row["owed"], code)
        for held, book, amount in (
            ("balance", "balances", account.balance),
            ("in_play", "in-play", _round_net(books, account)),
            ("pending", "pending", account.pending_withdrawals),
            ("debt", "debts", account.debt),
            *([("owed", "owed", account.wallet.owed)] if account.wallet else []),
        ):
            totals[code, book] += amount
            yield Comparison(f"{held} {whose}", amount, row[f"ledger_{held}"], code)
    yield from against_the_ledger(books, totals)


def against_the_ledger(books: Books, totals: Counter[tuple[str, str]]) -> Iterator[Comparison]:
    """`totals` are what the accounts hold, by currency and book."""
    ledger = ledger_days.c
    keys = (ledger.currency, ledger.book)
    net = select(*keys, func.sum(ledger.credit - ledger.debit)).where(books.of_wallet(ledger_days))
    booked = _sums(books, net.group_by(*keys))
    for code in sorted({code for code, _ in (*totals, *booked)}):
        for book, sign in (("balances", 1), ("in-play", 1), ("pending", 1), ("debts", -1)):
            yield Comparison(
                f"the book {book}", totals[code, book], sign * booked[code, book], code
            )
        if (code, "owed") in booked or totals[code, "owed"]:
            yield Comparison("the book owed", totals[code, "owed"], booked[code, "owed"], code)
        everything = sum(amount for (currency, _), amount in booked.items() if currency == code)
        yield Comparison("credits less debits", 0, everything, code)


def _each_wallet(books: Books) -> Iterator[Comparison]:
    """Compares each wallet's books with its transfers as they are now, whatever the period."""
    c, expected = ledger_days.c, transferred(books)
    keys = (c.wallet, c.currency, c.book)
    net = select(*keys, func.sum(c.credit - c.debit)).where(books.of_wallet(ledger_days))
    booked = _sums(books, net.where(c.book.in_(("owed", "wallets"))).group_by(*keys))
    for key in sorted(expected.keys() | booked.keys()):
        wallet, code, book = key
        yield Comparison(f"the book {book} of {wallet}", expected[key], booked[key], code)


def _round_net(books: Books, account: Account) -> int:
    c = rounds.c
    query = select(c.staked - c.paid).where(c.id == account.open_round, c.player == account.id)
    return (account.open_round and books.connection.scalar(query)) or 0


def _endings(books: Books) -> Iterator[Comparison]:
    """Checks that each round ended once. One both refunded and paid would still balance."""
    c = rounds.c
    live = and_(c.opened_day <= books.last, or_(c.ended_day.is_(None), c.ended_day >= books.first))
    # A round has ended unless its player's account is still waiting on it.
    expected = case((players.c.open_round == c.id, 0), else_=1).label("expected")
    query = select(c.id, c.player, c.ended_day, c.endings, c.account_endings, expected)
    query = (
        query.join(players, players.c.id == c.player)
        .where(live, books.of_wallet(rounds))
        .order_by(c.position)
    )
    for row in books.rows(query):
        for column, where in (("endings", "its stream"), ("account_endings", row["player"])):
            subject = f"endings of round {row['id']} in {where}"
            yield Comparison(subject, row["expected"], row[column], day=row["ended_day"])


_CHECKS: dict[str, Callable[[Books], Iterator[Comparison]]] = {
    "revenue by player equals revenue by game": _revenue,
    "money moved by player equals the ledger's": flows,
    "each day opens as the last one closed": _continuity,
    "closed days are as they were recorded": closed_days,
    "the ledger equals the accounts": _accounts,
    "each wallet's books equal its transfers": _each_wallet,
    "every round ended exactly once": _endings,
}


def _reconcile(books: Books) -> ReportContent:
    rows: list[Row] = []
    for name, check in _CHECKS.items() if books.first <= books.last else ():
        compared = differing = 0
        named: list[Row] = []
        for comparison in check(books):
            compared += 1
            if variance := comparison.found - comparison.expected:
                differing += 1
                if differing <= MOST_VARIANCES_NAMED:
                    line = {"check": name, "result": "variance", "variance": variance}
                    named.append(line | comparison._asdict())
        summary = f"{differing:,} of {compared:,} figures differ"
        if compared:
            result = {"result": "failed"} if differing else {"result": "ok", "variance": 0}
            rows += [{"check": name, "subject": summary} | result, *named]
    notes = [f"Amounts are in minor units. A check names up to {MOST_VARIANCES_NAMED} variances."]
    return ReportContent(rows, notes, failed=any(row["result"] != "ok" for row in rows))


RECONCILIATION = ReportDefinition(
    "Reconciliation",
    [
        *(Column("check", "Check"), Column("result", "Result"), Column("subject", "What")),
        *(DAY, CURRENCY, Column("expected", "Expected", "count")),
        *(Column("found", "Found", "count"), Column("variance", "Variance", "count")),
    ],
    _reconcile,
)
