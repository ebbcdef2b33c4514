"""A report's rows as a table that runs over the pages of a PDF. Lengths are in points."""

from collections import deque
from collections.abc import Iterator, Sequence
from math import inf

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Table

from api.formats.cells import is_number
from api.formats.pdf_text import BOLD, font_runs, paragraph, text_style, text_width, wrap_text
from infra.system.ids import is_id
from projections.reports.report import Column

BODY, HEADER = text_style(8), text_style(7.5, BOLD)
PADDING = 3.0
_NARROWEST_TEXT, _WIDEST_TEXT = text_width("0" * 16, BODY), 400.0
_AIR = 14.0
_SLACK = 2 * PADDING + 0.1
_ALL, _FIRST_ROW = ((0, 0), (-1, -1)), ((0, 0), (-1, 0))
_STYLE = [
    ("FONT", *_ALL, BODY.fontName, BODY.fontSize, BODY.leading),
    ("FONT", *_FIRST_ROW, HEADER.fontName, HEADER.fontSize, HEADER.leading),
    ("BACKGROUND", *_FIRST_ROW, "#DDE3EA"),
    ("LINEBELOW", *_ALL, 0.5, "#DDE3EA"),
    ("VALIGN", *_ALL, "TOP"),
    ("TOPPADDING", *_ALL, PADDING / 2),
    *((side, *_ALL, PADDING) for side in ("LEFTPADDING", "RIGHTPADDING")),
]


class PagedTable(Flowable):  # type: ignore[misc]
    """Makes a Table for each page, as one long Table copies all its rows at every page break."""

    def __init__(self, header: list[str], rows: deque[list[str]], **layout: object) -> None:
        super().__init__()
        self._header, self._rows, self._layout = header, rows, layout

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        return width, height + 1  # It never fits, so reportlab calls `split` on each page.

    def split(self, width: float, height: float) -> list[Flowable]:
        page, heights = [_cells(self._header, HEADER)], [_height(self._header, HEADER)]
        while self._rows and sum(heights) + _height(self._rows[0], BODY) <= height:
            heights.append(_height(self._rows[0], BODY))
            page.append(_cells(self._rows.popleft(), BODY))
        rest = [PagedTable(self._header, self._rows, **self._layout)] if self._rows else []
        return [Table(page, rowHeights=heights, **self._layout), *rest] if page[1:] else []


def paged_table(
    columns: Sequence[Column], rows: list[list[str]], widths: list[float], page_height: float
) -> PagedTable:
    def wrapped(row: list[str], style: ParagraphStyle) -> list[str]:
        return [wrap_text(t, w - 2 * PADDING, style) for t, w in zip(row, widths, strict=True)]

    header = wrapped([column.title for column in columns], HEADER)
    most_lines = int((page_height - _height(header, HEADER) - _SLACK) / BODY.leading)
    parts = deque(part for row in rows for part in _cut(wrapped(row, BODY), most_lines))
    figures = [("ALIGN", (i, 0), (i, -1), "RIGHT") for i, c in enumerate(columns) if is_number(c)]
    return PagedTable(header, parts, colWidths=widths, hAlign="LEFT", style=_STYLE + figures)


def column_widths(
    columns: Sequence[Column], rows: list[list[str]], room: float, *, fill: bool = True
) -> list[float]:
    """Only text wraps, so these add up to more than `room` if the figures need it."""
    least, wanted = [], []
    for index, column in enumerate(columns):
        title = max((text_width(word, HEADER) for word in column.title.split()), default=0)
        texts = {row[index] for row in rows}
        widest = max((text_width(text, BODY) for text in texts), default=0)
        # A reader searches the file for an id, which a line break in it would defeat.
        may_wrap = column.kind == "text" and not all(map(is_id, texts - {""}))
        unbroken = min(widest, _NARROWEST_TEXT) if may_wrap else widest
        least.append(max(title, unbroken) + _SLACK)
        wanted.append(max(title, min(widest, _WIDEST_TEXT)) + _SLACK)
    # Columns that need the least extra are widened first, and may take half as much again as an
    # equal share. That keeps names on one line, and lets long prose wrap instead.
    widths, spare = least.copy(), max(room - sum(least), 0)
    in_turn = sorted(range(len(columns)), key=lambda index: wanted[index] - least[index])
    for served, index in enumerate(in_turn):
        lack, share = wanted[index] - least[index], spare / (len(columns) - served)
        extra = lack if lack <= min(1.5 * share, spare) else share
        widths[index] += extra
        spare -= extra
    return [width + min(spare / len(widths), inf if fill else _AIR) for width in widths]


def _cut(row: list[str], most_lines: int) -> Iterator[list[str]]:
    """A row that is taller than a page becomes several rows."""
    cells = [text.split("\n") for text in row]
    for start in range(0, max(map(len, cells)), most_lines):
        yield ["\n".join(lines[start : start + most_lines]) for lines in cells]


def _height(row: list[str], style: ParagraphStyle) -> float:
    return max(text.count("\n") + 1 for text in row) * float(style.leading) + PADDING


def _cells(row: list[str], style: ParagraphStyle) -> list[str | Flowable]:
    """A plain string is much faster to draw than a paragraph, but can have only one font."""
    return [
        text
        if all(f == style.fontName for f, _ in font_runs(text, style))
        else paragraph(text, style)
        for text in row
    ]
