"""Turns a row's cells into a customer, or names each cell that is wrong."""

import re
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from domain.accounts.importing import Customer
from domain.money import Currency
from domain.protection.safeguards import PERIODS_MS, Limit
from domain.refusals import BadInput
from domain.text import check_external_id, quoted
from infra.config.currencies import currency_for_account
from infra.customer_lists.columns import AMOUNTS, LIMITS, USED, currency_in_title
from infra.customer_lists.listing import CustomerList
from infra.spreadsheets.amounts import AmbiguousAmount, minor_units
from infra.spreadsheets.cells import Cell, text_of
from infra.spreadsheets.dates import AmbiguousDate
from infra.spreadsheets.table import plain

_STATUSES = {"active": "active", "frozen": "frozen", "closed": "closed"}
_YES_OR_NO = {"yes": True, "no": False, "true": True, "false": False}
_YES_OR_NO |= {"y": True, "n": False, "1": True, "0": False}
_INDEFINITE = ("indefinite", "indefinitely")
_MAY_BE_NEGATIVE = ("balance", *(name for name, (kind, _) in USED.items() if kind == "loss"))
# A month may have less than a week, if the earlier system's months began on the first.
_PARTS_AND_WHOLES = [
    *((f"{kind}_used_day", f"{kind}_used_week") for kind in ("deposit", "stake")),
    *((f"{kind}_used_day", f"{kind}_used_month") for kind in ("deposit", "stake")),
    *((f"loss_used_{period}", f"stake_used_{period}") for period in PERIODS_MS),
]
_ROUNDED_ID = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+", re.IGNORECASE)
# What exports and failed formulas leave. As a person, it would tie strangers together.
_PLACEHOLDER = re.compile(r"null|none|unknown|nan|n/a|-+|\\N|#[A-Z/0]+[!?]|#N/A", re.IGNORECASE)
# Systems write 9999-12-31 for "never ends", and that would overflow in some zones.
_LAST_DAY = date(2999, 12, 31)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class RowReader:
    """`exponents` are those of the currencies in the log. `wallets` are those in the settings."""

    def __init__(
        self,
        listing: CustomerList,
        zone: ZoneInfo,
        exponents: Mapping[str, int],
        wallets: Collection[str],
    ) -> None:
        self._listing, self._zone = listing, zone
        self._exponents, self._wallets = exponents, wallets
        self._titled = {name: currency_in_title(listing.title(name)) for name in AMOUNTS}
        self._readers: dict[str, Callable[[str], object]] = {
            "external_id": _opaque_id,
            "person": _opaque_id,
            "currency": self.currency,
            "wallet": self._wallet,
            "test": partial(_one_of, _YES_OR_NO, "yes or no"),
            "status": partial(_one_of, _STATUSES, "active, frozen or closed"),
            "excluded_until": self._end_of_exclusion,
            "awaits_return": partial(_one_of, _YES_OR_NO, "yes or no"),
        }

    def currency(self, code: str) -> Currency:
        return currency_for_account(code.upper(), self._exponents)

    def read(self, row: int, cells: Mapping[str, Cell]) -> Customer | None:
        """A wrong cell is left out, so that the rest of the row can still be checked.

        It gives None if that leaves in doubt which account the row is for.
        """
        values: dict[str, Any] = {}
        # The currency comes before the amounts, since the cells are in the order of `COLUMNS`.
        for name, cell in cells.items():
            try:
                if reader := self._readers.get(name):
                    values[name] = reader(text_of(cell))
                elif (amount := self._amount(name, cell, values.get("currency"))) is not None:
                    values[name] = amount
            except BadInput as mistake:
                self._listing.refuse(row, name, mistake.cause)
            except AmbiguousAmount as mistake:
                self._listing.refuse(row, name, f"{mistake}; give --decimal-mark")
            except AmbiguousDate as mistake:
                self._listing.refuse(row, name, f"{mistake}; give --date-order")
            except ValueError as mistake:
                self._listing.refuse(row, name, str(mistake))
        for name, cause in _contradictions(values):
            self._listing.refuse(row, name, cause)
        if values.get("awaits_return") and "excluded_until" not in cells:
            self._listing.refuse(
                row, "awaits_return", "needs the end of its term in excluded_until"
            )
        is_exclusion_alone = "excluded_until" in cells and not cells.keys() & AMOUNTS
        needed = ["external_id"] if is_exclusion_alone else ["external_id", "currency"]
        for name in needed:
            if name not in cells:
                self._refuse_as_empty(row, name)
        naming = {*needed, *(cells.keys() & {"currency", "wallet"})}
        return _customer(row, values) if naming <= values.keys() else None

    def _refuse_as_empty(self, row: int, name: str) -> None:
        places = self._listing.header.places
        if name in places:
            self._listing.refuse(row, name, "is empty")
        elif "excluded_until" in places and not places.keys() & AMOUNTS:
            self._listing.refuse(row, "excluded_until", "is empty")

    def _amount(self, name: str, cell: Cell, currency: Currency | None) -> int | None:
        typed = self._listing.amounts.read(cell)
        value = self._listing.amounts.value(typed)
        if value < 0 and name not in _MAY_BE_NEGATIVE:
            raise ValueError(f"{quoted(typed.text)} must not be negative")
        if currency is None:
            return None
        if (code := typed.currency or self._titled[name]) not in (None, currency.code):
            raise ValueError(f"is in {code}, but the row's currency is {currency.code}")
        return minor_units(value, currency)

    def _wallet(self, name: str) -> str:
        if name not in self._wallets:
            raise ValueError(f"{quoted(name)} is not a wallet in the settings")
        return name

    def _end_of_exclusion(self, text: str) -> int | None:
        """None if it is indefinite."""
        if plain(text) in _INDEFINITE:
            return None
        if not any(map(str.isdigit, text)):
            raise ValueError(f"{quoted(text)} is not a day, a time or the word indefinite")
        end = self._listing.dates.value(self._listing.dates.read(text))
        if end.year > _LAST_DAY.year:
            end = _LAST_DAY
        if not isinstance(end, datetime):
            end = datetime.combine(end + timedelta(days=1), time.min)
        # When clocks change, a local time can be read in two ways. The later one is safe.
        zone = end.tzinfo or self._zone
        since = max(end.replace(tzinfo=zone, fold=fold) - _EPOCH for fold in (0, 1))
        return since // timedelta(milliseconds=1)


