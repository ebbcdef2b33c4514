"""The one stream of gaming days. A day closes in two events: a cut, then its totals up to it."""

from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from domain.calendar import ONE_DAY, Calendar
from domain.events import BrokenStream, Event, Recorded

DAYS = "0" * 31 + "1"


class DayCut(Event, frozen=True):
    """Nothing after this place in the log is booked on the day, whatever its time says."""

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


class Days(Struct, frozen=True):
    last_cut: date | None = None
    last_closed: date | None = None


def evolve(days: Days | None, recorded: Recorded) -> Days:
    match recorded.event:
        case DayCut(day):
            return replace(days or Days(), last_cut=day)
        case DayClosed(day) if days:
            return replace(days, last_closed=day)
    raise BrokenStream(f"the days cannot have {recorded.event.topic}")


def cut_what_is_over(days: Days, calendar: Calendar, now_ms: int, most: int) -> list[Event]:
    day = days.last_cut + ONE_DAY if days.last_cut else calendar.eras[0].first_day
    events: list[Event] = []
    while len(events) < most and (ends_at_ms := calendar.ends_at_ms(day)) <= now_ms:
        events.append(
            DayCut(day, calendar.era_of(day).zone, calendar.starts_at_ms(day), ends_at_ms)
        )
        day += ONE_DAY
    return events


def close(days: Days, closings: list[DayClosed]) -> list[Event]:
    """Another server may have closed some of them meanwhile."""
    return [
        closing
        for closing in closings
        if (days.last_closed or date.min) < closing.day <= (days.last_cut or date.min)
    ]
