"""What a page of notices needs beyond its own events, read with a few queries."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from domain.accounts.payment import Payment
from domain.command import CommandRecorded
from domain.events import BrokenStream
from domain.house.alert_board import AlertEvent
from infra.stores.casino import Casino
from projections.notices.finding import Source
from projections.storage import schema
from projections.storage.rows import Row, load


def player_of(source: Source) -> str | None:
    """A notice about a player needs the projections, and no other does."""
    event = source.recorded.event
    if isinstance(event, AlertEvent):
        return event.facts.player
    return source.recorded.stream if event.topic.startswith("account.") else None


class Facts:
    """Of the projections it takes only columns that later events do not change."""

    def __init__(self, casino: Casino) -> None:
        self._casino = casino
        self.players: dict[str, Row] = {}
        self.payments: dict[str, Row] = {}
        self.seats: dict[tuple[str, str], Row] = {}

    def load(self, connection: Connection, sources: Sequence[Source]) -> None:
        def named(field: str) -> Iterable[str]:
            return filter(None, (getattr(each.recorded.event, field, None) for each in sources))

        players = filter(None, map(player_of, sources))
        about = ("id", "external_id", "currency", "mode", "test", "wallet")
        for row in load(connection, schema.players, players, columns=about):
            player = row.pop("id")
            self.players[player] = {"player": player, **row, "wallet": row["wallet"] or None}
        terms = ("id", "reference", "method")
        for row in load(connection, schema.payments, named("payment"), columns=terms):
            self.payments[row.pop("id")] = row
        days = ("id", "player", "ended_day", "voided_day")
        for row in load(connection, schema.rounds, named("round"), columns=days):
            self.seats[row["id"], row["player"]] = row

    def payment_after(self, source: Source, payment: str) -> Payment:
        """The payment as the notice's command left it."""
        record = self._casino.load(source.record.stream).state
        touched = record.streams if isinstance(record, CommandRecorded) else ()
        version = next((each.version for each in touched if each.stream == payment), 0)
        if not isinstance(state := self._casino.load(payment, version).state, Payment):
            raise BrokenStream(f"command {source.record.stream} does not list payment {payment}")
        return state
