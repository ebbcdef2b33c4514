"""Putting a value in a worksheet so that Excel neither changes it nor acts on it."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache
from math import isfinite

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from api.formats.cells import exponent_of, is_number, wrap
from projections.reports.report import Report, ReportRow

# Excel keeps 15 significant digits, and 32,767 UTF-16 units of text.
_FIRST_INEXACT = 10**15
_LONGEST_TEXT = 32_767
_CUT = " [cut at Excel's limit: CSV and JSON have the whole text]"
_LINE_HEIGHT, _TALLEST_ROW = 15, 409
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Cells:
    def __init__(self, book: Workbook, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._style = cache(lambda **style: book.add_format(style))

    def value(self, line: int, index: int, report: Report, row: ReportRow, text: str) -> None:
        """Writes a number or a date where Excel can hold it exactly, and otherwise `text`."""
        column, exponent = report.columns[index], exponent_of(report, row)
        match column.kind, row.get(column.name):
            case _, None:
                pass
            case "money", int(amount) if exponent is not None and abs(amount) < _FIRST_INEXACT:
                pattern = f"#,##0.{'0' * exponent}".rstrip(".")
                self._number(line, index, amount / 10**exponent, pattern)
            case "count", int(count) if abs(count) < _FIRST_INEXACT:
                self._number(line, index, count, "#,##0")
            case "percent", int(percent) | float(percent) if isfinite(percent):
                self._number(line, index, percent, "#,##0.00##\\%")
            case "day", str(day) if _ISO_DAY.fullmatch(day):
                self._day(line, index, date.fromisoformat(day))
            case _ if is_number(column):
                self.text(line, index, text, valign="top", align="right")
            case _:
                self.text(line, index, text, valign="top", align="left", indent=1, text_wrap=True)

    def text(self, line: int, index: int, text: str, **style: object) -> None:
        text = _within_limit(text)
        # Quoted, so that it stays text even when someone edits the cell.
        cell_style = self._style(quote_prefix=True, **style)
        if text.startswith("<r>") and text.endswith("</r>"):
            # xlsxwriter would take this for its own markup. Split into runs, it is escaped.
            self._sheet.write_rich_string(line, index, "<", "r", text[2:], cell_style)
        else:
            self._sheet.write_string(line, index, text, cell_style)

    def fit_height(self, line: int, texts: Iterable[str], width: int) -> None:
        """Call it after the row's cells. LibreOffice does not make room for wrapped text itself."""
        # Frees memory: xlsxwriter keeps the heights even of rows that are already on disk.
        for heights in ("row_info", "row_sizes"):
            getattr(self._sheet, heights, {}).clear()
        lines = max(sum(len(wrap(part, width, len)) for part in t.split("\n")) for t in texts)
        if lines > 1:
            self._sheet.set_row(line, min(lines * _LINE_HEIGHT, _TALLEST_ROW))

    def _number(self, line: int, index: int, number: float, pattern: str) -> None:
        self._sheet.write_number(line, index, number, self._style(num_format=pattern, valign="top"))

    def _day(self, line: int, index: int, day: date) -> None:
        style = self._style(num_format="yyyy-mm-dd", align="left", indent=1, valign="top")
        self._sheet.write_datetime(line, index, day, style)


def _within_limit(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _LONGEST_TEXT:
        return text
    return units[: 2 * (_LONGEST_TEXT - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
