"""A report as a landscape PDF. Lengths are in points."""

from threading import Lock
from typing import BinaryIO

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, CondPageBreak, Flowable, Frame, PageTemplate, Spacer

from api.formats.cells import all_cells
from api.formats.heading import PROVISIONAL, heading_lines
from api.formats.pdf_table import BODY, PADDING, column_widths, paged_table
from api.formats.pdf_text import BOLD, REGULAR, paragraph, printable, text_style, wrap_text
from projections.reports.report import NO_ACTIVITY, Column, Report

_PAPER_HEIGHT, _PAPER_WIDTH = A4
_MARGIN, _BOTTOM_MARGIN, _GAP = 28.0, 40.0, 7.0
_SMALLEST_PRINT = 5.5
_ROWS_KEPT_TOGETHER = 18
_TITLE, _MESSAGE = text_style(15, BOLD), text_style(11, BOLD)
_WARNING, _NOTE = text_style(8, BOLD, "#A01818"), text_style(8, colour="#444444")
# reportlab embeds a font by seeking in one reader, which all threads share.
_EMBEDDING_FONTS = Lock()


def write(report: Report, file: BinaryIO) -> None:
    columns, rows = _printable_table(report)
    widths = column_widths(columns, rows, _PAPER_WIDTH - 2 * _MARGIN)

    # A wide table is laid out on a larger page and shrunk to A4, but never past legibility.
    width = sum(widths) + 2 * _MARGIN
    height = width * _PAPER_HEIGHT / _PAPER_WIDTH
    scale = max(_PAPER_WIDTH / width, _SMALLEST_PRINT / BODY.fontSize)

    def text(words: str, style: ParagraphStyle) -> Flowable:
        return paragraph(wrap_text(printable(words), sum(widths), style), style)

    def frame(top: float) -> Frame:
        return Frame(_MARGIN, _BOTTOM_MARGIN, sum(widths), top - _BOTTOM_MARGIN, 0, 0, 0, 0)

    heading = [text(report.title, _TITLE), *(text(line, BODY) for line in heading_lines(report))]
    heading += [text(PROVISIONAL, _WARNING)] * report.provisional
    top = height - _MARGIN - sum(each.wrap(width, height)[1] for each in heading) - _GAP
    room, body = top - _BOTTOM_MARGIN, []
    for part in report.parts():
        own_widths = widths
        if part is not report:
            columns, rows = _printable_table(part)
            own_widths = column_widths(columns, rows, sum(widths), fill=False)
            # A short section stays whole, and a long one keeps its first rows with its title.
            lines = min(len(rows), _ROWS_KEPT_TOGETHER) + len(part.notes) + 5
            body += [CondPageBreak(lines * (BODY.leading + PADDING)), Spacer(0, 2 * _GAP)]
            body += [text(part.title, _MESSAGE), Spacer(0, PADDING)]
        body += [text(note, _NOTE) for note in part.notes] + [Spacer(0, _GAP)] * bool(part.notes)
        empty = text(NO_ACTIVITY, _MESSAGE if part is report else BODY)
        body.append(paged_table(columns, rows, own_widths, room) if rows else empty)

    def begin_page(canvas: Canvas, _: BaseDocTemplate) -> None:
        canvas.doForm(f"footer{canvas.getPageNumber()}")
        canvas.scale(scale, scale)
        frame(height - _MARGIN).addFromList(heading.copy(), canvas)

    BaseDocTemplate(
        file,
        pagesize=(width * scale, height * scale),
        pageTemplates=[PageTemplate(frames=[frame(top)], onPage=begin_page)],
        initialFontName=REGULAR,
        title=report.title,
        author=report.operator,
        creator=f"Pitledger {report.software_version}",
    ).build(body, canvasmaker=_NumberedCanvas)


def _printable_table(report: Report) -> tuple[list[Column], list[list[str]]]:
    rows = [[printable(text) for text in row] for row in all_cells(report, "PDF")]
    return [column._replace(title=printable(column.title)) for column in report.columns], rows


class _NumberedCanvas(Canvas):  # type: ignore[misc]
    """Each page refers to a footer, which is written last, once the number of pages is known."""

    def save(self) -> None:
        pages = self.getPageNumber() - 1
        for number in range(1, pages + 1):
            self.beginForm(f"footer{number}")
            self.setFont(REGULAR, 7)
            self.drawRightString(self._pagesize[0] - _MARGIN, 18, f"Page {number} of {pages}")
            self.endForm()
        with _EMBEDDING_FONTS:
            super().save()
