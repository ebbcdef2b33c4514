"""A report, before it is given a format."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal, NamedTuple

Value = str | int | float | None
ReportRow = Mapping[str, Value]

NO_ACTIVITY = "No Activity"


class Column(NamedTuple):
    """Money is in minor units of the row's `currency`. Days are ISO text; times, RFC 3339."""

    name: str
    title: str
    kind: Literal["text", "day", "time", "money", "count", "percent"] = "text"


class Section(NamedTuple):
    """A further table of a report. Read it only after the report's own rows."""

    name: str
    title: str
    columns: Sequence[Column]
    rows: Iterable[Mapping[str, Any]]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    """`rows` can be read once, and may be too many to hold. Any cell may be None.

    `provisional` says that a day of the period is not closed yet; `failed`, that a check found
    something, so that a command exits 1. `clock_zone` is the casino's zone today.
    """

    name: str
    title: str
    operator: str
    first_day: date
    last_day: date
    zone: str
    made_at: str
    software_version: str
    log_position: int
    provisional: bool
    columns: Sequence[Column]
    rows: Iterable[ReportRow]
    exponents: Mapping[str, int]
    notes: Sequence[str] = ()
    failed: bool = False
    clock_zone: str = "UTC"
    sections: Sequence[Section] = ()

    def parts(self) -> Iterator["Report"]:
        """The report, and then each section as a report of its own under the same heading."""
        yield self
        for each in self.sections:
            yield replace(self, **each._asdict(), sections=())
