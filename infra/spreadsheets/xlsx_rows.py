"""The rows of an Excel workbook's sheets, with the values that its formulas last had."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, BinaryIO

from infra.spreadsheets.cells import Cell, Limits, Line, SheetError, checked

MOST_PARTS = 1000
# Real sheets unpack to 10 or 20 times their size. A small part may pack as well as it likes.
MOST_PACKING, SMALL_PART_BYTES = 100, 4 * 2**20
# Only cells and their texts are read as a stream. Any other part is held in memory whole.
LARGEST_WHOLE_PART_BYTES = 16 * 2**20

_STREAMED_OR_UNREAD = re.compile(r"worksheets/[^/]*\.xml|sharedStrings|calcChain|media/")
_SHEET = re.compile(r"worksheets/[^/]*\.xml$")
_VALUE = re.compile(rb"<v>[^<]|<is>")
_PADDED = re.compile("00+")
# Below this, the 15 digits that a spreadsheet shows include every currency's decimals.
_SHOWN_IN_FULL = 10**11


@contextmanager
def open_sheets(file: BinaryIO, limits: Limits) -> Iterator[dict[str, Iterator[Line]]]:
    """The rows of each visible sheet, by its name."""
    # Imported here because it is slow to load, and CSV files do not need it.
    import openpyxl

    with warnings.catch_warnings():
        # It warns of each feature that it could not save again.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _refusing_damage():
            _check_sizes(file, limits)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        try:
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            yield {sheet.title: _rows(sheet, limits) for sheet in visible}
        finally:
            book.close()


def filled_rows(file: BinaryIO) -> int:
    """A quick, low count of the rows with a value, so that a long workbook need not be parsed.

    It is 0 for anything but a workbook with one sheet. Call it once the sizes have been checked.
    """
    if not zipfile.is_zipfile(file):
        return 0
    with _refusing_damage(), zipfile.ZipFile(file) as archive:
        sheets = [name for name in archive.namelist() if _SHEET.search(name)]
        if len(sheets) != 1:
            return 0
        with archive.open(sheets[0]) as sheet:
            pieces = iter(lambda: sheet.read(SMALL_PART_BYTES), b"")
            rows = (row for piece in pieces for row in piece.split(b"</row>")[:-1])
            return sum(1 for row in rows if _VALUE.search(row))


def _check_sizes(file: BinaryIO, limits: Limits) -> None:
    """The stated sizes can be trusted, because `zipfile` unpacks no more than a part states."""
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    if len(parts) > MOST_PARTS:
        raise SheetError(f"is a zip of more than {MOST_PARTS:,} parts, which no workbook has")
    if sum(part.file_size for part in parts) > limits.unpacked_bytes:
        raise SheetError(f"unpacks to more than {limits.unpacked_bytes:,} bytes: save it as CSV")
    for part in parts:
        largest = max(SMALL_PART_BYTES, part.compress_size * MOST_PACKING)
        if not _STREAMED_OR_UNREAD.search(part.filename):
            largest = min(largest, LARGEST_WHOLE_PART_BYTES)
        if part.file_size > largest:
            raise SheetError("unpacks to far more than a workbook of its size does: save it as CSV")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except SheetError:
        raise
    # openpyxl has no error of its own for a damaged file, and raises whatever it meets.
    except Exception:
        cause = "is damaged, or is not an XLSX workbook: save it again as XLSX or CSV"
        raise SheetError(cause) from None


def _rows(sheet: Any, limits: Limits) -> Iterator[Line]:
    with _refusing_damage():
        # Some programs state a wrong size, and the rows beyond it would be lost.
        sheet.reset_dimensions()
        # One column too many is enough to refuse, and spares us a row's 16,384 empty cells.
        for number, row in enumerate(sheet.iter_rows(), start=1):
            yield checked(number, [_cell(cell) for cell in row[: limits.columns + 1]], limits)


def _cell(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).strip()
    if isinstance(value, int) and value >= 0 and _PADDED.fullmatch(shown := cell.number_format):
        return str(value).zfill(len(shown))
    # The digits after the 15th are the residue of binary arithmetic, as in 0.1 + 0.2.
    number = Decimal(f"{value:.15g}" if abs(value) < _SHOWN_IN_FULL else repr(value))
    return number if number.is_finite() else str(value)
