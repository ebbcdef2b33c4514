"""Gross gaming revenue, and the duty on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby

from sqlalchemy import select

from domain.house.tax import duty_on
from domain.money import Currency
from domain.refusals import NotNow
from projections.reports.books import (
    CURRENCY,
    DAY,
    GAME,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.exchange import ROUNDING, Exchange
from projections.reports.report import Column
from projections.reports.summing import Summing
from projections.reports.unbooked import notes_on_test_accounts
from projections.storage.rows import Row
from projections.storage.schema import game_days

_TOTALLED = {"staked": "staked", "paid": "paid", "ggr": "GGR", "duty": "duty"}
_NOTES = (
    "GGR is staked less paid, for the rounds that ended on the day. Each player's part in a shared"
    " round counts as a round.",
    "A correction takes back rounds that were voided after they had ended, at the duty rate of the"
    " day that it corrects. Duty is rounded to the nearest minor unit on each row.",
)
_MONTHS_DUTY = "A month's duty is the sum of its days'. The tax return gives what is due."


def daily_revenue(books: Books) -> Iterator[Row]:
    c = game_days.c
    query = select(game_days).where(books.during(c.day), c.rounds != 0)
    query = query.where(books.of_currency(game_days)).order_by(c.day)
    for day, rows in groupby(books.rows(query), key=lambda row: row["day"]):
        # Sorted here, because the two databases order text and nulls differently.
        for (currency, game, corrects), versions in groupby(sorted(rows, key=_key), key=_key):
            parts = [(row["rounds"], row["staked"], row["paid"]) for row in versions]
            rounds, staked, paid = map(sum, zip(*parts, strict=True))
            rate_day = date.fromisoformat(corrects) if corrects else day
            percent = books.policy_on(rate_day).duty_percent(rate_day, currency)
            yield {
                "day": day,
                "currency": currency,
                "game": game,
                "kind": "correction" if corrects else "play",
                "rounds": rounds,
                "staked": staked,
                "paid": paid,
                "ggr": staked - paid,
                "duty_percent": float(percent),
                "duty": duty_on(staked - paid, percent),
                "percent": percent,
                "rate_day": rate_day,
                "corrects_day": corrects or None,
            }


def in_currency(rows: Iterable[Row], into: Currency, exchange: Exchange) -> Iterator[Row]:
    for row in rows:
        code, day = row["currency"], row["rate_day"]
        staked, paid = (exchange.convert(row[name], code, into, day) for name in ("staked", "paid"))
        amounts = {"staked": staked, "paid": paid, "ggr": staked - paid}
        amounts["duty"] = duty_on(staked - paid, row["percent"])
        yield row | amounts | {"currency": into.code, "played_in": code}


def _converted(books: Books) -> ReportContent:
    exchange = Exchange(books)
    if (into := exchange.tax.terms_in(books.last.replace(day=1)).reporting_currency) is None:
        raise NotNow(
            "no-reporting-currency",
            f"the log names no reporting currency for {books.last:%Y-%m}:"
            " set `reporting_currency` under [tax] in the settings, and restart a server",
        )
    rows = list(in_currency(daily_revenue(books), into, exchange))
    columns = [*REVENUE.columns, Column("played_in", "Played in")]
    notes = [*_notes(books), ROUNDING]
    return ReportContent(rows, notes, sections=exchange.sections(), columns=columns)


def _notes(books: Books) -> list[str]:
    by_month = [_MONTHS_DUTY] if books.options.by == "month" else []
    return [*notes_on_test_accounts(books), *_NOTES, *by_month]


def _revenue(books: Books) -> ReportContent:
    """Builds the report. No row is a total, so that summing the rows counts nothing twice."""
    if books.options.convert:
        return _converted(books)
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in () if books.options.totals else daily_revenue(books):
        totals[row["currency"]].update({name: row[name] for name in _TOTALLED})
    exponents = books.exponents()
    lines = [
        f"Total for {code}: "
        + "; ".join(
            f"{words} {Currency(code, exponents[code]).format(sums[name])}"
            for name, words in _TOTALLED.items()
        )
        + "."
        for code, sums in sorted(totals.items())
    ]
    return ReportContent(daily_revenue(books), [*lines, *_notes(books)])


def _key(row: Row) -> tuple[str, str, str]:
    return row["currency"], row["game"], str(row["corrects_day"] or "")


REVENUE = ReportDefinition(
    "Gaming revenue",
    [
        *(DAY, CURRENCY, GAME, Column("kind", "Kind"), Column("rounds", "Rounds", "count")),
        *money(staked="Staked", paid="Paid", ggr="GGR"),
        Column("duty_percent", "Duty rate", "percent"),
        *money(duty="Duty"),
        Column("corrects_day", "Corrects", "day"),
    ],
    _revenue,
    takes=("by", "currency", "convert", "totals"),
    summing=Summing(keys=["played_in", "currency", "game", "kind", "percent"]),
)
