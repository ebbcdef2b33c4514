"""A line of the table: a figure, what it is set against, and whether that meets its target."""

from collections.abc import Iterator
from typing import NamedTuple

HEADING = "| what | measured | against | ratio | target | met |\n|---|--:|--:|--:|---|---|"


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

    def __str__(self) -> str:
        bound, unit = self.least or self.most, "" if self.against else f" {self.measured.unit}"
        target = f"{'≥' if self.least else '≤'} {bound:,g}{unit}" if bound else ""
        ratio = f"{self.judged:.2f}" if self.against else ""
        met = "" if not bound else "yes" if self.is_met else "**no**"
        return (
            f"| {self.what} | {self.measured} | {self.against or ''} | {ratio} | {target} | {met} |"
        )


Lines = Iterator[Line]
