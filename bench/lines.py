"""A line of the table: a figure, what it is compared with, and the bound that it must keep."""

from collections.abc import Iterator
from typing import NamedTuple

HEADING = "| what | measured | against | ratio |\n|---|--:|--:|--:|"


class Figure(NamedTuple):
    value: float
    unit: str
    of: str = ""

    def __str__(self) -> str:
        places = 0 if self.value >= 100 else 1 if self.value >= 10 else 2
        return f"{self.of} {self.value:,.{places}f} {self.unit}".strip()


class Line(NamedTuple):
    """`least` and `most` bound the ratio, or the figure itself if it is set against nothing."""

    what: str
    measured: Figure
    against: Figure | None = None
    least: float | None = None
    most: float | None = None

    @property
    def judged(self) -> float:
        return self.measured.value / (self.against.value if self.against else 1)

    @property
    def is_met(self) -> bool:
        return (self.least or 0) <= self.judged <= (self.most or self.judged)

    @property
    def bound(self) -> str:
        side = "at least" if self.least else "at most"
        unit = "times its baseline" if self.against else self.measured.unit
        return f"{side} {self.least or self.most:,g} {unit}"

    def __str__(self) -> str:
        ratio = f"{self.judged:.2f}" if self.against else ""
        return f"| {self.what} | {self.measured} | {self.against or ''} | {ratio} |"


Lines = Iterator[Line]
