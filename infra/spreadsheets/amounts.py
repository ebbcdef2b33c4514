"""Amounts of money as people type them: 1,234.50, 1.234,50 €, (10.00) or 1 000."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal, NamedTuple

from domain.money import LARGEST_BALANCE, Currency
from domain.text import quoted
from infra.spreadsheets.cells import Cell

DecimalMark = Literal[".", ","]

# By the word that a command line has for each.
DECIMAL_MARKS: dict[str | None, DecimalMark] = {"point": ".", "comma": ","}
LONGEST_AMOUNT = 64

_USUAL = re.compile(r"-?[0-9]{1,15}(?:([.,])[0-9]{1,2})?")
_PARTS = re.compile(r"([^0-9.,]*)([0-9.,](?:[0-9.,' ]*[0-9])?)([^0-9]*)")
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:[.,]([0-9]{1,20}))?[Ee]([-+]?[0-9]{1,2})")
_CODE = re.compile("[A-Z]{3}")
_LOOK_ALIKES = str.maketrans("\u2212\u2013\u2019\xa0\u202f\u2009", "--'   ")
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}


def _with_mark(mark: str, other: str) -> re.Pattern[str]:
    # Groups of two are India's: 1,00,000.
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{other}' ])(?:[0-9]{{2,3}}(?P=gap))*[0-9]{{3}}"
    return re.compile(rf"(?P<whole>[0-9]*|{grouped})(?:[{mark}](?P<decimals>[0-9]+))?")


_STYLES: dict[DecimalMark, re.Pattern[str]] = {".": _with_mark(".", ","), ",": _with_mark(",", ".")}


class TypedAmount(NamedTuple):
    """What a cell means if the decimal mark is a point, and if it is a comma."""

    text: str
    with_point: Decimal | None
    with_comma: Decimal | None
    currency: str | None = None


class AmountColumn:
    """`read` every cell before asking for a `value`, since any row may decide what 1,000 means.

    Both raise a ValueError that says what is wrong with the cell.
    """

    def __init__(self, mark: DecimalMark | None = None) -> None:
        self._given = mark
        self._seen: set[DecimalMark] = set()

    def read(self, cell: Cell) -> TypedAmount:
        if isinstance(cell, Decimal):
            return TypedAmount(str(cell), cell, cell)
        amount = _typed(cell)
        if amount.with_point is None or amount.with_comma is None:
            mark: DecimalMark = "," if amount.with_point is None else "."
            if self._given not in (None, mark):
                raise ValueError(f"{quoted(cell)} does not have {self._given!r} as decimal mark")
            self._seen.add(mark)
        return amount

    def value(self, amount: TypedAmount) -> Decimal:
        text, with_point, with_comma, _ = amount
        if with_point is None or with_comma is None or with_point == with_comma:
            return with_point or with_comma or Decimal(0)
        marks = {self._given} if self._given else self._seen
        if len(marks) != 1:
            either = " or ".join(f"{each.normalize():f}" for each in (with_point, with_comma))
            raise AmbiguousAmount(f"{quoted(text)} is ambiguous: it could be {either}")
        return with_point if "." in marks else with_comma


class AmbiguousAmount(ValueError):
    """Nothing in the column shows which mark is the decimal one."""


def minor_units(value: Decimal, currency: Currency) -> int:
    # As a ratio, because decimal arithmetic would round a long number.
    numerator, denominator = value.as_integer_ratio()
    amount, rest = divmod(numerator * 10**currency.exponent, denominator)
    if rest:
        raise ValueError(f"{value} has more decimals than {currency.code}'s {currency.exponent}")
    if abs(amount) > LARGEST_BALANCE:
        raise ValueError(f"{value} is too large an amount")
    return int(amount)


def _typed(text: str) -> TypedAmount:
    # Nearly every cell of a long file is this simple, and the general way is five times slower.
    if usual := _USUAL.fullmatch(text):
        value, mark = Decimal(text.replace(",", ".")), usual[1]
        return TypedAmount(text, None if mark == "," else value, None if mark == "." else value)
    if scientific := _SCIENTIFIC.fullmatch(text):
        # A spreadsheet saves a number as it shows it, so the cents may be gone.
        if len(scientific[1] or "") < int(scientific[2]) + 2:
            raise ValueError(f"{quoted(text)} may have been rounded: write the amount in full")
        value = Decimal(text.replace(",", "."))
        return TypedAmount(text, value, value)
    tidy = text[:LONGEST_AMOUNT].translate(_LOOK_ALIKES)
    if len(text) <= LONGEST_AMOUNT and (parts := _PARTS.fullmatch(tidy.removeprefix("'"))):
        around = f"{parts[1]} {parts[3]}"
        code = _CODE.search(around)
        rest = _CODE.sub("", around, count=1)
        # Spaces, marks of writing direction and currency symbols say nothing about the number.
        signs = "".join(c for c in rest if unicodedata.category(c) not in ("Zs", "Cf", "Sc"))
        readings = [_reading(style, parts[2], _SIGNS.get(signs)) for style in _STYLES.values()]
        if readings != [None, None]:
            return TypedAmount(text, readings[0], readings[1], code[0] if code else None)
    raise ValueError(f"{quoted(text)} is not an amount such as 1234.50")


def _reading(style: re.Pattern[str], digits: str, sign: int | None) -> Decimal | None:
    if sign is None or not (found := style.fullmatch(digits)):
        return None
    whole = found["whole"].replace(found["gap"] or " ", "")
    return Decimal(f"{'-' if sign < 0 else ''}{whole or 0}.{found['decimals'] or ''}")
