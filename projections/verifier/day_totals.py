"""Gaming days, added up again from the accounts' events, with none of the ledger's code."""

from collections import Counter, defaultdict
from datetime import date

from domain.calendar import ONE_DAY
from domain.days import DayClosed, DayCut, Days, DayTotals, cut_what_is_over
from projections.verifier.entries import Entry, differences, mismatch
from projections.verifier.inquiry import Inquiry

# These are carried from day to day. The other figures of `DayTotals` start each day at nothing.
_HELD = ("balances", "in_play", "pending_withdrawals", "debts")

_ByCurrency = defaultdict[str, Counter[str]]


class DayBooks:
    """A command is booked on its own day, or on the day that the log has reached if later."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.closed_days = 0
        self.last_cut: date | None = None
        self._inquiry = inquiry
        self._last_closed: date | None = None
        self._day = date.min
        self._day_ends_at_ms = 0
        self._unclosed: defaultdict[date, _ByCurrency] = defaultdict(lambda: defaultdict(Counter))
        self._held: _ByCurrency = defaultdict(Counter)

    def begin_command(self, at_ms: int) -> None:
        if at_ms >= self._day_ends_at_ms:
            calendar = self._inquiry.house.calendar
            self._day = max(self._day, calendar.day_of(at_ms))
            self._day_ends_at_ms = calendar.ends_at_ms(self._day)

    def note_policy(self) -> None:
        house, self._day_ends_at_ms = self._inquiry.house, 0
        if house.policy_version == 1:
            self._day = house.calendar.eras[0].first_day

    def figures(self, currency: str) -> Counter[str]:
        """Today's, to be added to, under the names of `DayTotals`."""
        return self._unclosed[self._day][currency]

    def follow(self, entry: Entry) -> None:
        if isinstance(entry.event, DayCut):
            self._cut(entry, entry.event)
        elif isinstance(entry.event, DayClosed):
            self._close(entry, entry.event)

    def _cut(self, entry: Entry, cut: DayCut) -> None:
        calendar = self._inquiry.house.calendar
        if not self._inquiry.house.policy_version:
            self._inquiry.fail_once(entry, "a day is cut before any policy has said what a day is")
            return
        due = cut_what_is_over(Days(self.last_cut), calendar, entry.at_ms, most=1)
        if not due:
            self._inquiry.fail(entry, "the next day to be cut is not over yet")
        elif due != [cut]:
            self._inquiry.fail(entry, f"the day is cut wrongly: {mismatch(cut, due[0])}")
        if calendar.eras[0].first_day <= cut.day < calendar.day_of(entry.at_ms):
            self.last_cut = cut.day
            self._day, self._day_ends_at_ms = max(self._day, cut.day + ONE_DAY), 0

    def _close(self, entry: Entry, closed: DayClosed) -> None:
        fail, day = self._inquiry.fail, closed.day
        if self.last_cut is None or day > self.last_cut:
            return fail(entry, f"{day} is closed before it was cut")
        first = self._inquiry.house.calendar.eras[0].first_day
        due = self._last_closed + ONE_DAY if self._last_closed else first
        if day != due:
            fail(entry, f"{day} is closed when {due} is due")
            if day < due:
                return None
        self._last_closed = day
        self.closed_days += 1

        stated = {totals.currency: totals for totals in closed.totals}
        if len(stated) < len(closed.totals):
            fail(entry, f"{day} has two sets of totals in one currency")
        true = self._totals_of(day)
        for currency in sorted(stated.keys() | true.keys()):
            nothing = DayTotals(currency)
            if wrong := differences(stated.get(currency, nothing), true.get(currency, nothing)):
                fail(entry, f"the {currency} totals of {day} are not those of its events: {wrong}")
        # The next day starts from what was stated, so that one fault does not fail every day.
        self._held.clear()
        for currency, totals in stated.items():
            self._held[currency].update({name: getattr(totals, name) for name in _HELD})
        return None

    def _totals_of(self, day: date) -> dict[str, DayTotals]:
        sums = self._held
        for booked in [booked for booked in self._unclosed if booked <= day]:
            for currency, figures in self._unclosed.pop(booked).items():
                names = figures if booked == day else _HELD
                sums[currency].update({name: figures[name] for name in names})
        return {currency: DayTotals(currency, **figures) for currency, figures in sums.items()}
