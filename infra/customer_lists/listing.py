"""Reads a customer list once, and keeps the cells that matter.

Later passes go by that copy, so what is imported is what was checked even if the file changes.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from infra.customer_lists.columns import AMOUNTS, COLUMNS, header_mistakes, unknown_titles
from infra.customer_lists.remarks import Remarks
from infra.customer_lists.spool import Spool, open_spool
from infra.spreadsheets.amounts import AmountColumn, DecimalMark
from infra.spreadsheets.cells import Cell, SheetError
from infra.spreadsheets.dates import DateColumn, DateOrder
from infra.spreadsheets.table import HEADER_WITHIN_ROWS, Header, Row, open_table, plain
from infra.spreadsheets.xlsx_rows import filled_rows

MOST_ROWS = 250_000

# A row's number, and its cells that are not empty, by column.
Cells = tuple[int, dict[str, Cell]]

_TOTALS = ("total", "totals", "subtotal", "grandtotal", "sum")


@dataclass(frozen=True)
class Spelling:
    """What the user has said about the file, where it leaves doubt."""

    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    ignore: Collection[str] = ()


@dataclass
class CustomerList:
    header: Header
    rows: Spool[Cells]
    # One for all columns of amounts, since a file has one decimal mark.
    amounts: AmountColumn
    dates: DateColumn
    mistakes: Remarks
    notes: Remarks = field(default_factory=Remarks)

    @property
    def ignored_columns(self) -> list[str]:
        return unknown_titles(self.header)

    def title(self, column: str) -> str:
        return self.header.title(column) if column in self.header.places else column

    def refuse(self, row: int, column: str, cause: str) -> None:
        self.mistakes.add(row, self.title(column), cause)


@contextmanager
def read_list(
    file: BinaryIO, spelling: Spelling, on_row: Callable[[int], None]
) -> Iterator[CustomerList]:
    """Raises SheetError only if the file cannot be read to its end."""
    mistakes = Remarks()

    def on_wide_row(error: SheetError) -> None:
        mistakes.add(error.row or 0, "", error.cause)

    with open_spool() as rows:
        with open_table(file, COLUMNS, on_wide_row=on_wide_row) as table:
            _check_length(filled_rows(file) - HEADER_WITHIN_ROWS)
            amounts, dates = AmountColumn(spelling.decimal_mark), DateColumn(spelling.date_order)
            listing = CustomerList(table.header, rows, amounts, dates, mistakes)
            for title, cause in header_mistakes(table.header, spelling.ignore):
                mistakes.add(table.header.row, title, cause)
            for count, row in enumerate(table.rows, start=1):
                _check_length(count)
                _keep(listing, row)
                on_row(count)
        # Its rows' generators hold the whole of a CSV file.
        del table
        if not (rows.count or mistakes.count):
            raise SheetError("has a header, but no customers")
        yield listing


def _check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        raise SheetError(f"has more than {MOST_ROWS:,} customers: split it")


def _keep(listing: CustomerList, row: Row) -> None:
    cells = {name: cell for name in row.header.places if (cell := row.cell(name)) != ""}
    if plain(str(cells.get("external_id", ""))) in _TOTALS:
        if cells.keys() <= {"external_id", *AMOUNTS}:
            listing.notes.add(row.number, "", "is a row of totals, and was skipped")
        else:
            listing.refuse(row.number, "external_id", "looks like a row of totals: delete it")
        return
    # For now this only shows how the file spells amounts and dates. Mistakes are named later.
    for name, cell in cells.items():
        if name in AMOUNTS:
            with suppress(ValueError):
                listing.amounts.read(cell)
        elif name == "excluded_until":
            with suppress(ValueError):
                listing.dates.read(str(cell))
    listing.rows.add((row.number, cells))
