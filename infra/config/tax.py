"""Reading `[tax]` and `[[exchange_rates]]` from the settings."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from domain.house.calendar import ONE_DAY, last_of_month
from domain.house.tax import LONGEST_RATE_DAYS, Losses, RatePublished, TaxTerms, TaxTermsPublished
from domain.refusals import BadInput
from domain.text import check_reason
from infra.config.currencies import check_currency, currency_named
from infra.config.known_to_log import KnownToLog
from infra.config.variants import read_section

_LARGEST_RATE, _MOST_DECIMALS = 10**9, 12


class TaxSection(Struct, frozen=True, forbid_unknown_fields=True):
    reporting_currency: str | None = None
    losses: Losses = "floor"
    since: date | None = field(default=None, name="from")


class RateSection(Struct, frozen=True, forbid_unknown_fields=True):
    currency: str
    since: date = field(name="from")
    rate: Decimal
    until: date | None = field(default=None, name="to")
    correction: str | None = None

    def __post_init__(self) -> None:
        rate = self.rate
        if not (
            rate.is_finite() and 0 < rate < _LARGEST_RATE and rate == round(rate, _MOST_DECIMALS)
        ):
            raise ValueError(
                f"rate must be above 0 and under {_LARGEST_RATE:,},"
                f" with at most {_MOST_DECIMALS} decimals"
            )


class TaxSettings(NamedTuple):
    terms: TaxTermsPublished | None
    rates: Sequence[RatePublished]


def read_tax(tax: dict[str, Any], rates: list[Any], known_to_log: KnownToLog) -> TaxSettings:
    section = read_section("tax", tax, TaxSection)
    if section.since and section.since.day != 1:
        raise BadInput("tax.from", "must be the first day of a month")
    code = section.reporting_currency
    if code is None and rates:
        raise BadInput("exchange_rates", "need `reporting_currency` under [tax]")
    into = None if code is None else currency_named(code, "tax.reporting_currency")
    terms = TaxTermsPublished(TaxTerms(into, section.losses), section.since) if tax else None
    sections = read_section("exchange_rates", rates, list[RateSection])
    return TaxSettings(terms, _dated(sections, code or "", known_to_log))


def _dated(
    sections: Sequence[RateSection], into: str, known_to_log: KnownToLog
) -> list[RatePublished]:
    """A rate with no `to` ends with its month at the latest, so that a stale one is never used."""
    rates = []
    for index, each in enumerate(sections):
        key, last = f"exchange_rates[{index}]", each.until or last_of_month(each.since)
        check_currency(each.currency, f"{key}.currency", known_to_log)
        if each.currency == into:
            raise BadInput(f"{key}.currency", "is the reporting currency, which needs no rate")
        if not 0 <= (last - each.since).days < LONGEST_RATE_DAYS:
            raise BadInput(f"{key}.to", f"must lie in the {LONGEST_RATE_DAYS} days from `from` on")
        reason = each.correction and check_reason(each.correction, f"{key}.correction")
        rates.append(RatePublished(each.currency, into, each.since, last, each.rate, reason))
    in_order = sorted(range(len(rates)), key=lambda at: (rates[at].currency, rates[at].first_day))
    for at, following in pairwise(in_order):
        rate, later = rates[at], rates[following]
        if rate.currency == later.currency and later.first_day <= rate.last_day:
            if sections[at].until or later.first_day == rate.first_day:
                cause = f"another rate for {rate.currency} covers {later.first_day}"
                raise BadInput(f"exchange_rates[{following}].from", cause)
            rates[at] = replace(rate, last_day=later.first_day - ONE_DAY)
    return rates
