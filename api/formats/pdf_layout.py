"""Sharing a page's width among columns, and its height among rows. Lengths are in points."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from api.formats.cells import wrap
from api.formats.pdf_type import Type
from projections.reports.report import Column

BODY, HEADER = Type(8), Type(7.5, bold=True)
PADDING = 3.0
_NARROWEST_TEXT = BODY.width("0" * 16)
_WIDEST_TEXT = 400.0
_SLACK = 2 * PADDING + 0.1


class Band(NamedTuple):
    """A strip across the page: the lines of each of its cells."""

    cells: list[list[str]]
    type: Type
    is_row: bool = True

    @property
    def height(self) -> float:
        return max(map(len, self.cells)) * self.type.leading + PADDING


def band(texts: Sequence[str], widths: Sequence[float], type: Type, *, is_row: bool = True) -> Band:
    rooms = (width - 2 * PADDING for width in widths)
    cells = [wrap(text, room, type.width) for text, room in zip(texts, rooms, strict=True)]
    return Band(cells, type, is_row)


def column_widths(columns: Sequence[Column], rows: list[list[str]], room: float) -> list[float]:
    """Only text wraps, so these add up to more than `room` if the figures need it."""
    least, wanted = [], []
    for index, column in enumerate(columns):
        title = max(map(HEADER.width, column.title.split()), default=0)
        widest = max(map(BODY.width, {row[index] for row in rows}), default=0)
        unbroken = min(widest, _NARROWEST_TEXT) if column.kind == "text" else widest
        least.append(max(title, unbroken) + _SLACK)
        wanted.append(max(title, min(widest, _WIDEST_TEXT)) + _SLACK)
    # Those that lack least go first, and may take over their share: better prose wraps than an id.
    widths, spare = least.copy(), max(room - sum(least), 0)
    in_turn = sorted(range(len(columns)), key=lambda index: wanted[index] - least[index])
    for served, index in enumerate(in_turn):
        lack, share = wanted[index] - least[index], spare / (len(columns) - served)
        extra = lack if lack <= min(1.5 * share, spare) else share
        widths[index] += extra
        spare -= extra
    return [width + spare / len(widths) for width in widths]


def paginate(bands: Iterable[Band], header: Band, room: float) -> list[list[Band]]:
    """`header` goes above the first row of each page. Only a band taller than a page is split."""
    room -= header.height
    pages: list[list[Band]] = [[]]
    left = room
    for whole in bands:
        most_lines = max(int((room - PADDING) / whole.type.leading), 1)
        for start in range(0, max(map(len, whole.cells)), most_lines):
            part = whole._replace(cells=[cell[start : start + most_lines] for cell in whole.cells])
            if part.height > left and pages[-1]:
                pages.append([])
                left = room
            if part.is_row and not (pages[-1] and pages[-1][-1].is_row):
                pages[-1].append(header)
            pages[-1].append(part)
            left -= part.height
    return pages
