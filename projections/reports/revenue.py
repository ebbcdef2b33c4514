"""Gross gaming revenue, and the duty on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby

from sqlalchemy import select

from domain.money import Currency
from projections.reports.books import (
    CURRENCY,
    DAY,
    GAME,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.report import Column
from projections.storage.rows import Row
from projections.storage.schema import game_days

_TOTALLED = {"staked": "staked", "paid": "paid", "ggr": "GGR", "duty": "duty"}
_NOTES = (
    "GGR is staked less paid, for the rounds that ended on the day. Each player's part in a shared"
    " round counts as a round.",
    "A correction takes back rounds that were voided after they had ended, at the duty rate of the"
    " day that it corrects. Duty is rounded to the nearest minor unit on each row.",
)


def _rows(books: Books) -> Iterator[Row]:
    c = game_days.c
    query = select(game_days).where(books.during(c.day), c.rounds != 0).order_by(c.day)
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
                "duty": int(((staked - paid) * percent / 100).quantize(Decimal(1), ROUND_HALF_UP)),
                "corrects_day": corrects or None,
            }


def _revenue(books: Books) -> ReportContent:
    """Builds the report. Totals go in the notes, so that summing the rows counts nothing twice."""
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in _rows(books):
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
    return ReportContent(_rows(books), [*lines, *_NOTES])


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
)
