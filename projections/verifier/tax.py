"""Checks that a server published each exchange rate, and that none was changed in silence."""

from datetime import date
from decimal import Decimal

from domain.house.calendar import last_of_month
from domain.house.tax import LONGEST_RATE_DAYS, RatePublished
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry


class TaxRates:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._rates: dict[tuple[str, str, date], Decimal] = {}

    def follow(self, entry: Entry, last_cut: date | None) -> None:
        context, event = self._context, entry.event
        if not context.is_by_house():
            context.fail(entry, "only a server publishes tax terms and exchange rates")
        if not isinstance(event, RatePublished):
            return
        if not (
            event.rate > 0 and 0 <= (event.last_day - event.first_day).days < LONGEST_RATE_DAYS
        ):
            context.fail(entry, "this is no possible rate")
            return
        rates = {(event.currency, event.into, day): event.rate for day in event.days()}
        changed = [key[2] for key in rates if self._rates.get(key, event.rate) != event.rate]
        if changed and last_cut and last_of_month(changed[0]) <= last_cut and not event.correction:
            context.fail(entry, f"the rate for {changed[0]} is changed with no reason")
        self._rates |= rates
