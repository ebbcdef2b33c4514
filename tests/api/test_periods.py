from datetime import date

import pytest

from api.periods import read_day, read_period
from domain.refusals import BadInput

TODAY, FIRST_DAY = date(2026, 3, 1), date(2024, 6, 5)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-01-31", "2026/1/31", "2026.01.31", "20260131", " 2026-01-31\n", "2026 Jan 31"),
        *("31 Jan 2026", "31-JAN-2026", "January 31st, 2026", "Jan. 31, 2026", "31. jan. 2026"),
        *("31st of January 2026", "31.01.2026", "31/01/2026", "01/31/2026", "1-31-2026"),
    ],
)
def test_the_usual_ways_to_type_a_day(text):
    assert read_day("from", text, TODAY) == date(2026, 1, 31)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Today", "2026-03-01"),
        ("yesterday", "2026-02-28"),
        ("05/05/2026", "2026-05-05"),
        ("2026-01-02", "2026-01-02"),
        ("August 1st 2026", "2026-08-01"),
        ("2 Sept 2026", "2026-09-02"),
        ("1970-01-01", "1970-01-01"),
        ("9998-12-31", "9998-12-31"),
    ],
)
def test_other_days_with_one_reading(text, day):
    assert read_day("from", text, TODAY).isoformat() == day


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("01/02/2026", "1 February 2026 (2026-02-01) or 2 January 2026 (2026-01-02)"),
        ("01.02.2026", "1 February 2026 (2026-02-01) or 2 January 2026 (2026-01-02)"),
        ("31 Jan 26", "31 January 2026 (2026-01-31) or 26 January 2031 (2031-01-26)"),
        ("12/31/99", "31 December 2099 (2099-12-31) or 31 December 1999 (1999-12-31)"),
        ("29/02/00", "29 February 2000 (2000-02-29) or 29 February 2400 (2400-02-29)"),
    ],
)
def test_an_ambiguous_day_is_refused_with_its_readings(text, readings):
    with pytest.raises(BadInput) as refusal:
        read_day("to", text, TODAY)
    assert refusal.value.detail == (
        f"to: '{text}' is ambiguous: it could be {readings}; write YYYY-MM-DD"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "is not a day") for text in ("", "soon", "2026-02-29", "2026-31-01", "2026-01")),
        *((text, "is not a day") for text in ("31 Foo 2026", "٢٠٢٦-01-31", "2026-01-31T10:00")),
        ("1969-12-31", "from 1970 to 9998"),
        ("9999-01-01", "from 1970 to 9998"),
        ("1" * 41, "at most 40 characters"),
    ],
)
def test_what_is_no_day_is_refused(text, cause):
    with pytest.raises(BadInput, match=f"^from: .*{cause}"):
        read_day("from", text, TODAY)


@pytest.mark.parametrize(
    ("since", "until", "period", "days"),
    [
        (None, None, None, "2026-02-28 2026-02-28"),
        ("2026-01-05", None, None, "2026-01-05 2026-03-01"),
        (None, "2026-01-05", None, "2026-01-05 2026-01-05"),
        ("2026-01-05", "2026-01-05", None, "2026-01-05 2026-01-05"),
        ("2026-01-05", "yesterday", None, "2026-01-05 2026-02-28"),
        (None, None, "mtd", "2026-03-01 2026-03-01"),
        (None, "yesterday", "month-to-date", "2026-02-01 2026-02-28"),
        (None, None, "YTD", "2026-01-01 2026-03-01"),
        (None, "2025-07-09", "year-to-date", "2025-01-01 2025-07-09"),
        (None, None, "ltd", "2024-06-05 2026-03-01"),
        (None, "2020-01-01", "life-to-date", "2020-01-01 2020-01-01"),
    ],
)
def test_periods(since, until, period, days):
    assert " ".join(map(str, read_period(since, until, period, TODAY, FIRST_DAY))) == days


@pytest.mark.parametrize(
    ("since", "until", "period", "detail"),
    [
        ("2026-01-02", "2026-01-01", None, "from: 2026-01-02 is after .* 2026-01-01"),
        ("2026-03-02", None, None, "from: 2026-03-02 is after .* 2026-03-01"),
        ("2026-01-01", None, "mtd", "period: .* cannot go with `from`"),
        (None, None, "qtd", "period: must be mtd, ytd or ltd"),
        (None, None, "", "period: must be mtd, ytd or ltd"),
        ("", None, None, "from: '' is not a day"),
        (None, "", None, "to: '' is not a day"),
    ],
)
def test_periods_that_make_no_sense_are_refused(since, until, period, detail):
    with pytest.raises(BadInput, match=detail):
        read_period(since, until, period, TODAY, FIRST_DAY)


@pytest.mark.parametrize("typed", ["26Mar2026", "Thu 26 Mar 2026", "Thursday, March 26th, 2026"])
def test_a_weekday_or_missing_spaces_do_no_harm(typed):
    assert read_day("from", typed, date(2026, 1, 1)) == date(2026, 3, 26)


@pytest.mark.parametrize(
    "typed",
    [
        *("March 2026", "26 March", "Thursday", "2026", "26", "2026-at-05", "2026-h-05"),
        *("260326", "26 Mar 26", "0026-03-26", "2026-26-03", "03 2026 04", "2026-03-26 10"),
    ],
)
def test_a_day_that_dateutil_would_guess_at_is_refused(typed):
    with pytest.raises(BadInput, match=r"is not a day|is ambiguous|the year must be"):
        read_day("from", typed, TODAY)
