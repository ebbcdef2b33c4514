"""The rows of a CSV file."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from infra.spreadsheets.cells import Cell, Limits, Line, SheetError, checked
from infra.system.text_files import read_lines

SEPARATORS = ",;\t|"
LONGEST_LINE = 2**18

_NAMES_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t| ]*\n?', re.IGNORECASE)
# How exports keep a spreadsheet from reading 007 as a number.
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')


class CsvFile:
    """Its first lines can be read with each separator, to see which one gives a header."""

    def __init__(self, file: BinaryIO, limits: Limits, first_lines: int) -> None:
        self._limits = limits
        try:
            self._rest = read_lines(file, limits.file_bytes, LONGEST_LINE)
        except ValueError as error:
            raise SheetError(str(error)) from None
        self._first = list(islice(self._rest, first_lines + 1))
        self.separators = SEPARATORS
        # A spreadsheet obeys this line and does not show it, so it has no row number.
        if self._first and (named := _NAMES_SEPARATOR.fullmatch(self._first[0] or "")):
            self.separators, self._first = named[1], self._first[1:]

    def first_rows(self, separator: str) -> Iterator[Line]:
        return self._rows(self._first, separator, strict=False)

    def rows(self, separator: str) -> Iterator[Line]:
        return self._rows(chain(self._first, self._rest), separator, strict=True)

    def _rows(self, lines: Iterable[str | None], separator: str, *, strict: bool) -> Iterator[Line]:
        number = 0

        def whole(line: str | None) -> str:
            if line is None:
                raise SheetError(f"is longer than {LONGEST_LINE:,} characters", number + 1)
            return line

        records = csv.reader(
            map(whole, lines), delimiter=separator, skipinitialspace=True, strict=strict
        )
        try:
            for number, record in enumerate(records, start=1):
                yield checked(number, [_cell(field) for field in record], self._limits)
        except csv.Error:
            cause = 'has a cell that is too long, or whose quotes (") do not pair up'
            raise SheetError(cause, number + 1) from None


def _cell(field: str) -> Cell:
    field = field.strip()
    kept = field.startswith("=") and _KEPT_AS_TEXT.fullmatch(field)
    return kept[1] if kept else field
