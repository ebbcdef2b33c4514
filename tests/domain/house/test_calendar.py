from datetime import date, datetime

import pytest

from domain.house.calendar import ONE_DAY, Calendar, Era, first_era

HOUR_MS = 3_600_000


def ms(moment):
    return int(datetime.fromisoformat(moment).timestamp() * 1000)


def calendar(zone, hour):
    return Calendar((first_era(ms("2026-01-01T12:00Z"), zone, hour),))


@pytest.mark.parametrize("hour", [0, 2, 3, 23])
@pytest.mark.parametrize("zone", ["Europe/Copenhagen", "America/Santiago"])
def test_a_year_has_one_short_day_and_one_long_and_no_moment_in_two(zone, hour):
    days, lengths = calendar(zone, hour), []
    for number in range(365):
        day = date(2026, 1, 1) + number * ONE_DAY
        start, end = days.starts_at_ms(day), days.ends_at_ms(day)
        assert days.day_of(start) == days.day_of(end - 1) == day
        lengths.append((end - start) // HOUR_MS)
    assert sorted(lengths) == [23, *[24] * 363, 25]


@pytest.mark.parametrize(("zone", "hour"), [("Pacific/Kiritimati", 0), ("Pacific/Pago_Pago", 23)])
def test_a_new_zone_leaves_earlier_days_alone_and_no_gap(zone, hour):
    old, first_day = calendar("Pacific/Honolulu", 6), date(2026, 3, 1)
    new = old.with_era(Era(first_day, old.starts_at_ms(first_day), zone, hour))
    moments = range(ms("2026-02-26T00:00Z"), ms("2026-03-06T00:00Z"), HOUR_MS)
    days = [new.day_of(moment) for moment in moments]
    assert days == sorted(days)
    for moment, day in zip(moments, days, strict=True):
        assert new.starts_at_ms(day) <= moment < new.ends_at_ms(day)
        assert day == old.day_of(moment) or old.day_of(moment) >= first_day
