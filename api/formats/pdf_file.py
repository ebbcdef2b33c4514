"""A report as a landscape PDF. Lengths are in points."""

from threading import Lock
from typing import BinaryIO

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate, Spacer

from api.formats.cells import all_cells
from api.formats.heading import PROVISIONAL, heading_lines
from api.formats.pdf_table import BODY, column_widths, paged_table
from api.formats.pdf_text import BOLD, REGULAR, paragraph, printable, text_style, wrap_text
from projections.reports.report import NO_ACTIVITY, Report

_PAPER_HEIGHT, _PAPER_WIDTH = A4
_MARGIN, _BOTTOM_MARGIN, _GAP = 28.0, 40.0, 7.0
_SMALLEST_PRINT = 5.5
_TITLE, _MESSAGE = text_style(15, BOLD), text_style(11, BOLD)
_WARNING, _NOTE = text_style(8, BOLD, "#A01818"), text_style(8, colour="#444444")
# reportlab embeds a font by seeking in one reader, which all threads share.
_EMBEDDING_FONTS = Lock()


def write(report: Report, file: BinaryIO) -> None:
    rows = [[printable(text) for text in row] for row in all_cells(report, "PDF")]
    columns = [column._replace(title=printable(column.title)) for column in report.columns]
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
    body = [text(note, _NOTE) for note in report.notes] + [Spacer(0, _GAP)] * bool(report.notes)
    room = top - _BOTTOM_MARGIN
    body.append(paged_table(columns, rows, widths, room) if rows else text(NO_ACTIVITY, _MESSAGE))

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
