"""Applies clock corrections to a round's times, so that a filing never shows a wrong clock's."""

from sqlalchemy import select

from projections.models.look_ahead import LookAhead
from projections.reports.books import Books
from projections.storage.rows import Row
from projections.storage.schema import progress

_TIMES = ("opened_at_ms", "played_at_ms", "voided_at_ms")


class BookedTimes:
    def __init__(self, books: Books) -> None:
        self._casino = books.casino
        reached = books.connection.scalar(select(progress.c.position)) or 0
        self._look_ahead = LookAhead(books.casino, reached)
        self._look_ahead.refresh()

    def put_into(self, round_: Row) -> Row:
        if not self._look_ahead.corrections:
            return round_
        return round_ | {
            name: self._booked(round_, round_[name]) for name in _TIMES if round_[name]
        }

    def _booked(self, round_: Row, at_ms: int) -> int:
        # If the time needs no correction at the round's first event, it needs none at a later
        # one. That saves reading the events of most rounds.
        if self._look_ahead.time_of(round_["position"], at_ms) == at_ms:
            return at_ms
        casino, stream = self._casino, round_["id"]
        last = casino.load(stream).version
        times = (each.at_ms for each in casino.read_stream(stream, 1, last))
        positions = dict(zip(times, casino.positions(stream, 1, last), strict=True))
        return self._look_ahead.time_of(positions[at_ms], at_ms)
