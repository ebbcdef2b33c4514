"""Finds the table in a file by its header, and gives its rows one at a time."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, NamedTuple

from domain.text import quoted
from infra.spreadsheets.cells import Cell, Limits, Line, SheetError, text_of
from infra.spreadsheets.csv_rows import CsvFile
from infra.spreadsheets.xlsx_rows import open_sheets

HEADER_WITHIN_ROWS = 100
USUAL_LIMITS = Limits()

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class Column(NamedTuple):
    """`titles` are what a file may call it. If a file has several of them, the earliest wins."""

    titles: Sequence[str]
    required: bool = False


class Header(NamedTuple):
    row: int
    titles: list[str]
    places: dict[str, int]

    def title(self, column: str) -> str:
        return self.titles[self.places[column]]


class Row(NamedTuple):
    number: int
    cells: list[Cell]
    header: Header

    def cell(self, column: str) -> Cell:
        """Empty if the file has no such column."""
        place = self.header.places.get(column, len(self.cells))
        return self.cells[place] if place < len(self.cells) else ""

    def text(self, column: str) -> str:
        try:
            return text_of(self.cell(column))
        except ValueError as error:
            raise self.error(column, str(error)) from None

    def error(self, column: str, cause: str) -> SheetError:
        return SheetError(cause, self.number, quoted(self.header.title(column)))


@dataclass(frozen=True)
class Table:
    header: Header
    rows: Iterator[Row]


def _stop(error: SheetError) -> None:
    raise error


@contextmanager
def open_table(
    file: BinaryIO,
    columns: Mapping[str, Column],
    limits: Limits = USUAL_LIMITS,
    on_wide_row: Callable[[SheetError], None] = _stop,
) -> Iterator[Table]:
    """Reads a seekable file, whose content says if it is CSV or XLSX. It raises `SheetError`.

    A CSV row with more cells than the header is left out if `on_wide_row` returns.
    """
    if file.seek(0, io.SEEK_END) > limits.file_bytes:
        raise SheetError(f"is larger than {limits.file_bytes:,} bytes: split it")
    file.seek(0)
    beginning = file.read(len(_ZIP))
    file.seek(0)
    if beginning == _OLD_EXCEL:
        raise SheetError("is an old .xls file, or has a password: save it as plain XLSX or CSV")
    search = _HeaderSearch(columns)
    if beginning != _ZIP:
        yield _in_csv(CsvFile(file, limits, HEADER_WITHIN_ROWS), search, on_wide_row)
        return
    with open_sheets(file, limits) as sheets:
        yield _in_workbook(sheets, search)


def plain(title: str) -> str:
    """A title or a keyword without its case, spacing and punctuation."""
    return "".join(filter(str.isalnum, title.casefold()))


class _HeaderSearch:
    """Remembers the row that came nearest to a header, so that a refusal can say what it lacks."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self._titles = {name: [*map(plain, each.titles)] for name, each in columns.items()}
        self._known = {title for titles in self._titles.values() for title in titles}
        self._nearest = Header(0, [], {})

    def among(self, lines: Iterable[Line]) -> Header | None:
        for number, cells in islice(lines, HEADER_WITHIN_ROWS):
            titles = [str(cell) for cell in cells]
            found, places = [*map(self._as_known, titles)], {}
            for name, wanted in self._titles.items():
                if best := next((title for title in wanted if title in found), None):
                    places[name] = found.index(best)
            header = Header(number, titles, places)
            if not self._lacking(header):
                for place in places.values():
                    if found.count(found[place]) > 1:
                        cause = f"two columns are called {quoted(titles[place])}: rename one"
                        raise SheetError(cause, number)
                return header
            self._nearest = max(self._nearest, header, key=lambda each: len(each.places))
        return None

    def failure(self) -> SheetError:
        lacking = (self._columns[name].titles for name in self._lacking(self._nearest))
        needed = " and ".join(f"a column called {' or '.join(each[:3])}" for each in lacking)
        if self._nearest.places:
            return SheetError(f"the header needs {needed}", self._nearest.row)
        return SheetError(f"has no header in its first {HEADER_WITHIN_ROWS} rows with {needed}")

    def _as_known(self, title: str) -> str:
        """Brackets are part of the name in "Id (provider)", and a remark in "Amount (EUR)"."""
        return whole if (whole := plain(title)) in self._known else plain(_REMARK.sub("", title))

    def _lacking(self, header: Header) -> list[str]:
        required = (name for name, column in self._columns.items() if column.required)
        return [name for name in required if name not in header.places]


def _in_csv(
    file: CsvFile, search: _HeaderSearch, on_wide_row: Callable[[SheetError], None]
) -> Table:
    found, errors = {}, []
    for separator in file.separators:
        try:
            if header := search.among(file.first_rows(separator)):
                found[separator] = header
        except SheetError as error:
            # With the wrong separator, a sound row can look like one huge cell.
            errors.append(error)
    if not found:
        raise errors[0] if errors else search.failure()
    separator, header = max(found.items(), key=lambda each: len(each[1].places))
    rows = _below(header, islice(file.rows(separator), header.row, None))
    return Table(header, _no_wider(header, rows, separator, on_wide_row))


def _in_workbook(sheets: Mapping[str, Iterator[Line]], search: _HeaderSearch) -> Table:
    found = {name: header for name, lines in sheets.items() if (header := search.among(lines))}
    if not found:
        raise search.failure()
    if len(found) > 1:
        names = " and ".join(map(quoted, islice(found, 2)))
        raise SheetError(f"the sheets {names} both hold such a table: keep one, or join them")
    [(name, header)] = found.items()
    return Table(header, _below(header, sheets[name]))


def _below(header: Header, lines: Iterable[Line]) -> Iterator[Row]:
    for number, cells in lines:
        # Files that were joined, or printed in pages, repeat the header.
        if cells and cells != header.titles:
            yield Row(number, cells, header)


def _no_wider(
    header: Header, rows: Iterable[Row], separator: str, on_wide_row: Callable[[SheetError], None]
) -> Iterator[Row]:
    """A separator that is not quoted, as in 10,50, would shift the cells after it."""
    for row in rows:
        if len(row.cells) > len(header.titles):
            cause = f"has more cells than the header: put quotes round a cell with a {separator!r}"
            on_wide_row(SheetError(cause, row.number))
        else:
            yield row
