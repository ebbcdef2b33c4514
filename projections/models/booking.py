"""Assigns each command to a gaming day and hour, and records the days that have been cut.

Clocks disagree, so the log's order decides: a command is booked on its own day, or on the day that
the log has already reached if that is later. Nothing can land on a day that has been cut. The hours
of a day run only forwards in the same way.

A day's bounds are final once its cut records them. Until then they are assumed from this machine's
time zone rules, and if the cut proves them wrong the projections are rebuilt.
"""

from collections.abc import Sequence
from datetime import date

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, inspect, select

from domain.house import house as houses
from domain.house.calendar import ONE_DAY, Calendar
from domain.house.days import ClockCorrected, DayClosed, DayCut
from domain.house.house import HOUSE, House, PolicyPublished
from projections.models.look_ahead import LookAhead
from projections.storage.outdated import mark_outdated
from projections.storage.schema import booking, days
from projections.storage.transactions import Transaction

HOUR_MS = 3_600_000


def booked_so_far(connection: Connection) -> tuple[date, House | None]:
    """Returns the day reached and the house, whose calendar has the bounds of every cut day."""
    day, _, house = _reached(connection)
    return day, house and replace(house, calendar=_calendar_of(connection, house))


def log_id_of(connection: Connection) -> str | None:
    """The log that the tables were made from, by any release. None if they are empty or missing."""
    if inspect(connection).has_table(booking.name):
        text = connection.scalar(select(booking.c.house))
        return str(msgspec.json.decode(text)["log_id"]) if text else None
    return None


def hour_reached(connection: Connection, now_ms: int) -> tuple[date, int]:
    """The gaming day and its hour on which a command would be booked now."""
    day, hour, house = _reached(connection)
    calendar = _calendar_of(connection, house) if house else Calendar()
    return max((day, hour), _hour_of(calendar, now_ms))


def time_reached(connection: Connection) -> int:
    """The start of the hour on which the last command was booked."""
    day, hour, house = _reached(connection)
    return _calendar_of(connection, house).starts_at_ms(day) + hour * HOUR_MS if house else 0


def without_assumptions(house_text: str) -> str:
    """Strips the assumed day bounds from a stored house, since they do not come from the log."""
    return _text(_with_assumed(msgspec.json.decode(house_text, type=House), {}))


def project(
    connection: Connection, transactions: Sequence[Transaction], look_ahead: LookAhead | None = None
) -> None:
    """Sets each transaction's day, hour and house. Refresh `look_ahead` after reading them."""
    booker = _Booker(connection, look_ahead)
    for transaction in transactions:
        booker.book(transaction)
    booker.save()


