"""ISO 4217 currencies, from the standard's own table."""

from collections.abc import Mapping

import iso4217

from domain.money import PLAY_MONEY, Currency
from domain.text import quoted
from infra.config.known_to_log import KnownToLog, Unlisted

_EXPONENTS: dict[str, int | None] = {entry.code: entry.exponent for entry in iso4217.Currency}
LISTED_EXPONENTS = {
    **{code: exponent for code, exponent in _EXPONENTS.items() if exponent is not None},
    PLAY_MONEY.code: PLAY_MONEY.exponent,
}


def currency_named(code: str, field: str = "currency") -> Currency:
    if code not in _EXPONENTS:
        raise Unlisted(field, f"{quoted(code)} is not an ISO 4217 code such as EUR or JPY")
    exponent = _EXPONENTS[code]
    if exponent is None:
        raise Unlisted(field, f"ISO 4217 gives {code} no minor unit to count in")
    return Currency(code, exponent)


def currency_for_account(code: str, adopted: Mapping[str, int]) -> Currency:
    """Prefers the exponent recorded in the log, even if ISO 4217 has changed since."""
    if code in adopted and code != PLAY_MONEY.code:
        return Currency(code, adopted[code])
    return currency_named(code)


def check_currency(code: str, field: str, known_to_log: KnownToLog) -> None:
    if code == PLAY_MONEY.code or not known_to_log.has_currency(code):
        currency_named(code, field)
