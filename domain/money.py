"""Money is an integer count of a currency's minor unit. Nothing is ever rounded."""

from typing import NamedTuple

from domain.refusals import BadInput

# Both stay well inside 2**53, so a JavaScript client reads every amount exactly.
LARGEST_AMOUNT = 10**12
LARGEST_BALANCE = 10**15


class Currency(NamedTuple):
    code: str
    exponent: int

    def format(self, amount: int) -> str:
        major, minor = divmod(abs(amount), 10**self.exponent)
        fraction = f".{minor:0{self.exponent}}" if self.exponent else ""
        return f"{'-' if amount < 0 else ''}{major:,}{fraction} {self.code}"


# Not an ISO 4217 code, so no real account can be opened in it.
PLAY_MONEY = Currency("FUN", 2)


def check_amount(field: str, amount: int) -> None:
    if not 0 < amount <= LARGEST_AMOUNT:
        raise BadInput(field, f"must be from 1 to {LARGEST_AMOUNT}")


def share(amount: int, numerator: int, denominator: int) -> int:
    """Returns that fraction of the amount. Rule sets are checked at load so that it is whole."""
    part, remainder = divmod(amount * numerator, denominator)
    if remainder:
        raise ArithmeticError(f"{numerator}/{denominator} of {amount} is not a whole amount")
    return part
