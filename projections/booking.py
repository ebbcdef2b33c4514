"""Gives each command its gaming day, and keeps the record of the days.

Clocks disagree, so the log's order decides: a command is booked on its own day, or on the day
that the log has already reached if that is later. Nothing can land on a day that has been cut.
The hours of a day run only forwards in the same way.
"""

from collections.abc import Sequence
from datetime import date

import msgspec
from sqlalchemy import Connection, select

from domain import house as houses
from domain.calendar import ONE_DAY, Calendar
from domain.days import DayClosed, DayCut
from domain.house import HOUSE, House, PolicyPublished
from projections.tables import booking, days
from projections.transactions import Transaction

HOUR_MS = 3_600_000


def booked_so_far(connection: Connection) -> tuple[date, House | None]:
    day, _, house = _reached(connection)
    return day, house


def hour_reached(connection: Connection, now_ms: int) -> tuple[date, int]:
    """The gaming day and its hour on which a command would be booked now."""
    day, hour, house = _reached(connection)
    calendar = house.calendar if house else Calendar()
    today = calendar.day_of(now_ms)
    return max((day, hour), (today, (now_ms - calendar.starts_at_ms(today)) // HOUR_MS))


def _reached(connection: Connection) -> tuple[date, int, House | None]:
    if found := connection.execute(select(booking)).first():
        return found.day, found.hour, msgspec.json.decode(found.house, type=House)
    return date.min, 0, None


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    day, hour, house = before = _reached(connection)
    starts_at_ms = ends_at_ms = 0
    for transaction in transactions:
        transaction.house = house or transaction.house
        if transaction.at_ms >= ends_at_ms:
            calendar = transaction.house.calendar
            day, hour = max((day, hour), (calendar.day_of(transaction.at_ms), 0))
            starts_at_ms, ends_at_ms = calendar.starts_at_ms(day), calendar.ends_at_ms(day)
        hour = max(hour, (transaction.at_ms - starts_at_ms) // HOUR_MS)
        transaction.day, transaction.hour = day, hour
        if "house" not in transaction.by_kind and "day" not in transaction.by_kind:
            continue
        for position, recorded in transaction.entries:
            event = recorded.event
            if recorded.stream == HOUSE:
                house, ends_at_ms = houses.evolve(house, recorded), 0
                if isinstance(event, PolicyPublished) and house.policy_version == 1:
                    transaction.day = day = house.calendar.eras[0].first_day
                    hour = 0
            elif isinstance(event, DayCut):
                (day, hour), ends_at_ms = max((day, hour), (event.day + ONE_DAY, 0)), 0
                cut = {"position": position, "policy": _text(transaction.house.policy)}
                connection.execute(days.insert().values(cut | msgspec.structs.asdict(event)))
            elif isinstance(event, DayClosed):
                closed = {"totals": _text(event.totals), "closed_at_ms": recorded.at_ms}
                connection.execute(days.update().where(days.c.day == event.day).values(closed))
    if (day, hour) != before[:2] or house is not before[2]:
        connection.execute(booking.delete())
        connection.execute(booking.insert().values(day=day, hour=hour, house=_text(house)))


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()
