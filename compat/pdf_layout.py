"""The released `api.formats.pdf_layout`. Reports now use `api.formats.pdf_table`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from api.formats import pdf_table
from api.formats.cells import wrap
from compat.pdf_type import Type

BODY, HEADER = Type(8), Type(7.5, bold=True)
PADDING = pdf_table.PADDING
column_widths = pdf_table.column_widths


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
