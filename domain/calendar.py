"""Gaming days. A day is named by its date, and runs from a cut-off hour in a time zone."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from msgspec import Struct

ONE_DAY = timedelta(days=1)


class Era(Struct, frozen=True, array_like=True):
    """A zone and a cut-off hour, in force from the start of `first_day`."""

    first_day: date
    starts_at_ms: int
    zone: str
    cutoff_hour: int


class Calendar(Struct, frozen=True):
    """The first era also covers all that came before it."""

    eras: tuple[Era, ...] = (Era(date.min, 0, "UTC", 0),)

    def era_of(self, day: date) -> Era:
        return next((era for era in reversed(self.eras) if era.first_day <= day), self.eras[0])

    def starts_at_ms(self, day: date) -> int:
        era = self.era_of(day)
        start_ms = _cutoff_ms(day, era.zone, era.cutoff_hour)
        if era is self.eras[0]:
            return start_ms
        return era.starts_at_ms if day == era.first_day else max(start_ms, era.starts_at_ms)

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
        """It replaces any era that has not begun by its first day."""
        return Calendar((*(each for each in self.eras if each.first_day < era.first_day), era))


def first_era(now_ms: int, zone: str, cutoff_hour: int) -> Era:
    today = Calendar((Era(date.min, 0, zone, cutoff_hour),)).day_of(now_ms)
    return Era(today, _cutoff_ms(today, zone, cutoff_hour), zone, cutoff_hour)


@lru_cache(maxsize=4096)
def _cutoff_ms(day: date, zone: str, hour: int) -> int:
    """An hour that the clocks repeat counts the first time; one that they skip, as it ends."""
    return int(datetime.combine(day, time(hour), ZoneInfo(zone)).timestamp()) * 1000
