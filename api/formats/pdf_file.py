"""A report as a landscape PDF."""

from collections.abc import Sequence
from threading import Lock
from typing import BinaryIO

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from api.formats.cells import all_cells, is_number
from api.formats.heading import PROVISIONAL, heading_lines
from api.formats.pdf_layout import BODY, HEADER, PADDING, Band, band, column_widths, paginate
from api.formats.pdf_type import Type, drawable
from projections.reports.report import NO_ACTIVITY, Column, Report

_PAPER_HEIGHT, _PAPER_WIDTH = A4
_MARGIN = 28.0
_SMALLEST_PRINT = 5.5
_TITLE, _MESSAGE = Type(15, bold=True), Type(11, bold=True)
_WARNING, _ASIDE = Type(8, bold=True, colour="#A01818"), Type(8, colour="#444444")
# reportlab embeds a font by seeking in one reader, which all threads share.
_EMBEDDING_FONTS = Lock()


def write(report: Report, file: BinaryIO) -> None:
    rows = [[drawable(text) for text in row] for row in all_cells(report, "PDF")]
    columns = [column._replace(title=drawable(column.title)) for column in report.columns]
    widths = column_widths(columns, rows, _PAPER_WIDTH - 2 * _MARGIN)

    # A wide table is laid out on a larger page and shrunk to A4, but never past legibility.
    width = sum(widths) + 2 * _MARGIN
    height = width * _PAPER_HEIGHT / _PAPER_WIDTH
    scale = max(_PAPER_WIDTH / width, _SMALLEST_PRINT / BODY.size)

    def paragraph(text: str, type: Type) -> Band:
        return band([drawable(text)], [sum(widths)], type, is_row=False)

    gap = paragraph("", Type(3))
    heading = [paragraph(report.title, _TITLE)]
    heading += [paragraph(line, BODY) for line in heading_lines(report)]
    heading += [*[paragraph(PROVISIONAL, _WARNING)] * report.provisional, gap]
    body = [paragraph(note, _ASIDE) for note in report.notes] + [gap] * bool(report.notes)
    body += [band(row, widths, BODY) for row in rows] or [paragraph(NO_ACTIVITY, _MESSAGE)]
    header = band([column.title for column in columns], widths, HEADER)
    room = height - 2 * _MARGIN - BODY.leading - sum(each.height for each in heading)
    pages = paginate(body, header, room)

    canvas = Canvas(file, pagesize=(width * scale, height * scale), initialFontName="Vera")
    canvas.setTitle(report.title)
    canvas.setAuthor(report.operator)
    canvas.setCreator(f"Pitledger {report.software_version}")
    for number, page in enumerate(pages, start=1):
        canvas.scale(scale, scale)
        top = height - _MARGIN
        for each in (*heading, *page):
            if each.is_row:
                _draw_row(canvas, each, top, columns, widths)
            else:
                _draw_cell(canvas, each.cells[0], each.type, _MARGIN + PADDING, top)
            top -= each.height
        footer = [f"Page {number} of {len(pages)}"]
        _draw_cell(canvas, footer, _ASIDE, width - _MARGIN - PADDING, _MARGIN + 6, ends_at_x=True)
        canvas.showPage()
    with _EMBEDDING_FONTS:
        canvas.save()


def _draw_row(
    canvas: Canvas, row: Band, top: float, columns: Sequence[Column], widths: Sequence[float]
) -> None:
    thickness = row.height if row.type is HEADER else 0.5
    canvas.setFillColor("#DDE3EA")
    canvas.rect(_MARGIN, top - row.height, sum(widths), thickness, stroke=0, fill=1)
    left = _MARGIN
    for lines, column, width in zip(row.cells, columns, widths, strict=True):
        x = left + width - PADDING if is_number(column) else left + PADDING
        _draw_cell(canvas, lines, row.type, x, top, ends_at_x=is_number(column))
        left += width


def _draw_cell(
    canvas: Canvas, lines: list[str], type: Type, x: float, top: float, *, ends_at_x: bool = False
) -> None:
    for index, line in enumerate(lines):
        if line:
            baseline = top - PADDING / 2 - type.size - index * type.leading
            type.draw(canvas, x - type.width(line) if ends_at_x else x, baseline, line)
