"""Gaming days, added up again from the accounts' events, with none of the ledger's code.

This is independent on purpose: the ledger made the totals that are checked here, so sharing its
code would repeat its mistakes instead of finding them.
"""

from collections import Counter
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from domain.house.calendar import ONE_DAY, could_start_at
from domain.house.days import ClockCorrected, DayClosed, DayCut, Days, DayTotals, cut_what_is_over
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry, differences, mismatch, safe_to_print
from projections.verifier.running_totals import RunningTotals, Sums

# These carry over from day to day. The other figures of `DayTotals` start each day at zero.
_HELD = ("balances", "in_play", "pending_withdrawals", "debts")


class ListedCorrection(Struct, frozen=True):
    """A clock correction, with the closings that it annulled and the totals they had stated."""

    index: int
    at_ms: int
    by: str
    event: ClockCorrected
    annulled: list[DayClosed]


class _Cut(NamedTuple):
    entry: int
    starts_at_ms: int
    ends_at_ms: int


class DayBooks:
    """Checks each gaming day's cut and closing totals, and the clock corrections.

    A command is booked on its own day, or on the day that the log has reached if that is later. A
    day's bounds are those that its cut states, whatever this machine's zone rules say.
    """

    def __init__(self, inquiry: CheckContext) -> None:
        self.last_cut: date | None = None
        self.corrections: list[ListedCorrection] = []
        self._context = inquiry
        self._totals = RunningTotals(inquiry.scratch)
        self._cuts: dict[date, _Cut] = {}
        self._closings: list[DayClosed] = []

    @property
    def closed_days(self) -> int:
        return len(self._closings)

    def begin_command(self, at_ms: int) -> None:
        self._totals.begin_command(self._context.command_index, at_ms)

    def note_policy(self) -> None:
        """Starts the first day at the first policy, even if an earlier command has a later time."""
        house = self._context.house
        if house.policy_version == 1:
            self._totals.book_again(house.calendar.eras[0].starts_at_ms)

    def figures(self, currency: str) -> Counter[str]:
        """Returns the running sums for the caller to add to, keyed by `DayTotals` field."""
        return self._totals.sums[currency]

    def since_the_start(self) -> Sums:
        return self._totals.now()

    def follow(self, entry: Entry) -> None:
        if not self._context.house.policy_version:
            self._context.fail_once(entry, "a day is cut before any policy has said what a day is")
        elif isinstance(entry.event, DayCut):
            self._cut(entry, entry.event)
        elif isinstance(entry.event, DayClosed):
            self._close(entry, entry.event)
        elif isinstance(entry.event, ClockCorrected):
            self._correct(entry, entry.event)

    def _cut(self, entry: Entry, cut: DayCut) -> None:
        context, calendar = self._context, self._context.house.calendar
        last = self._cuts[self.last_cut] if self.last_cut else None
        known = Days(self.last_cut, cut_at_ms=last.ends_at_ms if last else None)
        due = cut_what_is_over(known, calendar, entry.at_ms, most=1)
        starts_at_ms, ends_at_ms = cut.starts_at_ms, cut.ends_at_ms
        if due != [cut] and self._may_be_cut(entry, cut):
            context.note_other_rules(cut.zone, cut.day)
        elif due != [cut]:
            wrong = f"the day is cut wrongly: {mismatch(cut, due[0])}" if due else None
            context.fail(entry, wrong or "the next day to be cut is not over yet")
            if not calendar.eras[0].first_day <= cut.day < calendar.day_of(entry.at_ms):
                return
            starts_at_ms, ends_at_ms = calendar.starts_at_ms(cut.day), calendar.ends_at_ms(cut.day)
        # No command falls between two days, even if the rules changed between their cuts.
        earlier = self._cuts.get(cut.day - ONE_DAY)
        starts_at_ms = earlier.ends_at_ms if earlier else starts_at_ms
        self.last_cut, self._cuts[cut.day] = cut.day, _Cut(entry.index, starts_at_ms, ends_at_ms)

    def _may_be_cut(self, entry: Entry, cut: DayCut) -> bool:
        """Whether the cut is the one that was due under some other version of the zone rules."""
        calendar = self._context.house.calendar
        day = self.last_cut + ONE_DAY if self.last_cut else calendar.eras[0].first_day
        era = calendar.era_of(day)
        stated = {each.starts_at_ms for each in calendar.eras}
        last_end_ms = self._cuts[self.last_cut].ends_at_ms if self.last_cut else era.starts_at_ms
        return (
            (cut.day, cut.zone) == (day, era.zone)
            and max(last_end_ms, cut.starts_at_ms) <= cut.ends_at_ms <= entry.at_ms
            and (cut.starts_at_ms == last_end_ms or could_start_at(day, era, cut.starts_at_ms))
            and (
                cut.ends_at_ms == calendar.ends_at_ms(day)
                if calendar.era_of(day + ONE_DAY) is not era
                else cut.ends_at_ms in stated or could_start_at(day + ONE_DAY, era, cut.ends_at_ms)
            )
        )

    def _close(self, entry: Entry, closed: DayClosed) -> None:
        fail, day = self._context.fail, closed.day
        if self.last_cut is None or day > self.last_cut:
            return fail(entry, f"{day} is closed before it was cut")
        first = self._context.house.calendar.eras[0].first_day
        due = self._closings[-1].day + ONE_DAY if self._closings else first
        if day != due:
            fail(entry, f"{day} is closed when {due} is due")
            if day < due:
                return None
        stated = {totals.currency: totals for totals in closed.totals}
        if len(stated) < len(closed.totals):
            fail(entry, f"{day} has two sets of totals in one currency")
        true = self._totals_of(day)
        for currency in sorted(stated.keys() | true.keys()):
            nothing = DayTotals(currency)
            if wrong := differences(stated.get(currency, nothing), true.get(currency, nothing)):
                fail(entry, f"the {currency} totals of {day} are not those of its events: {wrong}")
        self._closings.append(closed)
        return None

    def _totals_of(self, day: date) -> dict[str, DayTotals]:
        """Computes a day's totals. Balances start from the last closing, so a fault shows once."""
        last = self._closings[-1] if self._closings else None
        held = {totals.currency: totals for totals in last.totals} if last else {}
        starts_at_ms, ends_at_ms = self._bounds_of(day)
        at_last = self._totals.before(self._bounds_of(last.day)[1]) if last else {}
        at_start, at_end = self._totals.before(starts_at_ms), self._totals.before(ends_at_ms)
        true = {}
        for currency in at_end.keys() | held.keys():
            figures = Counter(at_end.get(currency, {}))
            for name in figures:
                figures[name] -= (
                    (at_last if name in _HELD else at_start).get(currency, {}).get(name, 0)
                )
            for name in _HELD if currency in held else ():
                figures[name] += getattr(held[currency], name)
            true[currency] = DayTotals(currency, **figures)
        return true

    def _bounds_of(self, day: date) -> tuple[int, int]:
        calendar = self._context.house.calendar
        cut = self._cuts.get(day)
        return cut[1:] if cut else (calendar.starts_at_ms(day), calendar.ends_at_ms(day))

    def _correct(self, entry: Entry, event: ClockCorrected) -> None:
        context, first_day = self._context, event.first_day
        context.require_admin(entry)
        if wrong := self._fault_in(event):
            context.fail(entry, f"the clock is corrected wrongly: {wrong}")
            return
        context.corrected_at = context.command_index
        annulled = [closed for closed in self._closings if closed.day >= first_day]
        self._closings = [closed for closed in self._closings if closed.day < first_day]
        self._cuts = {day: cut for day, cut in self._cuts.items() if day < first_day}
        self.last_cut = max(self._cuts, default=None)
        self._totals.book_again(event.starts_at_ms or 0)
        command = context.command
        by = f"{command.role} {command.actor or ''}".strip() if command else "nobody"
        self.corrections.append(
            ListedCorrection(entry.index, entry.at_ms, safe_to_print(by), event, annulled)
        )

    def _fault_in(self, event: ClockCorrected) -> str | None:
        annulled = [day for day in self._cuts if day >= event.first_day]
        standing = max((day for day in self._cuts if day < event.first_day), default=None)
        if event.last_annulled != max(annulled, default=None):
            return "it does not name the days that it annuls"
        if event.starts_at_ms != (self._cuts[standing].ends_at_ms if standing else None) or (
            standing and standing + ONE_DAY != event.first_day
        ):
            return "it does not begin where the last day that stands ended"
        if annulled:
            cut = self._cuts[min(annulled)]
            if self._totals.earliest_from(cut.entry) >= cut.ends_at_ms:
                return f"nothing in the log shows that {min(annulled)} was cut before it ended"
        return None
