"""Days and periods as people type them."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import cast

from dateutil.parser import parse, parserinfo

from domain.house.calendar import last_of_month
from domain.refusals import BadInput

LONGEST_TEXT = 40
FIRST_YEAR, LAST_YEAR = 1970, 9998

_TO_DATE = ("mtd", "ytd", "ltd", "month-to-date", "year-to-date", "life-to-date")
_ENGLISH = parserinfo()
_PART = r"([0-9]{1,4}|[a-z]+)"
_THREE_PARTS = re.compile(r"[-/., ]+".join([_PART] * 3))
_COMPACT = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})")
_ORDINAL = re.compile(r"(?<=[0-9])(st|nd|rd|th)\b( of\b)?")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+")
_BETWEEN_DIGIT_AND_LETTER = re.compile(r"(?<=[0-9])(?=[a-z])|(?<=[a-z])(?=[0-9])")


def read_period(
    since: str | None, until: str | None, period: str | None, today: date, first_day: date
) -> tuple[date, date]:
    """The first and last day, both included. `first_day` is where life-to-date starts."""
    if since is None and period is None:
        day = read_day("to", "yesterday" if until is None else until, today)
        return day, day
    if since is not None and period is not None:
        raise BadInput("period", "sets the first day, so it cannot go with `from`")
    if period is not None and period.strip().lower() not in _TO_DATE:
        month = read_month(
            "period", period, today, "mtd, ytd or ltd (month-, year- or life-to-date), "
        )
        if until is not None:
            raise BadInput("period", "is a whole month, so it cannot go with `to`")
        return month
    last = today if until is None else read_day("to", until, today)
    if since is None:
        return _start_of(period or "", last, first_day), last
    first = read_day("from", since, today)
    if first > last:
        raise BadInput("from", f"{first} is after the period's last day, {last}")
    return first, last


def read_month(field: str, text: str, today: date, or_else: str = "") -> tuple[date, date]:
    """A month's first and last day. `or_else` lists what else the field takes, for a refusal."""
    typed = _BETWEEN_DIGIT_AND_LETTER.sub(" ", text[: LONGEST_TEXT + 1].lower())
    first = None
    match re.split(r"[-/.,_\s]+", typed.strip()):
        case ["last" | "previous", "month"]:
            first = (today.replace(day=1) - timedelta(days=1)).replace(day=1)
        case [one, other] if typed.isascii():
            first = _day(one, other, "1") or _day(other, one, "1")
    if first is None or len(text) > LONGEST_TEXT or not FIRST_YEAR <= first.year <= LAST_YEAR:
        raise BadInput(field, f"must be {or_else}last-month or a month such as {today:%Y-%m}")
    return first, last_of_month(first)


def read_day(field: str, text: str, today: date) -> date:
    if len(text) > LONGEST_TEXT:
        raise BadInput(field, f"must be at most {LONGEST_TEXT} characters")
    typed = _ORDINAL.sub("", " ".join(text.lower().split()))
    if typed in ("today", "yesterday"):
        return today if typed == "today" else today - timedelta(days=1)
    typed = _BETWEEN_DIGIT_AND_LETTER.sub(" ", _WEEKDAY.sub("", typed))
    found = _COMPACT.fullmatch(typed) or _THREE_PARTS.fullmatch(typed)
    days = _readings(*found.groups()) if found else []
    if not days:
        raise BadInput(field, f"{text!r} is not a day: write YYYY-MM-DD, as in {today}")
    if len(days) > 1:
        either = " or ".join(f"{day.day} {day:%B %Y} ({day})" for day in days)
        raise BadInput(field, f"{text!r} is ambiguous: it could be {either}; write YYYY-MM-DD")
    if not FIRST_YEAR <= days[0].year <= LAST_YEAR:
        raise BadInput(field, f"the year must be from {FIRST_YEAR} to {LAST_YEAR}")
    return days[0]


def _start_of(period: str, last: date, first_day: date) -> date:
    match period.strip().lower():
        case "mtd" | "month-to-date":
            return last.replace(day=1)
        case "ytd" | "year-to-date":
            return last.replace(month=1, day=1)
    return min(first_day, last)


def _readings(a: str, b: str, c: str) -> list[date]:
    """Every day that the parts could mean. A two-digit year always gives more than one."""
    orders = ((c, b, a), (c, a, b), (a, b, c))

    def in_century(century: str) -> list[date]:
        days = (_day(century + year, month, day) for year, month, day in orders)
        return list(dict.fromkeys(day for day in days if day))

    if with_full_year := in_century(""):
        return with_full_year
    days = in_century("20")
    if len(days) == 1:
        # Offer another century as well. For 29 February, 1900 will not do, but 2400 will.
        return days + (in_century("19") or in_century("24"))
    return days


def _day(year: str, month: str, day: str) -> date | None:
    # dateutil guesses at whatever is missing or out of place, so it gets only whole days, in order.
    is_month = len(month) <= 2 if month.isdigit() else _ENGLISH.month(month)
    if is_month and len(year) == 4 and len(day) <= 2 and (year + day).isdigit():
        with suppress(ValueError):
            return cast(date, parse(f"{year}-{month}-{day}", yearfirst=True).date())
    return None
