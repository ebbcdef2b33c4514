"""Names each figure, row and total in which a filed report differs from the log's."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any, NamedTuple

from api.comparing.filed import Filed, FiledRow
from api.formats.cells import cell_text, exponent_of, is_number
from api.formats.local_times import with_local_times
from domain.text import counted
from infra.spreadsheets.dates import DateColumn
from infra.spreadsheets.table import plain
from projections.reports.options import ReportOptions
from projections.reports.report import Column, Report, ReportRow

_TOTAL_IN_WORDS = re.compile(r"Total for [A-Z]{3}: .*? duty \S+ [A-Z]{3}\.")
# An export does not have the text that lies beside the log.
_NOT_IN_AN_EXPORT = "(not available)"


class Difference(NamedTuple):
    """A whole row that is on one side only has no `column`, and None on the other side.

    A column that the file lacks has None on both sides.
    """

    row: str
    column: str | None
    filed: str | None
    log: str | None


class Comparison(NamedTuple):
    """`not_compared` describes the columns and sections that only one side has."""

    differences: list[Difference]
    not_compared: list[str]


class Scope(NamedTuple):
    player: str | None
    wallet: str | None
    options: ReportOptions


def scope_of(filed: Filed) -> Scope:
    """What the report was narrowed to, as its own notes and columns say."""

    def noted(pattern: str) -> str | None:
        found = re.search(pattern, filed.notes)
        return found[1] if found else None

    columns = {name for row in filed.tables.get("", ())[:1] for name in row}
    is_own = "whose money Pitledger holds" in filed.notes
    idle_days, sample = noted(r"idle for ([\d,]{1,6}) days"), noted(r"sample of ([\d,]{1,7}) round")
    options = ReportOptions(
        by="month" if "month" in columns and filed.name != "tax-return" else None,
        currency=noted(r"Only the accounts in ([A-Z]{3})\."),
        convert=("playedin" in columns and filed.name == "revenue") or None,
        totals=("totals" in filed.tables and filed.name != "player-file") or None,
        status=noted(r"accounts that were (active|frozen|closed|excluded)\."),  # type: ignore[arg-type]
        idle_days=int(idle_days.replace(",", "")) if idle_days else None,
        rounds=tuple(name[6:] for name in filed.tables if re.fullmatch(r"round-\w{32}", name)),
        sample=int(sample.replace(",", "")) if sample else None,
        seed=noted(r'of the seed "(.*)", a space'),
    )
    wallet = "own" if is_own else noted(r"Only the accounts of the wallet ([\w-]+)\.")
    return Scope(noted(r"Player ([0-9a-f]{32}) \("), wallet, options)


def compare_with(filed: Filed, report: Report) -> Comparison:
    found = Comparison(list(_in_heading(filed, report)), [])
    report = with_local_times(report) if filed.is_a_workbook else report
    left = dict(filed.tables)
    for part in report.parts():
        name = "" if part is report else part.name
        if part is report or name in left:
            rows = left.pop(name, ())
            columns = _shared_columns(rows, part, name, filed.is_a_workbook, found)
            found.differences.extend(_in_table(rows, part, columns, name, filed.is_a_workbook))
        else:
            found.not_compared.append(f"the section {name}, which the file lacks")
    for name, rows in left.items():
        found.differences.append(Difference(name[:300], None, counted(len(rows), "row"), None))
    return found


def _in_heading(filed: Filed, report: Report) -> Iterator[Difference]:
    if report.provisional and not filed.provisional:
        yield Difference("the heading", "provisional", "false", "true")
    true_totals = {each[:13]: each for each in _TOTAL_IN_WORDS.findall(" ".join(report.notes))}
    for stated in _TOTAL_IN_WORDS.findall(filed.notes):
        if stated != (true := true_totals.get(stated[:13])):
            yield Difference("the notes", "total", stated, true)


def _key_of(column: Column, is_a_workbook: bool) -> str:
    return plain(re.sub(r" \(.*\)$", "", column.title) if is_a_workbook else column.name)


def _shared_columns(
    rows: Sequence[FiledRow], report: Report, section: str, is_a_workbook: bool, found: Comparison
) -> Sequence[Column]:
    """The columns that both sides have. The others are added to `found`."""
    if not rows:
        return report.columns
    keys, ours = set().union(*rows), {_key_of(each, is_a_workbook): each for each in report.columns}
    shared = [column for key, column in ours.items() if key in keys]
    lacking = [column for key, column in ours.items() if key not in keys]
    # A CSV has the heading's columns, and empty ones for its other sections.
    others = [key for key in sorted(keys - ours.keys()) if not key.startswith("report")]
    added = [key for key in others if any(_text(row.get(key)) for row in rows)]
    place = f" of {section}" if section else ""
    found.not_compared.extend(f"the file's own column {key[:64]}{place}" for key in added)
    # An earlier release wrote fewer columns, but none under another name, and always figures.
    if added or (any(map(is_number, lacking)) and not any(map(is_number, shared))):
        where = f"the columns{place}"
        found.differences.extend(Difference(where, each.name, None, None) for each in lacking)
    else:
        found.not_compared.extend(
            f"the column {each.name}{place}, which the file lacks" for each in lacking
        )
    return shared


def _in_table(
    rows: Sequence[FiledRow],
    report: Report,
    columns: Sequence[Column],
    section: str,
    is_a_workbook: bool,
) -> Iterator[Difference]:
    """Rows are paired by their text, days and times, so their order does not matter."""
    key_of = partial(_key_of, is_a_workbook=is_a_workbook)
    naming = [each for each in columns if not is_number(each) and each.name != "reason"]
    dates = _dates_in(rows, [key_of(each) for each in naming if each.kind == "day"])
    waiting = defaultdict[tuple[str, ...], deque[FiledRow]](deque)
    for row in rows:
        texts = (_text(row.get(key_of(each))) for each in naming)
        waiting[tuple(dates.get(text, text) for text in texts)].append(row)

    def named(key: Sequence[str]) -> str:
        return ", ".join(filter(None, [section, *key]))[:300]

    for true in report.rows:
        key = tuple(_text(true.get(each.name)) for each in naming)
        if not waiting[key]:
            yield Difference(named(key), None, None, _figures(report, true))
            continue
        stated = waiting[key].popleft()
        for column in (each for each in columns if each not in naming):
            value = _value(stated.get(key_of(column)), column, report, true, is_a_workbook)
            ours = true.get(column.name)
            if ours != _NOT_IN_AN_EXPORT and value != _value(ours, column, report, true, False):
                shown = int(value) if isinstance(value, Decimal) and value % 1 == 0 else str(value)
                theirs = cell_text(report, {**true, column.name: shown}, column)
                yield Difference(named(key), column.name, theirs, cell_text(report, true, column))
    for key, left in waiting.items():
        for row in left:
            figures = (f"{c.name} {_text(row.get(key_of(c)))}" for c in columns if is_number(c))
            yield Difference(named(key), None, "; ".join(figures), None)


def _dates_in(rows: Sequence[FiledRow], keys: Sequence[str]) -> dict[str, str]:
    """Each day in ISO form, by how the file spells it. Raises ValueError if one is ambiguous."""
    column, typed = DateColumn(), {}
    for text in {_text(row.get(key)) for row in rows for key in keys}:
        with suppress(ValueError):
            typed[text] = column.read(text)
    return {text: f"{column.value(each):%Y-%m-%d}" for text, each in typed.items()}


def _text(cell: Any) -> str:
    """A CSV puts an apostrophe before text that a spreadsheet would run."""
    return "" if cell is None else str(cell).strip().removeprefix("'")


def _value(
    cell: Any, column: Column, report: Report, row: ReportRow, in_major_units: bool
) -> Decimal | str:
    text = _text(cell)
    if is_number(column) and len(text) < 40:
        with suppress(InvalidOperation):
            number = Decimal(text.replace(",", ".") if column.kind == "percent" else text)
            is_scaled = in_major_units and column.kind == "money"
            if number.is_finite() and abs(number.adjusted()) < 25:
                return number.scaleb(exponent_of(report, row) or 0) if is_scaled else number
    return text


def _figures(report: Report, row: ReportRow) -> str:
    numbers = filter(is_number, report.columns)
    return "; ".join(f"{each.name} {cell_text(report, row, each)}" for each in numbers)
