"""The duty that is due for each month, once losses have been floored or carried forward."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import groupby

from domain.house.calendar import ONE_DAY, last_of_month
from domain.house.tax import Tax, duty_on, set_off
from projections.reports.books import CURRENCY, Books, ReportContent, ReportDefinition, money
from projections.reports.exchange import ROUNDING, Exchange
from projections.reports.report import Column
from projections.reports.revenue import daily_revenue, in_currency
from projections.reports.summing import MONTH, Summing
from projections.reports.unbooked import notes_on_test_accounts
from projections.storage.rows import Row

_SUMS = ("rounds", "staked", "paid", "ggr")
_ON_LOSSES = {
    "floor": "A losing month owes no duty, and its loss is not carried forward.",
    "carry-forward": "A losing month owes no duty, and its loss is set against later months.",
}
_PART = (
    "Play in other currencies is left out, and nothing is converted: this is not the whole return."
)
_NOTE = (
    "GGR is that of the revenue report, net of corrections. Duty is worked out once on each row's"
    " taxable sum, to the nearest minor unit, so it can differ from the sum of that report's days."
)


def _tax_return(books: Books) -> ReportContent:
    exchange, first_month = Exchange(books), books.first.replace(day=1)
    since = _start_of_carrying(exchange.tax, first_month, books.house.calendar.eras[0].first_day)
    months = list(_months(replace(books, first=since), exchange))
    rows = [row for row in months if row["month"] >= f"{first_month:%Y-%m}"]
    reporting = exchange.tax.terms_in(books.last.replace(day=1)).reporting_currency
    notes = [
        *[_PART] * bool(reporting and books.options.currency),
        *dict.fromkeys(_ON_LOSSES[row["losses"]] for row in rows),
        _NOTE,
        *[ROUNDING] * bool(reporting and not books.options.currency),
        *notes_on_test_accounts(books),
    ]
    return ReportContent(rows, notes, sections=exchange.sections())


def _start_of_carrying(tax: Tax, month: date, began: date) -> date:
    """The first month whose loss could reach this one."""
    while month > began:
        earlier = (month - ONE_DAY).replace(day=1)
        if tax.terms_in(earlier).losses != "carry-forward":
            break
        month = earlier
    return month


def _months(books: Books, exchange: Exchange) -> Iterator[Row]:
    losses, month = Counter[str](), books.first
    while month <= books.last:
        terms, last = exchange.tax.terms_in(month), min(books.last, last_of_month(month))
        days = daily_revenue(replace(books, first=month, last=last))
        if terms.reporting_currency and not books.options.currency:
            days = in_currency(days, terms.reporting_currency, exchange)
        parts: defaultdict[tuple[str, Decimal], Counter[str]] = defaultdict(Counter)
        for day in days:
            parts[day["currency"], day["percent"]].update({name: day[name] for name in _SUMS})
        # Losing parts come first, so that they are set against the rest of their own month.
        in_turn = sorted(parts, key=lambda key: (key[0], parts[key]["ggr"] >= 0))
        for code, group in groupby(in_turn, key=lambda key: key[0]):
            keys = list(group)
            steps = set_off(losses[code], (parts[key]["ggr"] for key in keys))
            for key, (before, taxable, after) in zip(keys, steps, strict=True):
                losses[code] = 0 if terms.losses == "floor" and key == keys[-1] else after
                yield {
                    **{"month": f"{month:%Y-%m}", "currency": code, "losses": terms.losses},
                    **{name: parts[key][name] for name in _SUMS},
                    **{"loss_brought_forward": before, "taxable": taxable},
                    **{"duty_percent": float(key[1]), "duty": duty_on(taxable, key[1])},
                    "loss_carried_forward": losses[code],
                }
        if terms.losses == "floor":
            losses.clear()
        month = last + ONE_DAY


TAX_RETURN = ReportDefinition(
    "Tax return",
    [
        *(MONTH, CURRENCY, Column("rounds", "Rounds", "count")),
        *money(staked="Staked", paid="Paid", ggr="GGR"),
        *money(loss_brought_forward="Loss brought forward", taxable="Taxable"),
        Column("duty_percent", "Duty rate", "percent"),
        *money(duty="Duty due", loss_carried_forward="Loss carried forward"),
    ],
    _tax_return,
    takes=("currency", "totals"),
    summing=Summing(opening=["loss_brought_forward"], closing=["loss_carried_forward"]),
    is_of_whole_months=True,
)
