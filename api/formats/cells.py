"""A report's cells as people read them."""

from collections.abc import Callable
from itertools import islice

from domain.money import Currency
from domain.refusals import BadInput
from projections.reports.games import is_band_of_few_rounds
from projections.reports.report import Column, Report, ReportRow

# A page or a terminal is laid out around its widest cell, so all its rows are held at once.
MOST_ROWS_LAID_OUT = 10_000


def is_number(column: Column) -> bool:
    return column.kind in ("money", "count", "percent")


def exponent_of(report: Report, row: ReportRow) -> int | None:
    return report.exponents.get(str(row.get("currency")))


def cell_text(report: Report, row: ReportRow, column: Column) -> str:
    match column.kind, row.get(column.name):
        case _, None:
            return ""
        case "percent", _ if is_band_of_few_rounds(row, column):
            return "too few rounds"
        case "money", int(amount):
            exponent = exponent_of(report, row)
            if exponent is None:
                return f"{amount:,} minor units"
            return Currency("", exponent).format(amount).rstrip()
        case "count", int(count):
            return f"{count:,}"
        case "percent", int(percent) | float(percent):
            return f"{percent:,.4f}".removesuffix("0").removesuffix("0") + "%"
        case _, value:
            return str(value)


def all_cells(report: Report, format_name: str) -> list[list[str]]:
    rows = list(islice(report.rows, MOST_ROWS_LAID_OUT + 1))
    if len(rows) > MOST_ROWS_LAID_OUT:
        raise BadInput(
            "format",
            f"{format_name} holds at most {MOST_ROWS_LAID_OUT:,} rows, and this report has more: "
            "ask for CSV or XLSX, or for fewer days",
        )
    return [[cell_text(report, row, column) for column in report.columns] for row in rows]


def visible(text: str, can_show: Callable[[str], bool] = str.isprintable) -> str:
    """Writes by its number, as in [U+001B], each character that is invisible or a control code."""
    return "".join(c if can_show(c) else f"[U+{ord(c):04X}]" for c in text)


def wrap(text: str, room: float, measure: Callable[[str], float]) -> list[str]:
    """Breaks at spaces, and inside a word only if it is wider than a line."""
    if measure(text) <= room:
        return [text]
    lines, line = [], ""
    for word in text.split(" "):
        if line and measure(f"{line} {word}") <= room:
            line += f" {word}"
            continue
        if line:
            lines.append(line)
        line, used = "", 0.0
        for character in word:
            width = measure(character)
            if line and used + width > room:
                lines.append(line)
                line, used = "", 0.0
            line, used = line + character, used + width
    return [*lines, line]
