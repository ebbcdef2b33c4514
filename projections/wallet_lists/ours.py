"""Our side of the comparison: one wallet's transfers, from the projections."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from infra.system.ids import is_id
from projections.reading.transfers import state_after
from projections.storage.schema import players, transfer_is_open, wallet_transfers

IDS_AT_ONCE = 500

_c = wallet_transfers.c


class OurTransfer(NamedTuple):
    id: str
    kind: str
    state: str
    amount: int
    currency: str
    account: str
    player: str
    wallet_round: str
    original: str | None
    cause: str | None
    day: date
    made_at_ms: int


class Span(NamedTuple):
    """The gaming days whose transfers the list must have, or just a stretch of time in them."""

    first_day: date
    last_day: date
    between_ms: tuple[int, int] | None = None

    def covers(self, transfer: OurTransfer) -> bool:
        if self.between_ms:
            return self.between_ms[0] <= transfer.made_at_ms <= self.between_ms[1]
        return self.first_day <= transfer.day <= self.last_day


class OurTransfers:
    def __init__(self, connection: Connection, wallet: str, restores: int) -> None:
        self._connection = connection
        self._wallet = wallet
        self._state = state_after(restores)

    def with_ids(self, ids: Iterable[str]) -> dict[str, OurTransfer]:
        wanted = sorted(filter(is_id, set(ids)))
        found: dict[str, OurTransfer] = {}
        for start in range(0, len(wanted), IDS_AT_ONCE):
            # The wallet is compared here, or SQLite would scan by its index and not by the id's.
            chosen = self._rows(_c.id.in_(wanted[start : start + IDS_AT_ONCE]))
            found |= {each.id: each for wallet, each in chosen if wallet == self._wallet}
        return found

    def within(self, span: Span) -> Iterator[OurTransfer]:
        found = self._where(_c.day.between(span.first_day, span.last_day), _c.kind != "finish")
        return filter(span.covers, found)

    def held(self) -> list[OurTransfer]:
        return list(self._where(transfer_is_open, self._state == "held"))

    def count(self) -> int:
        query = select(func.count()).where(_c.wallet == self._wallet, _c.kind != "finish")
        return self._connection.scalar(query) or 0

    def currencies(self) -> list[str]:
        query = select(players.c.currency).where(players.c.wallet == self._wallet).distinct()
        return list(self._connection.scalars(query))

    def _where(self, *conditions: ColumnElement[bool]) -> Iterator[OurTransfer]:
        return (each for _, each in self._rows(_c.wallet == self._wallet, *conditions))

    def _rows(self, *conditions: ColumnElement[bool]) -> Iterator[tuple[str, OurTransfer]]:
        derived = {"state": self._state, "account": players.c.external_id}
        columns = (derived[name] if name in derived else _c[name] for name in OurTransfer._fields)
        query = select(_c.wallet, *columns).join(players, players.c.id == _c.player)
        for wallet, *row in self._connection.execute(
            query.where(*conditions).order_by(_c.position)
        ):
            yield wallet, OurTransfer(*row)
