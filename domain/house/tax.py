"""The one stream of what a tax return needs beyond duty rates: its terms, and exchange rates.

It lies apart from the house, which every bet reads, because it grows with each rate.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.money import Currency
from domain.refusals import BadInput

TAX = "0" * 31 + "b"
LONGEST_RATE_DAYS = 366

Losses = Literal["floor", "carry-forward"]


class TaxTerms(Struct, frozen=True):
    reporting_currency: Currency | None = None
    losses: Losses = "floor"


class TaxTermsPublished(Event, frozen=True):
    """They hold from the month that begins on `since`, or else from the casino's first day."""

    topic = "tax.terms_published"
    terms: TaxTerms
    since: date | None


class RatePublished(Event, frozen=True):
    """One major unit of `currency` is worth `rate` of `into`, on both days and those between.

    `correction` says why it replaces an earlier rate for any of those days.
    """

    topic = "tax.rate_published"
    currency: str
    into: str
    first_day: date
    last_day: date
    rate: Decimal
    correction: str | None

    def days(self) -> Iterator[date]:
        return map(
            date.fromordinal, range(self.first_day.toordinal(), self.last_day.toordinal() + 1)
        )


class Tax(Struct, frozen=True):
    terms: tuple[TaxTermsPublished, ...] = ()
    rates: tuple[RatePublished, ...] = ()

    def terms_in(self, month: date) -> TaxTerms:
        begun = (each for each in reversed(self.terms) if (each.since or month) <= month)
        return next((each.terms for each in begun), TaxTerms())

    def rates_by_day(self) -> dict[tuple[str, str, date], RatePublished]:
        """By currency, the currency converted into, and day. A later rate replaces an earlier."""
        return {(each.currency, each.into, day): each for each in self.rates for day in each.days()}


def evolve(tax: Tax | None, recorded: Recorded) -> Tax:
    tax = tax or Tax()
    match recorded.event:
        case TaxTermsPublished() as terms:
            return replace(tax, terms=(*tax.terms, terms))
        case RatePublished() as rate:
            return replace(tax, rates=(*tax.rates, rate))
    raise BrokenStream(f"the tax stream cannot have {recorded.event.topic}")


def publish_terms(tax: Tax, wanted: TaxTermsPublished | None, today: date) -> list[Event]:
    """Later terms begin with this month unless a day is named, so that no filed return changes."""
    if not tax.terms:
        return [wanted] if wanted else []
    latest, wanted = tax.terms[-1], wanted or TaxTermsPublished(TaxTerms(), None)
    if wanted.terms == latest.terms and wanted.since in (None, latest.since):
        return []
    return [replace(wanted, since=wanted.since or today.replace(day=1))]


def publish_rates(tax: Tax, wanted: Sequence[RatePublished], today: date) -> list[Event]:
    """Raises BadInput for a rate that would change a past day's and is not called a correction."""
    in_force = tax.rates_by_day()
    events: list[Event] = []
    for index, rate in enumerate(wanted):
        known = {day: in_force.get((rate.currency, rate.into, day)) for day in rate.days()}
        differing = {day: old for day, old in known.items() if not old or old.rate != rate.rate}
        for day, old in differing.items():
            # Until its month is over, a rate may be cut short by one that begins later.
            is_cut_short = old and old.first_day < rate.first_day and day >= today.replace(day=1)
            if old and day < today and not (rate.correction or is_cut_short):
                raise BadInput(
                    f"exchange_rates[{index}]",
                    f"the log already has the rate {old.rate} for {rate.currency} on {day}:"
                    ' to replace it, add correction = "the reason"',
                )
        events += [rate] if differing else []
    return events


def rounded(amount: Fraction) -> int:
    """To the nearest whole number, with a half going away from zero."""
    size = int(abs(amount) + Fraction(1, 2))
    return -size if amount < 0 else size


def converted(amount: int, source: Currency, target: Currency, rate: Decimal) -> int:
    return rounded(amount * Fraction(rate) * Fraction(10) ** (target.exponent - source.exponent))


def duty_on(amount: int, percent: Decimal) -> int:
    return rounded(amount * Fraction(percent) / 100)


def set_off(loss: int, revenues: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """For each revenue in turn: the loss before it, what is taxable, and the loss after it."""
    for revenue in revenues:
        yield loss, max(0, revenue - loss), (loss := max(0, loss - revenue))
