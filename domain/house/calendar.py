"""Gaming days. A day is named by its date, and runs from a cut-off hour in a time zone."""

from calendar import monthrange
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Struct

ONE_DAY = timedelta(days=1)
# Every zone's offset from UTC is a multiple of this, and so is the start of every gaming day.
QUARTER_HOUR_MS = 15 * 60_000

_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS


class Era(Struct, frozen=True, array_like=True):
    """A zone and a cut-off hour, in force from the start of `first_day`."""

    first_day: date
    starts_at_ms: int
    zone: str
    cutoff_hour: int


class Calendar(Struct, frozen=True):
    """Maps times to gaming days. The first era also covers all time before it.

    `ends` holds the times at which the log says that days ended. They override this machine's time
    zone rules, which governments may have changed since.
    """

    eras: tuple[Era, ...] = (Era(date.min, 0, "UTC", 0),)
    ends: dict[date, int] = {}

    def era_of(self, day: date) -> Era:
        return next((era for era in reversed(self.eras) if era.first_day <= day), self.eras[0])

    def starts_at_ms(self, day: date) -> int:
        if (stated_ms := self.ends.get(day - ONE_DAY)) is not None:
            return stated_ms
        era = self.era_of(day)
        if day == era.first_day:
            return era.starts_at_ms
        known_day, known_ms = self._last_stated_start(era, day)
        start_ms = _cutoff_ms(day, era.zone, era.cutoff_hour)
        if start_ms is None:
            # This machine does not know the zone, so days go on at 24 hours each.
            start_ms = known_ms + (day - known_day).days * _DAY_MS
        return start_ms if day < known_day else max(start_ms, known_ms)

    def ends_at_ms(self, day: date) -> int:
        return self.starts_at_ms(day + ONE_DAY)

    def day_of(self, at_ms: int) -> date:
        day = datetime.fromtimestamp(at_ms // 1000, UTC).date()
        while at_ms < self.starts_at_ms(day):
            day -= ONE_DAY
        while at_ms >= self.ends_at_ms(day):
            day += ONE_DAY
        return day

    def with_era(self, era: Era) -> "Calendar":
        """Adds an era, replacing any that starts on or after its first day."""
        earlier = (each for each in self.eras if each.first_day < era.first_day)
        return Calendar((*earlier, era), self.ends)

    def with_ends(self, ends: Mapping[date, int]) -> "Calendar":
        return Calendar(self.eras, {**self.ends, **ends})

    def _last_stated_start(self, era: Era, before: date) -> tuple[date, int]:
        ended = max((day for day in self.ends if era.first_day <= day < before), default=None)
        return (ended + ONE_DAY, self.ends[ended]) if ended else (era.first_day, era.starts_at_ms)


def first_era(now_ms: int, zone: str, cutoff_hour: int) -> Era:
    calendar = Calendar((Era(date.min, 0, zone, cutoff_hour),))
    # Raises if there is no such zone: with no earlier day, there is nothing else to go by.
    ZoneInfo(zone)
    today = calendar.day_of(now_ms)
    return Era(today, calendar.starts_at_ms(today), zone, cutoff_hour)


def could_start_at(day: date, era: Era, at_ms: int) -> bool:
    """Whether any version of the zone's rules, past or future, could start the day then."""
    if era.zone == "UTC" or era.zone.startswith("Etc/"):
        return at_ms == _cutoff_ms(day, era.zone, era.cutoff_hour)
    in_utc_ms = int(datetime.combine(day, time(era.cutoff_hour), UTC).timestamp()) * 1000
    offset_ms = in_utc_ms - at_ms
    return offset_ms % QUARTER_HOUR_MS == 0 and -12 * _HOUR_MS <= offset_ms <= 14 * _HOUR_MS


@lru_cache(maxsize=4096)
def _cutoff_ms(day: date, zone: str, hour: int) -> int | None:
    """The day's cut-off. If clocks repeat that hour it is the first; if they skip it, its end."""
    try:
        return int(datetime.combine(day, time(hour), ZoneInfo(zone)).timestamp()) * 1000
    except ZoneInfoNotFoundError:
        return None


def last_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
