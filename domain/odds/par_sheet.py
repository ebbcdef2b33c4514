"""A par sheet: what a game is expected to keep, and how that is known."""

from typing import Any, Literal

from msgspec import Struct


class Chart(Struct, frozen=True):
    """A table to print with the sheet: a strategy chart, or the count of each outcome."""

    title: str
    columns: list[str]
    rows: list[list[str | int | float]]
    note: str = ""


class ParSheet(Struct, frozen=True):
    """Edges are by spot, in percent of the opening bet. `method` says how they were found.

    `playbook` is whatever the family's strategy needs to play as the sheet assumes.
    """

    edge_percent: dict[str, float]
    basis: Literal["exact", "published", "simulated"]
    method: str
    standard_error_percent: float | None = None
    charts: list[Chart] = []
    playbook: dict[str, Any] = {}
