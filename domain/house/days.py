"""The one stream of gaming days. A day closes in two events: a cut, then its totals up to it."""

from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.house.calendar import ONE_DAY, Calendar
from domain.text import Grounds

DAYS = "0" * 31 + "1"


class DayCut(Event, frozen=True):
    """Ends a day. Nothing later in the log is booked on that day, whatever its time says."""

    topic = "day.cut"
    day: date
    zone: str
    starts_at_ms: int
    ends_at_ms: int


class DayTotals(Struct, frozen=True, array_like=True):
    """Real money in one currency: the day's movements, then what was held at its end.

    `staked` and `paid` are of the rounds that ended; `corrections` is revenue that voids reversed.
    """

    currency: str
    rounds: int = 0
    staked: int = 0
    paid: int = 0
    corrections: int = 0
    deposits: int = 0
    withdrawals: int = 0
    balances: int = 0
    in_play: int = 0
    pending_withdrawals: int = 0
    debts: int = 0


class DayClosed(Event, frozen=True):
    topic = "day.closed"
    day: date
    totals: tuple[DayTotals, ...]


class ClockCorrected(Event, frozen=True):
    """Corrects the days after a clock ran ahead. No other event ever changes a closed day.

    The cuts and closings from `first_day` to `last_annulled` no longer count. Each command booked
    on `first_day` or later is booked again at the earliest time of it or any later command, but not
    before `starts_at_ms`, which is the end of the last valid day, or None if there is none.
    """

    topic = "day.clock_corrected"
    first_day: date
    starts_at_ms: int | None
    last_annulled: date | None
    grounds: Grounds


class Days(Struct, frozen=True):
    """`cut_at_ms` is the moment at which the day `last_cut` ended."""

    last_cut: date | None = None
    last_closed: date | None = None
    cut_at_ms: int | None = None
    corrections: int = 0

    def applied_to(self, calendar: Calendar) -> Calendar:
        """The calendar in which the open day starts exactly where the last one ended."""
        if self.last_cut is None or self.cut_at_ms is None:
            return calendar
        return calendar.with_ends({self.last_cut: self.cut_at_ms})


def evolve(days: Days | None, recorded: Recorded) -> Days:
    match recorded.event:
        case DayCut(day, ends_at_ms=ends_at_ms):
            return replace(days or Days(), last_cut=day, cut_at_ms=ends_at_ms)
        case DayClosed(day) if days:
            return replace(days, last_closed=day)
        case ClockCorrected(first_day, starts_at_ms):
            days = days or Days()
            last_cut = None if starts_at_ms is None else first_day - ONE_DAY
            last_closed = last_cut and days.last_closed and min(last_cut, days.last_closed)
            return Days(last_cut, last_closed, starts_at_ms, days.corrections + 1)
    raise BrokenStream(f"the days cannot have {recorded.event.topic}")


def cut_what_is_over(days: Days, calendar: Calendar, now_ms: int, most: int) -> list[Event]:
    calendar = days.applied_to(calendar)
    day = days.last_cut + ONE_DAY if days.last_cut else calendar.eras[0].first_day
    events: list[Event] = []
    while len(events) < most and (ends_at_ms := calendar.ends_at_ms(day)) <= now_ms:
        events.append(
            DayCut(day, calendar.era_of(day).zone, calendar.starts_at_ms(day), ends_at_ms)
        )
        day += ONE_DAY
    return events


def close(days: Days, closings: list[DayClosed]) -> list[Event]:
    """Keeps only the closings still due, since another server may have closed some days first."""
    return [
        closing
        for closing in closings
        if (days.last_closed or date.min) < closing.day <= (days.last_cut or date.min)
    ]
