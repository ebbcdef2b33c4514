"""The currencies that the log has accounts in. They outlast any change to ISO 4217."""

from collections.abc import Iterable

from msgspec import Struct

from domain.events import BrokenStream, Change, Event, Recorded
from domain.money import Currency

CURRENCIES = "0" * 31 + "c"


class CurrencyAdopted(Event, frozen=True):
    """Every later account in the currency has this exponent, so that their amounts add up."""

    topic = "currency.adopted"
    code: str
    exponent: int


class Currencies(Struct, frozen=True):
    exponents: dict[str, int] = {}


def evolve(currencies: Currencies | None, recorded: Recorded) -> Currencies:
    if not isinstance(event := recorded.event, CurrencyAdopted):
        raise BrokenStream(f"the currencies cannot have {event.topic}")
    return Currencies((currencies or Currencies()).exponents | {event.code: event.exponent})


def adopt(known: Currencies, used: Iterable[Currency]) -> Change:
    new = [each for each in used if each.code not in known.exponents]
    return Change(CURRENCIES, [CurrencyAdopted(*each) for each in new])
