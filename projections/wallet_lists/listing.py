"""Reads the operator's list."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import BinaryIO
from unicodedata import normalize

from domain.text import quoted
from infra.spreadsheets.amounts import AmbiguousAmount, AmountColumn, DecimalMark, TypedAmount
from infra.spreadsheets.cells import SheetError
from infra.spreadsheets.table import Column, Header, Row, open_table, plain
from infra.system.ids import is_id
from infra.wallets.probe import CHECK_ID_PREFIX


def _titles(text: str) -> list[str]:
    return text.split(", ")


# The provider is Pitledger, so its ids come before any that may be the wallet's own.
_COLUMNS = {
    "id": Column(
        _titles(
            "id_provider, provider_transaction_id, transaction_id_provider, provider_tx_id,"
            " provider_txn_id, provider_transaction, provider_reference, provider_ref, provider_id,"
            " pitledger_id, external_transaction_id, transfer_id, transfer, transaction_id, tx_id,"
            " txn_id, transaction, id, reference"
        ),
        required=True,
    ),
    "amount": Column(_titles("amount, transaction_amount, sum, value"), required=True),
    "type": Column(_titles("type, transaction_type, tx_type, kind, action, operation")),
    "account": Column(
        _titles("account_id, account, player_id, player, customer_id, customer, user_id, user")
    ),
    "currency": Column(_titles("currency, currency_code, ccy")),
    "round": Column(_titles("round_id_provider, provider_round_id, wallet_round, round_id, round")),
    "status": Column(_titles("status, state")),
}
_REVERSAL = ("rollback", "rolledback", "cancel", "cancelled", "canceled", "reversal", "reversed")
# The kinds of transfer that a word can mean, the likeliest first.
_KINDS = {
    **dict.fromkeys(("bet", "debit", "stake", "wager"), ("debit",)),
    **dict.fromkeys(("win", "credit", "payout"), ("credit",)),
    **dict.fromkeys(_REVERSAL, ("rollback",)),
    "refund": ("rollback", "credit"),
}
_NOT_BOOKED = ("failed", "refused", "rejected", "declined", "error")
_TOTALS = ("total", "totals", "subtotal", "grandtotal", "sum")
_OWN_REPORT = {"transfer", "kind", "state", "owed"}


@dataclass(slots=True)
class Entry:
    """A transaction in the list. Text that the list lacks is empty. `value` is in major units."""

    row: int
    id: str
    type: str
    account: str
    currency: str
    round: str
    is_reversed: bool
    value: Decimal | None = None

    @property
    def kinds(self) -> tuple[str, ...]:
        return _KINDS.get(plain(self.type), ())


@dataclass(frozen=True)
class Listing:
    """`left_out` counts the rows that are no transactions of play, by the reason."""

    header: Header
    entries: list[Entry]
    left_out: dict[str, int]


def read_listing(file: BinaryIO, mark: DecimalMark | None = None) -> Listing:
    amounts, entries = AmountColumn(mark), []
    typed: list[tuple[Entry, TypedAmount]] = []
    left_out: dict[str, int] = {}
    with open_table(file, _COLUMNS) as table:
        if {*map(plain, table.header.titles)} >= _OWN_REPORT:
            raise SheetError(
                "is Pitledger's own wallet-transfers report, which cannot show what the wallet"
                " booked: give the list that the wallet exports"
            )
        for row in table.rows:
            if reason := _why_left_out(row):
                left_out[reason] = left_out.get(reason, 0) + 1
                continue
            entries.append(entry := _entry(row))
            if (cell := row.cell("amount")) not in ("", "-"):
                with naming_the_amount(table.header, entry):
                    typed.append((entry, amounts.read(cell)))
    for entry, amount in typed:
        with naming_the_amount(table.header, entry):
            entry.value = amounts.value(amount)
            if amount.currency and entry.currency not in ("", amount.currency):
                raise ValueError(f"is in {amount.currency}, but its row names another currency")
        entry.currency = entry.currency or amount.currency or ""
    return Listing(table.header, entries, left_out)


@contextmanager
def naming_the_amount(header: Header, entry: Entry) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        is_ambiguous = isinstance(error, AmbiguousAmount)
        cause = f"{error}; give --decimal-mark point or comma" if is_ambiguous else str(error)
        raise SheetError(cause, entry.row, quoted(header.title("amount"))) from None


def _why_left_out(row: Row) -> str | None:
    id_ = _as_we_write(row.text("id"))
    if not is_id(id_):
        filled = [str(cell) for cell in row.cells if cell != ""]
        is_note = len(filled) == 1 and row.cell("amount") == "" and (" " in id_ or not id_)
        if is_note or plain(filled[0]) in _TOTALS:
            return "totals and notes"
    if plain(row.text("type")) == "finish" and not str(row.cell("amount")).strip("0.,-"):
        return "finishes"
    if plain(row.text("status")) in _NOT_BOOKED:
        return "marked as failed"
    return "made by wallet check" if id_.startswith(CHECK_ID_PREFIX) else None


def _entry(row: Row) -> Entry:
    return Entry(
        row.number,
        _as_we_write(row.text("id")),
        sys.intern(row.text("type")),
        sys.intern(row.text("account")),
        sys.intern(normalize("NFKC", row.text("currency")).upper().rstrip(".")),
        _as_we_write(row.text("round")),
        plain(row.text("status")) in _REVERSAL,
    )


def _as_we_write(id_: str) -> str:
    """A wallet that keeps our ids as UUIDs lists them with hyphens, and perhaps in capitals."""
    bare = id_.lower().replace("-", "").removeprefix("'")
    return bare if is_id(bare) else id_
