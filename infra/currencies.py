"""ISO 4217 currencies, from the standard's own table."""

import iso4217

from domain.money import Currency
from domain.refusals import BadInput
from domain.text import quoted

_EXPONENTS: dict[str, int | None] = {entry.code: entry.exponent for entry in iso4217.Currency}


def currency_named(code: str, field: str = "currency") -> Currency:
    if code not in _EXPONENTS:
        raise BadInput(field, f"{quoted(code)} is not an ISO 4217 code such as EUR or JPY")
    exponent = _EXPONENTS[code]
    if exponent is None:
        raise BadInput(field, f"ISO 4217 gives {code} no minor unit to count in")
    return Currency(code, exponent)
