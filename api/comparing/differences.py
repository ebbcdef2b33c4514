"""Names each figure, row and total in which a filed report differs from the log's."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from api.comparing.filed import Filed, FiledRow
from api.formats.cells import cell_text, exponent_of, is_number
from api.formats.local_times import with_local_times
from infra.spreadsheets.dates import DateColumn
from infra.spreadsheets.table import plain
from projections.reports.options import ReportOptions
from projections.reports.report import Column, Report, ReportRow

_TOTAL_IN_WORDS = re.compile(r"Total for [A-Z]{3}: .*? duty \S+ [A-Z]{3}\.")
# An export does not have the text that lies beside the log.
_NOT_IN_AN_EXPORT = "(not available)"


class Difference(NamedTuple):
    """A whole row that is on one side only has no `column`, and None on the other side."""

    row: str
    column: str | None
    filed: str | None
    log: str | None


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
        seed=noted(r"of the seed '(.*?)', a space"),
    )
    wallet = "own" if is_own else noted(r"Only the accounts of the wallet ([\w-]+)\.")
    return Scope(noted(r"Player ([0-9a-f]{32}) \("), wallet, options)


def differences(filed: Filed, report: Report) -> Iterator[Difference]:
    if report.provisional and not filed.provisional:
        yield Difference("the heading", "provisional", "false", "true")
    true_totals = {each[:13]: each for each in _TOTAL_IN_WORDS.findall(" ".join(report.notes))}
    for stated in _TOTAL_IN_WORDS.findall(filed.notes):
        if stated != (true := true_totals.get(stated[:13])):
            yield Difference("the notes", "total", stated, true)
    report = with_local_times(report) if filed.is_a_workbook else report
    for part in report.parts():
        name = "" if part is report else part.name[:24] if filed.is_a_workbook else part.name
        if part is report or name in filed.tables:
            yield from _in_table(filed.tables.get(name, ()), part, name, filed.is_a_workbook)


def _in_table(
    rows: Sequence[FiledRow], report: Report, section: str, is_a_workbook: bool
) -> Iterator[Difference]:
    """Rows are paired by their text, days and times, so their order does not matter."""

    def key_of(column: Column) -> str:
        return plain(re.sub(r" \(.*\)$", "", column.title) if is_a_workbook else column.name)

    # An earlier release wrote fewer columns.
    columns = [each for each in report.columns if not rows or key_of(each) in rows[0]]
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
