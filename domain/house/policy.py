"""The operator's policy: the settings that shape the books, the reports and player protection.

It is published in the log, so that editing settings and rebuilding cannot change a filed figure.
"""

from datetime import date
from decimal import Decimal
from typing import Annotated

from msgspec import Meta, Struct, field

from domain.money import LARGEST_BALANCE
from domain.protection.safeguards import Safeguards

LONGEST_AML_DAYS = 90

_Amount = Annotated[int, Meta(ge=1, le=LARGEST_BALANCE)]


class DutyRate(Struct, frozen=True, forbid_unknown_fields=True):
    """A rate for one currency overrides the general ones."""

    since: date = field(name="from")
    percent: Decimal
    currency: str | None = None

    def __post_init__(self) -> None:
        percent = self.percent
        if not (percent.is_finite() and 0 <= percent <= 100 and percent == round(percent, 4)):
            raise ValueError("percent must be from 0 to 100, with at most four decimals")


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    large_win: _Amount = 1_000_000
    large_payment: _Amount = 1_000_000
    aml_amount: _Amount = 200_000
    aml_days: Annotated[int, Meta(ge=1, le=LONGEST_AML_DAYS)] = 7
    aml_least_play_percent: Annotated[int, Meta(ge=0, le=1000)] = 50


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    operator: str = "Unnamed operator"
    licence: str = ""
    website: str = ""
    time_zone: str = "UTC"
    cutoff_hour: int = 0
    duty: tuple[DutyRate, ...] = ()
    thresholds: Thresholds = Thresholds()
    currency_thresholds: dict[str, Thresholds] = {}
    jurisdiction: str = "default"
    protection: Safeguards = Safeguards()

    def thresholds_in(self, currency: str) -> Thresholds:
        return self.currency_thresholds.get(currency, self.thresholds)

    def duty_percent(self, day: date, currency: str) -> Decimal:
        rates = [r for r in self.duty if r.since <= day and r.currency in (None, currency)]
        if not rates:
            return Decimal(0)
        return max(rates, key=lambda rate: (rate.currency is not None, rate.since)).percent
