"""Adding a report's rows up: by month, and to a total for each currency."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from projections.reports.report import Column, Section
from projections.storage.rows import Row

MONTH = Column("month", "Month")


@dataclass(frozen=True)
class Summing:
    """Money and counts are added, but for the `opening` and `closing` ones, which are carried.

    A month has a row for each value of `keys`. Rows must come in order of `order`, then of day.
    """

    keys: Sequence[str] = ("currency",)
    opening: Sequence[str] = ()
    closing: Sequence[str] = ()
    order: Sequence[str] = ()
    left_out_of_totals: Sequence[str] = ()

    def by_month(self, rows: Iterable[Row], columns: Sequence[Column]) -> Iterator[Row]:
        def run_of(row: Row) -> tuple[str, ...]:
            return f"{row['day']:%Y-%m}", *(row[name] for name in self.order)

        for (month, *_), run in groupby(rows, run_of):
            sums: dict[tuple[str, ...], Row] = {}
            for row in run:
                key = tuple(str(row.get(name)) for name in self.keys)
                sums[key] = self.added(sums.get(key), row, columns)
            yield from (sums[key] | {"month": month} for key in sorted(sums))

    def added(self, so_far: Row | None, row: Row, columns: Sequence[Column]) -> Row:
        if so_far is None:
            return dict(row)
        for name, _, kind in columns:
            if name in self.closing:
                so_far[name] = row[name]
            elif kind in ("money", "count") and name not in self.opening:
                so_far[name] += row[name]
        return so_far


def monthly(columns: Sequence[Column]) -> list[Column]:
    """The month takes the day's place, and other days are left out."""
    return [MONTH if c.name == "day" else c for c in columns if c.name == "day" or c.kind != "day"]


class Totalled:
    """Totals the `rows` as they are read, so that a long report is not made twice."""

    def __init__(self, rows: Iterable[Row], columns: Sequence[Column], summing: Summing) -> None:
        self._figures = [
            each
            for each in columns
            if each.name == "currency"
            or (each.kind in ("money", "count") and each.name not in summing.left_out_of_totals)
        ]
        self._sums: dict[str, Row] = {}
        self.rows = self._counted(rows, summing)
        self.section = Section("totals", "Totals", self._figures, self._totals())

    def _counted(self, rows: Iterable[Row], summing: Summing) -> Iterator[Row]:
        for row in rows:
            code = row["currency"]
            self._sums[code] = summing.added(self._sums.get(code), row, self._figures)
            yield row

    def _totals(self) -> Iterator[Row]:
        # A caller that wanted only the first rows still gets the totals of all.
        for _ in self.rows:
            pass
        yield from (self._sums[code] for code in sorted(self._sums))
