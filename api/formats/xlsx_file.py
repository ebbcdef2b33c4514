"""A report as an Excel workbook, written a row at a time."""

from tempfile import TemporaryDirectory
from typing import BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from api.formats.cells import cell_text, is_number
from api.formats.heading import PROVISIONAL, heading_lines
from api.formats.xlsx_cells import Cells
from projections.reports.report import NO_ACTIVITY, Report, ReportRow

ROWS_IN_A_SHEET = 1_048_576
_WIDEST_COLUMN, _NOTES_WIDTH = 40, 110
_A4 = 9


def write(report: Report, file: BinaryIO) -> None:
    # xlsxwriter keeps rows in temporary files. This folder removes them even after a failure.
    with TemporaryDirectory(prefix="pitledger-") as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"title": report.title, "author": report.operator})
        for part in report.parts():
            sheet = _Sheet(book, part)
            for row in part.rows:
                if sheet.next_row == ROWS_IN_A_SHEET:
                    sheet.finish()
                    sheet = _Sheet(book, part)
                sheet.add(row)
            sheet.finish()
        if any(part.notes for part in report.parts()):
            _add_notes(book, report)
        book.close()


class _Sheet:
    """Every sheet has the whole heading, and so has every printed page."""

    def __init__(self, book: Workbook, report: Report) -> None:
        name = report.name[:24]
        if book.get_worksheet_by_name(name):
            name += f" ({len(book.worksheets()) + 1})"
        self._sheet = book.add_worksheet(name)
        self._cells = Cells(book, self._sheet)
        self._report = report
        self._widths = [_two_line_width(column.title) for column in report.columns]
        self._header_row = self._write_heading()
        self.next_row = self._header_row + 1

    def add(self, row: ReportRow) -> None:
        texts = [cell_text(self._report, row, column) for column in self._report.columns]
        for index, text in enumerate(texts):
            self._widths[index] = max(self._widths[index], len(text))
            self._cells.value(self.next_row, index, self._report, row, text)
        self._cells.fit_height(self.next_row, texts, _WIDEST_COLUMN)
        self.next_row += 1

    def finish(self) -> None:
        sheet, first_row = self._sheet, self._header_row + 1
        if self.next_row == first_row:
            self._cells.text(first_row, 0, NO_ACTIVITY, bold=True)
        for index, width in enumerate(self._widths):
            sheet.set_column(index, index, min(width, _WIDEST_COLUMN) + 3)
        sheet.freeze_panes(first_row, 0)
        sheet.autofilter(self._header_row, 0, self.next_row - 1, len(self._widths) - 1)
        sheet.repeat_rows(0, self._header_row)
        _set_up_printing(sheet)

    def _write_heading(self) -> int:
        report = self._report
        self._cells.text(0, 0, report.title, bold=True, font_size=14)
        lines = heading_lines(report)
        if report.notes:
            lines.append("Read with the sheet named Notes.")
        for row, line in enumerate(lines, start=1):
            self._cells.text(row, 0, line)
        if report.provisional:
            self._cells.text(len(lines) + 1, 0, PROVISIONAL, bold=True, font_color="#A01818")
        header_row = len(lines) + report.provisional + 2
        for index, column in enumerate(report.columns):
            side = {"align": "right"} if is_number(column) else {"align": "left", "indent": 1}
            style = {"bold": True, "text_wrap": True, "bg_color": "#DDE3EA", "bottom": 1}
            self._cells.text(header_row, index, column.title, valign="top", **style, **side)
        # Two lines for the titles, and one under them for the filter's buttons.
        self._sheet.set_row(header_row, 45)
        return header_row


def _two_line_width(title: str) -> int:
    words = title.split()
    cuts = ((words[:at], words[at:]) for at in range(len(words) + 1))
    return min(max(len(" ".join(line)) for line in lines) for lines in cuts) + 1


def _add_notes(book: Workbook, report: Report) -> None:
    """Notes get their own sheet, because in the frozen heading they would fill the screen."""
    sheet = book.add_worksheet("Notes")
    sheet.set_column(0, 0, _NOTES_WIDTH + 3)
    cells = Cells(book, sheet)
    cells.text(0, 0, f"{report.title}: notes", bold=True, font_size=14)
    lines = [*heading_lines(report), "", *report.notes]
    for section in report.sections:
        lines += ["", section.title, *section.notes] if section.notes else []
    for row, line in enumerate(lines, start=1):
        cells.text(row, 0, line, text_wrap=True, valign="top")
        cells.fit_height(row, [line], _NOTES_WIDTH)
    _set_up_printing(sheet)


def _set_up_printing(sheet: Worksheet) -> None:
    sheet.set_landscape()
    sheet.set_paper(_A4)
    sheet.set_margins(left=0.4, right=0.4)
    sheet.fit_to_pages(1, 0)
    sheet.set_footer("&L&A&RPage &P of &N")
