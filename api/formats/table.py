"""A report as plain, aligned text for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import BinaryIO

from rich.cells import cell_len

from api.formats.cells import all_cells, is_number, visible, wrap
from api.formats.heading import PROVISIONAL, heading_lines
from projections.reports.report import NO_ACTIVITY, Column, Report

_WIDEST_COLUMN = 48


def write(report: Report, file: BinaryIO) -> None:
    heading = [report.title, *heading_lines(report), *[PROVISIONAL] * report.provisional]
    lines = list(map(visible, heading))
    for part in report.parts():
        rows = all_cells(part, "a table")
        lines += [""] if part is report else ["", visible(part.title), ""]
        lines += _aligned(part.columns, rows) if rows else [NO_ACTIVITY]
        if part.notes:
            lines += ["", *map(visible, part.notes)]
    file.writelines(f"{line.rstrip()}\n".encode() for line in lines)


def _aligned(columns: Sequence[Column], rows: list[list[str]]) -> Iterator[str]:
    titles, *body = (
        [wrap(visible(text), _WIDEST_COLUMN, cell_len) for text in row]
        for row in ([column.title for column in columns], *rows)
    )
    widths = [
        max(cell_len(line) for cell in cells for line in cell)
        for cells in zip(titles, *body, strict=True)
    ]
    for row in (titles, [["-" * width] for width in widths], *body):
        for line in zip_longest(*row, fillvalue=""):
            yield "  ".join(map(_padded, line, widths, columns))


def _padded(text: str, width: int, column: Column) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if is_number(column) else text + padding
