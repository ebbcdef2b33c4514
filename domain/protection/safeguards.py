"""The protection that the house gives every player, and each jurisdiction's preset for it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS

LONGEST_EXCLUSION_DAYS = 36_500
LONGEST_CHECK_MINUTES = 24 * 60

Kind = Literal["deposit", "stake", "loss"]
Period = Literal["day", "week", "month"]

KINDS: tuple[Kind, ...] = ("deposit", "stake", "loss")
# Periods roll, so there is no midnight around which a limit could be spent twice.
PERIODS_MS: dict[Period, int] = {"day": DAY_MS, "week": 7 * DAY_MS, "month": 30 * DAY_MS}


class Limit(Struct, frozen=True):
    kind: Kind
    period: Period
    amount: int


class Safeguards(Struct, frozen=True, forbid_unknown_fields=True):
    """The house's protection settings. Zero turns off the wait between rounds or reality checks."""

    seconds_between_rounds: Annotated[int, Meta(ge=0, le=3600)] = 0
    reality_check_minutes: Annotated[int, Meta(ge=0, le=LONGEST_CHECK_MINUTES)] = 0
    indefinite_exclusion_days: Annotated[int, Meta(ge=1, le=LONGEST_EXCLUSION_DAYS)] = 184
    limits: dict[str, tuple[Limit, ...]] = {}

    def limits_in(self, currency: str) -> tuple[Limit, ...]:
        return self.limits.get(currency, ())


JURISDICTIONS = {
    "default": Safeguards(),
    "great-britain": Safeguards(seconds_between_rounds=5, reality_check_minutes=60),
}
