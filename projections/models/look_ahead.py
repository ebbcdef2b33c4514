"""Reads ahead in the log for the events that decide the day on which a command is booked.

A day's bounds are recorded only when it is cut, and a clock correction rebooks earlier commands.
"""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from domain.command import CommandRecorded
from domain.house.calendar import QUARTER_HOUR_MS, Calendar
from domain.house.days import DAYS, ClockCorrected, DayCut
from domain.house.house import HOUSE, House
from infra.stores.casino import Casino
from projections.storage.transactions import Transaction


class StandingCut(NamedTuple):
    """A day's cut that no clock correction has annulled. `at_ms` is its event's timestamp."""

    position: int
    at_ms: int
    cut: DayCut


class Correction:
    def __init__(self, casino: Casino, event: ClockCorrected, position: int) -> None:
        self.event = event
        self.position = position
        self._casino = casino
        self._read_from = position
        # Parallel, ascending: the earliest quarter-hour of any command from each position onwards.
        self._positions: list[int] = []
        self._quarters: list[int] = []

    def time_of(self, position: int, at_ms: int) -> int:
        """Caps a command's time at the earliest quarter-hour among the commands that follow it."""
        floor_ms = self.event.starts_at_ms or 0
        if position > self.position or at_ms < floor_ms:
            return at_ms
        if position < self._read_from:
            self._read_ahead(position)
        quarter = self._quarters[bisect_left(self._positions, position)]
        return max(floor_ms, min(at_ms, (quarter + 1) * QUARTER_HOUR_MS - 1))

    def _read_ahead(self, first: int) -> None:
        positions: list[int] = []
        quarters: list[int] = []
        for position, recorded in self._casino.scan(first - 1, self.position):
            if position < self.position and isinstance(recorded.event, CommandRecorded):
                quarter = recorded.at_ms // QUARTER_HOUR_MS
                while quarters and quarters[-1] >= quarter:
                    del positions[-1], quarters[-1]
                positions.append(position)
                quarters.append(quarter)
        self._read_from, self._positions, self._quarters = first, positions, quarters


class LookAhead:
    """The log's day cuts and clock corrections, up to the first correction after `until`."""

    def __init__(self, casino: Casino, until: int | None = None) -> None:
        self.casino = casino
        self.until = until
        self.calendar = Calendar()
        self.cuts: dict[date, StandingCut] = {}
        self.corrections: list[Correction] = []
        self._versions = {HOUSE: 0, DAYS: 0}
        self._epoch = casino.store.epoch

    def refresh(self) -> None:
        """Reloads cuts and corrections. It blocks, but costs one query if nothing has changed."""
        casino = self.casino
        heads, epoch = casino.stale(self._versions), casino.store.epoch
        if not heads and epoch == self._epoch:
            return
        versions = {**self._versions, **heads}
        cuts: dict[date, StandingCut] = {}
        corrections, house_version = [], versions[HOUSE]
        positions = casino.positions(DAYS, 1, versions[DAYS])
        events = casino.read_stream(DAYS, 1, versions[DAYS])
        for position, recorded in zip(positions, events, strict=True):
            if isinstance(event := recorded.event, DayCut):
                cuts[event.day] = StandingCut(position, recorded.at_ms, event)
            elif isinstance(event, ClockCorrected):
                if self.until is not None and position > self.until:
                    house_version = bisect_left(casino.positions(HOUSE, 1, house_version), position)
                    break
                cuts = {day: cut for day, cut in cuts.items() if day < event.first_day}
                corrections.append(Correction(casino, event, position))
        house = casino.load(HOUSE, house_version).state
        calendar = house.calendar if isinstance(house, House) else Calendar()
        self.calendar = calendar.with_ends({day: each.cut.ends_at_ms for day, each in cuts.items()})
        self.cuts, self.corrections = cuts, corrections
        self._versions, self._epoch = versions, epoch

    def time_of(self, position: int, at_ms: int) -> int:
        """The time by which the command at this position is booked."""
        for correction in self.corrections:
            at_ms = correction.time_of(position, at_ms)
        return at_ms

    def read_ahead(self, transactions: Sequence[Transaction]) -> None:
        """Does the slow reads that `time_of` may need now, before the caller takes a lock."""
        for transaction in transactions if self.corrections else ():
            self.time_of(transaction.position, transaction.at_ms)

    def is_annulled(self, day: date, position: int) -> bool:
        """Whether a correction has annulled the cut or closing of this day at this position."""
        return any(
            position < each.position and each.event.first_day <= day for each in self.corrections
        )
