"""A report as RFC 4180 CSV. Its heading is in the last columns, so it is one plain table."""

import csv
import re
from types import SimpleNamespace
from typing import BinaryIO

from api.formats.heading import heading_facts
from projections.reports.report import NO_ACTIVITY, Report, Value

# What a spreadsheet would run as a formula. Some accept the full-width signs too.
_FORMULA = re.compile(r"\s*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]")


def write(report: Report, file: BinaryIO) -> None:
    # `writerow` returns what `write` does, and so here the line itself.
    line_of = csv.writer(SimpleNamespace(write=str.encode)).writerow
    parts = list(report.parts())
    names = list(dict.fromkeys(column.name for part in parts for column in part.columns))
    facts = heading_facts(report)
    last = ["notes", "message", *["section"] * bool(report.sections)]
    file.write(line_of([*names, *(f"report_{name}" for name in (*facts, *last))]))
    heading = [_safe_field(fact) for fact in facts.values()]
    for part in parts:
        notes, is_empty = _safe_field(" ".join(part.notes)), True
        section = ["" if part is report else part.name] * bool(report.sections)
        # Notes can be longer than the row, so only the first has them.
        first, later = (line_of(["", *heading, each, "", *section]) for each in (notes, ""))
        for row in part.rows:
            fields = [
                # Most cells are numbers, or begin with a letter or digit, and so are safe.
                each
                if each is None or type(each) is int or (type(each) is str and each[:1].isalnum())
                else _safe_field(each)
                for each in map(row.get, names)
            ]
            file.write(line_of(fields).removesuffix(b"\r\n") + (first if is_empty else later))
            is_empty = False
        if is_empty:
            file.write(line_of([*[""] * len(names), *heading, notes, NO_ACTIVITY, *section]))


def _safe_field(value: Value) -> Value:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return value
