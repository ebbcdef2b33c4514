"""Running sums of the money moved since the log began, saved at each new quarter-hour.

A day's bounds are known only once it is cut, and a clock correction can move them over old
commands. Every day is one stretch of the log, so its totals are the difference of two saved sums.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from operator import attrgetter
from typing import NamedTuple

from domain.house.calendar import QUARTER_HOUR_MS
from projections.verifier.scratch import Scratch

Sums = dict[str, dict[str, int]]


class _Mark(NamedTuple):
    """The commands from the entry at `first` on are booked in this quarter-hour or later."""

    quarter: int
    first: int


class RunningTotals:
    def __init__(self, scratch: Scratch) -> None:
        self.sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._sums_before = scratch.table(Sums)
        # Marks by the latest timestamp so far, which is how commands are normally booked.
        self._booked: list[_Mark] = []
        # Marks by the earliest timestamp from there on, which is how a correction rebooks them.
        self._earliest: list[_Mark] = []

    def begin_command(self, index: int, at_ms: int) -> None:
        quarter, booked, earliest = at_ms // QUARTER_HOUR_MS, self._booked, self._earliest
        if earliest and earliest[-1].quarter == quarter:
            return
        self._sums_before.put(str(index), self.now())
        if not booked or booked[-1].quarter < quarter:
            booked.append(_Mark(quarter, index))
        first = index
        while earliest and earliest[-1].quarter >= quarter:
            first = earliest.pop().first
        earliest.append(_Mark(quarter, first))

    def now(self) -> Sums:
        return {currency: dict(figures) for currency, figures in self.sums.items()}

    def before(self, at_ms: int) -> Sums:
        """Returns the sums of the commands that are booked before `at_ms`."""
        later = self._booked[self._first_from(at_ms) :][:1]
        return (self._sums_before.get(str(later[0].first)) or {}) if later else self.now()

    def earliest_from(self, index: int) -> int:
        """The start of the earliest quarter-hour of any command from this entry on."""
        at = bisect_right(self._earliest, index, key=attrgetter("first")) - 1
        return self._earliest[at].quarter * QUARTER_HOUR_MS

    def book_again(self, floor_ms: int) -> None:
        """Rebooks each command from `floor_ms` on at the earliest timestamp from it onwards."""
        at, floor = self._first_from(floor_ms), floor_ms // QUARTER_HOUR_MS
        if at == len(self._booked):
            return
        first = self._booked[at].first
        quarter = max(floor, self.earliest_from(first) // QUARTER_HOUR_MS)
        later = [mark for mark in self._earliest if mark.first > first and mark.quarter > quarter]
        self._booked[at:] = [_Mark(quarter, first), *later]

    def _first_from(self, at_ms: int) -> int:
        return bisect_left(self._booked, at_ms // QUARTER_HOUR_MS, key=attrgetter("quarter"))
