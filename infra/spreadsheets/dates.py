"""Days and times as people type them: 2027-04-03, 3.4.2027 18:00, April 3, 2027 or 4/3/27."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from typing import Literal, NamedTuple

from domain.text import quoted

DateOrder = Literal["day-first", "month-first"]

LONGEST_DATE = 64

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(
    r"(?:t|,? |,? at )(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?)?$",
    re.ASCII,
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?|(\d\d)(\d\d))", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?", re.ASCII)
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})"
_WITH_NAME = [
    re.compile("[-/., ]*".join(parts), re.ASCII)
    for parts in (
        (_DAY, _NAME, r"(?P<year>\d{4}|\d\d)"),
        (_NAME, _DAY, r"[-/, ](?P<year>\d{4}|\d\d)"),
        (r"(?P<year>\d{4})", _NAME, _DAY),
    )
]


class TypedDate(NamedTuple):
    """What a cell means if the day comes first, and if the month does."""

    text: str
    day_first: date | None
    month_first: date | None
    time: time | None


class AmbiguousDate(ValueError):
    """Nothing in the column shows in which order the numbers come."""


class DateColumn:
    """`read` every cell before asking for a `value`, since any row may decide what 03/04 means.

    Both raise a ValueError that says what is wrong with the cell.
    """

    def __init__(self, order: DateOrder | None = None) -> None:
        self._given = order
        self._seen: set[DateOrder] = set()

    def read(self, cell: str) -> TypedDate:
        text = " ".join(cell.lower().removeprefix("'").split())
        days: tuple[date | None, date | None] = (None, None)
        time_of_day = None
        with suppress(ValueError):
            if len(text) <= LONGEST_DATE:
                text, time_of_day = _without_time(_WEEKDAY.sub("", text))
                days = self._readings(text)
        if days == (None, None):
            raise ValueError(f"{quoted(cell)} is not a date such as 2027-04-30")
        if None in days:
            order: DateOrder = "day-first" if days[0] else "month-first"
            if self._given not in (None, order):
                raise ValueError(f"{quoted(cell)} is not a {self._given} date")
            self._seen.add(order)
        if not self._given and _may_begin_with_year(text):
            raise AmbiguousDate(f"{quoted(cell)} is ambiguous: its year could come first or last")
        return TypedDate(cell, *days, time_of_day)

    def value(self, typed: TypedDate) -> date | datetime:
        """A spreadsheet saves a day as its midnight, so midnight with no offset is that day."""
        days = {day for day in (typed.day_first, typed.month_first) if day}
        if len(days) > 1:
            orders = {self._given} if self._given else self._seen
            if len(orders) != 1:
                either = f"{typed.day_first} or {typed.month_first}"
                raise AmbiguousDate(f"{quoted(typed.text)} is ambiguous: it could be {either}")
            days.discard(typed.month_first if "day-first" in orders else typed.day_first)
        [day] = days
        if typed.time is None or (typed.time.tzinfo is None and typed.time == time.min):
            return day
        return datetime.combine(day, typed.time)

    def _readings(self, text: str) -> tuple[date | None, date | None]:
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = int(found[1]), int(found[3]), found[4]
            day_first = _day(year, second, first)
            # Wherever dates are written with points, the day comes first.
            if found[2] == "." and self._given != "month-first":
                return day_first, day_first
            return day_first, _day(year, first, second)
        day = None
        if found := _YEAR_FIRST.fullmatch(text):
            day = _day(found[1], int(found[2] or found[4]), int(found[3] or found[5]))
        elif found := next(filter(None, (each.fullmatch(text) for each in _WITH_NAME)), None):
            month = next((n for n, m in enumerate(_MONTHS, 1) if m.startswith(found["month"])), 0)
            day = _day(found["year"], month, int(found["day"]))
        return day, day


def _day(year: str, month: int, day: int) -> date | None:
    try:
        return date(int(year) + (2000 if len(year) == 2 else 0), month, day)
    except ValueError:
        return None


def _may_begin_with_year(text: str) -> bool:
    """27/04/03 must not pass for a day in 2003 if a much later one may be meant."""
    if not (found := _YEAR_LAST.fullmatch(text)) or len(found[4]) != 2:
        return False
    return int(found[1]) > int(found[4]) and bool(_day(found[1], int(found[3]), int(found[4])))


def _without_time(text: str) -> tuple[str, time | None]:
    if not (found := _TIME.search(text)):
        return text, None
    hour, zone = int(found["hour"]), None
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("no such hour")
        hour = hour % 12 + 12 * (found["half"] == "p")
    if found["utc"] or found["sign"]:
        offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
        zone = timezone(-offset if found["sign"] == "-" else offset)
    microsecond = int((found["fraction"] or "").ljust(6, "0")[:6])
    clock = time(hour, int(found["minute"]), int(found["second"] or 0), microsecond, zone)
    return text[: found.start()], clock
