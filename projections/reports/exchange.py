"""Converting a report's amounts at the rates that the log had at the report's position."""

from datetime import date
from decimal import Decimal
from functools import reduce

from domain.house import tax
from domain.house.tax import TAX, RatePublished, Tax
from domain.money import Currency
from domain.refusals import NotNow
from projections.reports.books import Books
from projections.reports.report import Column, Section

ROUNDING = (
    "Each day's stakes and payouts of a game are converted at that day's rate, and each is rounded"
    " to the nearest minor unit, a half away from zero. A correction is converted at the rate of"
    " the day that it corrects."
)
_COLUMNS = (
    *(Column("played_in", "One unit of"), Column("rate", "Is worth"), Column("currency", "In")),
    *(Column("first_day", "From", "day"), Column("last_day", "To", "day")),
)


class Exchange:
    def __init__(self, books: Books) -> None:
        self.tax: Tax = reduce(tax.evolve, books.events_of(TAX), Tax())
        self._rates, self._exponents = self.tax.rates_by_day(), books.exponents()
        self._is_listed = bool(books.options.totals)
        self._used: dict[RatePublished, None] = {}

    def convert(self, amount: int, code: str, into: Currency, day: date) -> int:
        rate = Decimal(1) if code == into.code else self._rate(code, into.code, day)
        return tax.converted(amount, Currency(code, self._exponents[code]), into, rate)

    def sections(self) -> list[Section]:
        """The rates that have been used so far, if any were. They go with the totals."""
        rows = [
            {"played_in": each.currency, "rate": f"{each.rate:f}", "currency": each.into}
            | {"first_day": each.first_day.isoformat(), "last_day": each.last_day.isoformat()}
            for each in sorted(self._used, key=lambda each: (each.currency, each.first_day))
        ]
        return (
            [Section("rates", "Exchange rates", _COLUMNS, rows)] if rows and self._is_listed else []
        )

    def _rate(self, code: str, into: str, day: date) -> Decimal:
        if (published := self._rates.get((code, into, day))) is None:
            raise NotNow(
                "missing-rate",
                f"the log has no rate from {code} to {into} for {day}:"
                " add one to `exchange_rates` in the settings, and restart a server",
            )
        self._used[published] = None
        return published.rate