class _Booker:
    def __init__(self, connection: Connection, look_ahead: LookAhead | None) -> None:
        self._connection = connection
        self._look_ahead = look_ahead
        self._before = self._day, self._hour, self._house = _reached(connection)
        self._starts_at_ms = self._ends_at_ms = 0
        # The assumed end of each uncut day that booking relied on. Saved with the stored house.
        self._assumed = dict(self._house.calendar.ends) if self._house else {}
        self._check_assumptions()

    def book(self, transaction: Transaction) -> None:
        transaction.house = self._house or transaction.house
        at_ms = transaction.at_ms
        if self._look_ahead and self._look_ahead.corrections:
            at_ms = self._look_ahead.time_of(transaction.position, at_ms)
        if at_ms >= self._ends_at_ms:
            self._enter(max((self._day, self._hour), (self._calendar.day_of(at_ms), 0)))
        self._hour = max(self._hour, (at_ms - self._starts_at_ms) // HOUR_MS)
        transaction.day, transaction.hour = self._day, self._hour
        if "house" in transaction.by_kind or "day" in transaction.by_kind:
            self._follow(transaction)

    def save(self) -> None:
        house = self._house
        if house and house.calendar.ends != self._assumed:
            house = _with_assumed(house, self._assumed)
        if (self._day, self._hour) != self._before[:2] or house is not self._before[2]:
            row = {"day": self._day, "hour": self._hour, "house": _text(house)}
            self._connection.execute(booking.delete())
            self._connection.execute(booking.insert().values(row))

    @property
    def _calendar(self) -> Calendar:
        if self._house is None or not self._house.policy_version:
            return Calendar()
        return self._look_ahead.calendar if self._look_ahead else self._house.calendar

    def _enter(self, hour: tuple[date, int]) -> None:
        calendar, (self._day, self._hour) = self._calendar, hour
        self._starts_at_ms = calendar.starts_at_ms(self._day)
        self._ends_at_ms = calendar.ends_at_ms(self._day)
        if self._house and self._house.policy_version:
            for day in (self._day - ONE_DAY, self._day):
                if day >= calendar.eras[0].first_day and day not in calendar.ends:
                    self._assumed[day] = calendar.ends_at_ms(day)

    def _check_assumptions(self) -> None:
        """Asks for a rebuild if an assumed end proved wrong, as when time zone rules differ."""
        calendar = self._calendar
        for day, assumed_ms in list(self._assumed.items()):
            ends_at_ms = calendar.ends_at_ms(day)
            booked_to_ms = calendar.starts_at_ms(self._day) + (self._hour + 1) * HOUR_MS
            if ends_at_ms != assumed_ms and (day < self._day or booked_to_ms > ends_at_ms):
                mark_outdated(self._connection)
            self._assumed[day] = ends_at_ms
            if day in calendar.ends:
                del self._assumed[day]

    def _follow(self, transaction: Transaction) -> None:
        for position, recorded in transaction.entries:
            event = recorded.event
            if recorded.stream == HOUSE:
                self._house, self._ends_at_ms = houses.evolve(self._house, recorded), 0
                if isinstance(event, PolicyPublished) and self._house.policy_version == 1:
                    transaction.day = self._day = self._calendar.eras[0].first_day
                    self._hour = 0
            elif isinstance(event, ClockCorrected):
                self._correct(transaction, event)
            elif isinstance(event, DayCut) and self._is_in_force(event.day, position):
                next_day = (event.day + ONE_DAY, 0)
                self._day, self._hour = max((self._day, self._hour), next_day)
                self._ends_at_ms = 0
                cut = {"position": position, "policy": _text(transaction.house.policy)}
                self._connection.execute(days.insert().values(cut | msgspec.structs.asdict(event)))
            elif isinstance(event, DayClosed) and self._is_in_force(event.day, position):
                closed = {"totals": _text(event.totals), "closed_at_ms": recorded.at_ms}
                self._connection.execute(
                    days.update().where(days.c.day == event.day).values(closed)
                )

    def _is_in_force(self, day: date, position: int) -> bool:
        return not (self._look_ahead and self._look_ahead.is_annulled(day, position))

    def _correct(self, transaction: Transaction, correction: ClockCorrected) -> None:
        """Reopens the annulled days and asks for a rebuild, unless look-ahead had applied it."""
        annulled = self._connection.execute(days.delete().where(days.c.day >= correction.first_day))
        now = max(_hour_of(self._calendar, transaction.at_ms), (correction.first_day, 0))
        if annulled.rowcount or (self._day, self._hour) > now:
            mark_outdated(self._connection)
            transaction.day, transaction.hour = self._day, self._hour = now
            self._ends_at_ms, self._assumed = 0, {}


def _reached(connection: Connection) -> tuple[date, int, House | None]:
    if found := connection.execute(select(booking)).first():
        return found.day, found.hour, msgspec.json.decode(found.house, type=House)
    return date.min, 0, None


def _calendar_of(connection: Connection, house: House) -> Calendar:
    cut = connection.execute(select(days.c.day, days.c.ends_at_ms))
    return Calendar(house.calendar.eras, {row.day: row.ends_at_ms for row in cut})


def _with_assumed(house: House, ends: dict[date, int]) -> House:
    return replace(house, calendar=Calendar(house.calendar.eras, ends))


def _hour_of(calendar: Calendar, at_ms: int) -> tuple[date, int]:
    day = calendar.day_of(at_ms)
    return day, (at_ms - calendar.starts_at_ms(day)) // HOUR_MS


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()
