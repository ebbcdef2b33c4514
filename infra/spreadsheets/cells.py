"""What both file formats are read into, the limits on it, and the error that says where."""

from decimal import Decimal
from typing import NamedTuple

# Only a workbook has numbers. In a CSV file every cell is text.
Cell = str | Decimal
# A row's number as a spreadsheet shows it, and its cells.
Line = tuple[int, list[Cell]]

_FIRST_ROUNDED = 10**15


class Limits(NamedTuple):
    file_bytes: int = 128 * 2**20
    unpacked_bytes: int = 512 * 2**20
    rows: int = 1_048_576
    columns: int = 256
    cell_characters: int = 10_000


class SheetError(ValueError):
    """The file cannot be read as it stands. The message says where, and what to do."""

    def __init__(self, cause: str, row: int | None = None, column: str | None = None) -> None:
        where = f"row {row}" + (f", column {column}" if column else "")
        super().__init__(cause if row is None else f"{where}: {cause}")
        self.cause, self.row = cause, row


def text_of(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if abs(cell) >= _FIRST_ROUNDED:
        raise ValueError("is a number too long for a spreadsheet to keep: store the column as text")
    return f"{cell.normalize():f}"


def checked(number: int, cells: list[Cell], limits: Limits) -> Line:
    """Drops the empty cells at a row's end, which spreadsheets add freely."""
    if number > limits.rows:
        raise SheetError(f"has more than {limits.rows:,} rows: split it")
    while cells and cells[-1] == "":
        cells.pop()
    if len(cells) > limits.columns:
        raise SheetError(f"has more than {limits.columns} columns", number)
    for column, cell in enumerate(cells, start=1):
        if isinstance(cell, str) and len(cell) > limits.cell_characters:
            cause = f"is longer than {limits.cell_characters:,} characters"
            raise SheetError(cause, number, str(column))
    return number, cells
