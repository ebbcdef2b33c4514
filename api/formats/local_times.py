"""People read times on the casino's wall clock, as the dashboard shows them. Programs get UTC."""

import re
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from projections.reports.report import Column, Report, Section, Value

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
# The columns that hold sentences. A reference may look like a time too, and must stay as it is.
_SENTENCES = ("reason", "before", "after")


def with_local_times(report: Report) -> Report:
    zone: tzinfo
    try:
        zone = ZoneInfo(report.clock_zone)
    except ZoneInfoNotFoundError:
        zone = UTC

    def wall_clock(time: str, *, zoned: bool = False) -> str:
        moment = datetime.fromisoformat(time).astimezone(zone)
        # When the clocks go back, an hour comes twice.
        is_repeated = moment.replace(fold=1 - moment.fold).utcoffset() != moment.utcoffset()
        return f"{moment:%Y-%m-%d %H:%M:%S}" + (f" {moment:%Z}" if zoned or is_repeated else "")

    def in_time(found: re.Match[str]) -> str:
        try:
            return wall_clock(found[0], zoned=True)
        except (ValueError, OverflowError):
            return found[0]

    def cell(column: Column, value: Value) -> Value:
        if isinstance(value, str) and column.kind == "time":
            return wall_clock(value)
        if isinstance(value, str) and column.name in _SENTENCES:
            return _TIME.sub(in_time, value)
        return value

    def table(part: Report | Section) -> dict[str, Any]:
        columns = part.columns
        return {
            "notes": [_TIME.sub(in_time, note) for note in part.notes],
            "columns": [
                c._replace(title=f"{c.title} ({zone})") if c.kind == "time" else c for c in columns
            ],
            "rows": ({c.name: cell(c, row.get(c.name)) for c in columns} for row in part.rows),
        }

    sections = [each._replace(**table(each)) for each in report.sections]
    made_at = wall_clock(report.made_at, zoned=True)
    return replace(report, made_at=made_at, sections=sections, **table(report))
