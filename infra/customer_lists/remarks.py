"""What there is to say about a list's rows: all are counted, and the first are kept."""

from bisect import insort
from typing import NamedTuple

MOST_KEPT = 200


class Remark(NamedTuple):
    row: int
    # As the file calls it. It is empty if the remark is about the whole row.
    column: str
    cause: str


class Remarks:
    def __init__(self) -> None:
        self.count = 0
        self.first: list[Remark] = []

    def add(self, row: int, column: str, cause: str) -> None:
        self.count += 1
        insort(self.first, Remark(row, column, cause), key=lambda each: each.row)
        del self.first[MOST_KEPT:]