def _opaque_id(text: str) -> str:
    if _ROUNDED_ID.fullmatch(text):
        raise ValueError(f"{quoted(text)} was rounded by a spreadsheet: store the column as text")
    if _PLACEHOLDER.fullmatch(text):
        raise ValueError(f"{quoted(text)} stands for a missing value, and is no id")
    return check_external_id(text)


def _one_of(meanings: Mapping[str, object], choices: str, text: str) -> object:
    if text.lower() not in meanings:
        raise ValueError(f"{quoted(text)} must be {choices}")
    return meanings[text.lower()]


def _contradictions(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    found = []
    if "wallet" in values:
        cause = "must be empty, since the wallet keeps this customer's money"
        found += [(name, cause) for name in ("balance", "debt") if values.get(name)]
    elif values.get("balance", 0) < 0 and values.get("debt"):
        found.append(("debt", "is also given as a negative balance: keep one of them"))
    if values.keys().isdisjoint(USED):
        return found
    for part, whole in _PARTS_AND_WHOLES:
        if part in values and whole in values and values[part] > values[whole]:
            found.append((whole, f"is less than {part}, which is a part of it"))
    return found


def _customer(row: int, values: Mapping[str, Any]) -> Customer:
    balance, opening = values.get("balance", 0), None
    if "balance" in values or "debt" in values:
        opening = max(balance, 0), values.get("debt", 0) - min(balance, 0)
    return Customer(
        row,
        values["external_id"],
        values["currency"].code if "currency" in values else None,
        values.get("wallet"),
        values.get("test"),
        values.get("person"),
        values.get("status", "active"),
        opening,
        tuple(Limit(*LIMITS[name], amount) for name, amount in values.items() if name in LIMITS),
        tuple((*USED[name], amount) for name, amount in values.items() if name in USED),
        values.get("excluded_until"),
        values.get("excluded_until", 0) is None,
        values.get("awaits_return", False),
    )
