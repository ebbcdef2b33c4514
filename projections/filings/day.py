"""One closed day, in the neutral records that every country's filing is made from."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby

import msgspec
from sqlalchemy import ColumnElement, func, select

from domain.accounts.session import Session
from domain.house.days import DayTotals
from domain.money import Currency
from domain.refusals import NotNow
from domain.rounds.round import Round
from infra.system.ids import derived_id
from projections.filings.editions import editions_of
from projections.filings.records import FilingDay, Sitting
from projections.filings.times import BookedTimes
from projections.reports.books import Books
from projections.storage.rows import Row
from projections.storage.schema import audit, days, ledger_days, rounds

LONGEST_PAUSE_MS = 30 * 60_000


def filing_day(books: Books, day: date) -> FilingDay:
    connection = books.connection
    closed = connection.scalar(select(days.c.totals).where(days.c.day == day))
    if not closed:
        raise NotNow("day-not-closed", f"{day} is not a closed gaming day")
    _check_totals(msgspec.json.decode(closed, type=list[DayTotals]), books, day)
    in_use = select(ledger_days.c.currency).where(ledger_days.c.day <= day).distinct()
    exponents = books.exponents()
    currencies = {code: Currency(code, exponents[code]) for code in connection.scalars(in_use)}
    times = BookedTimes(books)

    def sittings() -> Iterator[Sitting]:
        for run in _runs(books, times, day):
            yield _sitting(books, run, currencies, _id_of(run))
        yield from _corrections(books, times, day, currencies)

    # Uses today's policy, so that a licence number entered after the day closed still counts.
    policy = books.house.policy
    return FilingDay(
        day,
        books.house.log_id,
        policy.operator,
        policy.licence,
        policy.website,
        sorted(currencies.values()),
        sittings,
        editions_of(books, day),
    )


def _check_totals(closed: list[DayTotals], books: Books, day: date) -> None:
    c = rounds.c
    query = select(c.currency, func.count(), func.sum(c.staked), func.sum(c.paid))
    query = query.where(c.real, c.settled, c.ended_day == day).group_by(c.currency)
    found = {(code, *map(int, sums)) for code, *sums in books.connection.execute(query)}
    if found != {
        (each.currency, each.rounds, each.staked, each.paid) for each in closed if each.rounds
    }:
        raise NotNow("books-differ", f"the rounds of {day} differ from its totals: reconcile it")


def _runs(
    books: Books, times: BookedTimes, day: date, *only: ColumnElement[bool]
) -> Iterator[list[Row]]:
    c = rounds.c
    query = select(rounds).where(c.real, c.settled, c.ended_day == day, *only)
    for _, own in groupby(books.rows(query.order_by(c.player, c.position)), lambda r: r["player"]):
        running: dict[str, list[Row]] = {}
        for row in map(times.put_into, own):
            run = running.setdefault(row["game"], [])
            if run and row["opened_at_ms"] - run[-1]["played_at_ms"] > LONGEST_PAUSE_MS:
                yield run
                run = running[row["game"]] = []
            run.append(row)
        yield from running.values()


def _corrections(
    books: Books, times: BookedTimes, day: date, currencies: dict[str, Currency]
) -> Iterator[Sitting]:
    """For each sitting that the day's voids touched: its cancellation, and what is left of it."""
    c = rounds.c
    keys = (c.player, c.ended_day)
    touched = select(*keys).where(c.real, c.settled, c.voided_day == day).distinct()
    for player, played_on in map(dict.values, books.rows(touched.order_by(*keys))):
        for run in list(_runs(books, times, played_on, c.player == player)):
            voided = [row for row in run if row["voided_day"] == day]
            if not voided:
                continue
            earlier = [row["voided_day"] for row in run if (row["voided_day"] or date.max) < day]
            filed = [row for row in run if (row["voided_day"] or date.max) >= day]
            yield replace(
                _sitting(books, filed, currencies, _id_of(run, max(earlier, default=None))),
                cancelled_at_ms=max(row["voided_at_ms"] for row in voided),
                of_earlier_day=played_on < day,
            )
            if left := [row for row in filed if row["voided_day"] != day]:
                remainder = _sitting(books, left, currencies, _id_of(run, day))
                yield replace(remainder, of_earlier_day=played_on < day)


def _id_of(run: list[Row], corrected_on: date | None = None) -> str:
    correction = [corrected_on.isoformat()] if corrected_on else []
    return derived_id("sitting", run[0]["id"], run[0]["player"], *correction)


def _sitting(
    books: Books, run: list[Row], currencies: dict[str, Currency], sitting_id: str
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
        # A clock may have gone back meanwhile.
        began_at_ms=min(first["opened_at_ms"], run[-1]["played_at_ms"]),
        ended_at_ms=run[-1]["played_at_ms"],
        rounds=len(run),
        staked=sum(row["staked"] for row in run),
        paid=sum(row["paid"] for row in run),
        channel=session.channel if isinstance(session, Session) else None,
        software_version=opened.opening.software_version if isinstance(opened, Round) else "",
    )
