"""One closed day, in the neutral records that every country's filing is made from."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby

import msgspec
from sqlalchemy import ColumnElement, func, select

from domain.days import DayTotals
from domain.money import Currency
from domain.refusals import NotNow
from domain.round import Round
from domain.session import Session
from infra.ids import derived_id
from projections.filings.records import FilingDay, Sitting
from projections.reports.books import Books
from projections.rows import Row
from projections.tables import audit, days, ledger_days, rounds

LONGEST_PAUSE_MS = 30 * 60_000


def filing_day(books: Books, day: date) -> FilingDay:
    connection = books.connection
    closed = connection.scalar(select(days.c.totals).where(days.c.day == day))
    if not closed:
        raise NotNow("day-not-closed", f"{day} is not a closed gaming day")
    _check_against(msgspec.json.decode(closed, type=list[DayTotals]), books, day)
    in_use = select(ledger_days.c.currency).where(ledger_days.c.day <= day).distinct()
    exponents = books.exponents()
    currencies = {code: Currency(code, exponents[code]) for code in connection.scalars(in_use)}

    def sittings() -> Iterator[Sitting]:
        c = rounds.c
        for run in _runs(books, day):
            yield _sitting(books, run, currencies, _id_of(run), None)
        reversed_today = select(rounds).where(c.real, c.settled, c.voided_day == day)
        for row in books.rows(reversed_today.order_by(c.position)):
            own = (c.player == row["player"], c.game == row["game"])
            runs = list(_runs(books, row["ended_day"], *own))
            corrected = next(run for run in runs if row["id"] in (each["id"] for each in run))
            yield _sitting(books, [row], currencies, _id_of(corrected), row["voided_at_ms"])

    # Who files is asked today, so that a licence number entered late still counts.
    policy = books.house.policy
    return FilingDay(
        day,
        books.house.log_id,
        policy.operator,
        policy.licence,
        policy.website,
        sorted(currencies.values()),
        sittings,
    )


def _check_against(closed: list[DayTotals], books: Books, day: date) -> None:
    c = rounds.c
    query = select(c.currency, func.count(), func.sum(c.staked), func.sum(c.paid))
    query = query.where(c.real, c.settled, c.ended_day == day).group_by(c.currency)
    found = {(code, *map(int, sums)) for code, *sums in books.connection.execute(query)}
    if found != {
        (each.currency, each.rounds, each.staked, each.paid) for each in closed if each.rounds
    }:
        raise NotNow("books-differ", f"the rounds of {day} differ from its totals: reconcile it")


def _runs(books: Books, day: date, *only: ColumnElement[bool]) -> Iterator[list[Row]]:
    c = rounds.c
    query = select(rounds).where(c.real, c.settled, c.ended_day == day, *only)
    for _, own in groupby(books.rows(query.order_by(c.player, c.position)), lambda r: r["player"]):
        running: dict[str, list[Row]] = {}
        for row in own:
            run = running.setdefault(row["game"], [])
            if run and row["opened_at_ms"] - run[-1]["played_at_ms"] > LONGEST_PAUSE_MS:
                yield run
                run = running[row["game"]] = []
            run.append(row)
        yield from running.values()


def _id_of(run: list[Row]) -> str:
    return derived_id("sitting", run[0]["id"], run[0]["player"])


def _sitting(
    books: Books,
    run: list[Row],
    currencies: dict[str, Currency],
    sitting_id: str,
    cancelled_at_ms: int | None,
) -> Sitting:
    first = run[0]
    rule_set = books.house.rules_version(first["game"], first["rules_version"]).rule_set
    opened = books.casino.load(first["id"], version=1).state
    last_seen_in = (
        select(audit.c.session)
        .where(audit.c.player == first["player"], audit.c.session.is_not(None))
        .where(audit.c.position <= first["position"])
    )
    session_id = books.connection.scalar(last_seen_in.order_by(audit.c.position.desc()).limit(1))
    session = books.casino.load(session_id, version=1).state if session_id else None
    return Sitting(
        id=sitting_id,
        player=first["player"],
        game=first["game"],
        title=rule_set.title,
        family=rule_set.rules.family,
        currency=currencies[first["currency"]],
        began_at_ms=first["opened_at_ms"],
        ended_at_ms=run[-1]["played_at_ms"],
        rounds=len(run),
        staked=sum(row["staked"] for row in run),
        paid=sum(row["paid"] for row in run),
        channel=session.channel if isinstance(session, Session) else None,
        software_version=opened.opening.software_version if isinstance(opened, Round) else "",
        cancelled_at_ms=cancelled_at_ms,
    )
