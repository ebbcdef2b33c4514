"""Applies the options that many reports share, and turns rows into cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from domain.refusals import BadInput
from domain.times import rfc3339
from infra.config.currencies import currency_named
from projections.reports.books import Books, ReportContent, ReportDefinition
from projections.reports.options import ReportOptions
from projections.reports.report import Column, ReportRow, Section
from projections.reports.summing import Totalled, monthly
from projections.storage.rows import Row


class Shaped(NamedTuple):
    columns: Sequence[Column]
    rows: Iterable[ReportRow]
    sections: Sequence[Section]


def check_options(name: str, definition: ReportDefinition, options: ReportOptions) -> None:
    for option in options.asked():
        is_already_so = option == "by" and options.by == definition.columns[0].name
        if not (option in definition.takes or is_already_so or getattr(options, option) is False):
            raise BadInput(option, f"does not apply to {name}")


def with_known_currency(options: ReportOptions, books: Books) -> ReportOptions:
    if options.currency is None:
        return options
    if (code := options.currency.strip().upper()) not in books.exponents():
        currency_named(code)
    return options._replace(currency=code)


def as_asked(
    content: ReportContent, definition: ReportDefinition, options: ReportOptions
) -> Shaped:
    columns, summing = content.columns or definition.columns, definition.summing
    rows: Iterable[Row] = content.rows  # type: ignore[assignment]
    sections = list(content.sections)
    if options.currency:
        rows = (row for row in rows if row.get("played_in", row["currency"]) == options.currency)
    if summing and options.by == "month" and "by" in definition.takes:
        rows, columns = summing.by_month(rows, columns), monthly(columns)
    if summing and options.totals:
        totalled = Totalled(rows, columns, summing)
        rows, sections = totalled.rows, [totalled.section, *sections]
    in_cells = [each._replace(rows=_cells(each.rows, each.columns)) for each in sections]
    return Shaped(columns, _cells(rows, columns), in_cells)


def _cells(rows: Iterable[Mapping[str, Any]], columns: Sequence[Column]) -> Iterator[ReportRow]:
    names = [column.name for column in columns]
    days = [column.name for column in columns if column.kind == "day"]
    times = [column.name for column in columns if column.kind == "time"]
    for row in rows:
        cells = dict(zip(names, map(row.get, names), strict=False))
        for name in days:
            if type(day := cells[name]) is date:
                cells[name] = day.isoformat()
        for name in times:
            if isinstance(at_ms := cells[name], int):
                cells[name] = rfc3339(at_ms)
        yield cells
