"""The editions that a day's filing may have had. The log does not record which were sent."""

from collections.abc import Iterator
from datetime import date

from sqlalchemy import select

from domain.house.days import DAYS, ClockCorrected, DayClosed
from domain.house.house import HOUSE, PolicyPublished
from domain.house.policy import Policy
from infra.stores.casino import Entry
from projections.filings.records import Edition
from projections.reports.books import Books
from projections.storage.schema import progress


def editions_of(books: Books, day: date) -> list[Edition]:
    """Oldest first: one for each closing of the day, and one for each later change of policy."""
    reached = books.connection.scalar(select(progress.c.position)) or 0
    entries = [*_entries(books, HOUSE), *_entries(books, DAYS)]
    editions, policy, closing, closings = [], Policy(), None, 0
    for position, recorded in sorted(entries, key=lambda entry: entry.position):
        if position > reached:
            break
        if isinstance(event := recorded.event, PolicyPublished):
            policy = event.policy
        elif isinstance(event, DayClosed) and event.day == day:
            closing, closings = event, closings + 1
        elif isinstance(event, ClockCorrected) and event.first_day <= day:
            closing = None
        else:
            continue
        if closing:
            editions.append(Edition(policy.licence, policy.website, closings, closing.totals))
    return editions


def _entries(books: Books, stream: str) -> Iterator[Entry]:
    casino = books.casino
    last = casino.load(stream).version
    return map(Entry, casino.positions(stream, 1, last), casino.read_stream(stream, 1, last))
