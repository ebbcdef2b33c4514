"""The state of transfers, and each wallet's backlog."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import ColumnElement, Connection, and_, case, exists, func, or_, select

from projections.storage.rows import Row
from projections.storage.schema import transfer_is_open, wallet_transfers

State = Literal[
    "pending",
    "held",
    "secured",
    "confirmed",
    "delivered",
    "refused",
    "rolled-back",
    "settled-by-hand",
]

# Longer than any call may take, so a transfer this old has failed at least once.
LATE_AFTER_MS = 35_000

_c = wallet_transfers.c


def state_after(restores: int) -> ColumnElement[str]:
    """A queued transfer is `held` if the log has been restored since its round began."""
    is_held = and_(_c.state == "pending", _c.deadline_ms.is_(None), _c.restores < restores)
    return case((is_held, "held"), else_=_c.state)


def state_of(row: Row, restores: int) -> State:
    is_queued = row["state"] == "pending" and row["deadline_ms"] is None
    state: State = "held" if is_queued and row["restores"] < restores else row["state"]
    return state


def is_stuck(restores: int, now_ms: int) -> ColumnElement[bool]:
    """Refused, held, or still pending after the wallet has had its time."""
    is_late = and_(_c.state == "pending", _c.changed_at_ms <= now_ms - LATE_AFTER_MS)
    return and_(transfer_is_open, state_after(restores).in_(("held", "refused")) | is_late)


@dataclass
class Backlog:
    """A wallet's open transfers by state, and the real money that they owe by currency."""

    counts: Counter[str] = field(default_factory=Counter)
    owed: Counter[str] = field(default_factory=Counter)
    pending_since_ms: int | None = None

    def lag_ms(self, now_ms: int) -> int:
        return 0 if self.pending_since_ms is None else max(0, now_ms - self.pending_since_ms)


def backlogs(connection: Connection, restores: int) -> dict[str, Backlog]:
    state = state_after(restores).label("state")
    # A void's debit may be waiting for its round's win, which is late or stuck in its own right.
    win = wallet_transfers.alias().c
    waits = exists().where(win.round == _c.round, win.kind == "credit", win.is_open)
    since_ms = case((or_(_c.kind != "debit", ~waits), _c.changed_at_ms)).label("since_ms")
    found = select(_c.wallet, _c.currency, _c.real, state, _c.owed, since_ms).where(
        transfer_is_open
    )
    c = found.subquery().c
    keys = (c.wallet, c.currency, c.real, c.state)
    sums = select(*keys, func.count(), func.sum(c.owed), func.min(c.since_ms)).group_by(*keys)
    wallets: dict[str, Backlog] = {}
    for wallet, currency, real, name, count, owed, first_ms in connection.execute(sums):
        backlog = wallets.setdefault(wallet, Backlog())
        backlog.counts[name] += count
        if real and owed:
            backlog.owed[currency] += int(owed)
        if name == "pending" and first_ms is not None:
            backlog.pending_since_ms = min(first_ms, backlog.pending_since_ms or first_ms)
    return wallets
