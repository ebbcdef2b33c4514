"""Sends each wallet what a request could not deliver, until it is taken.

The projections only suggest whose transfers are due; each delivery reads the account itself.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator

import structlog
from sqlalchemy import and_, or_, select

from domain.accounts.debits import LONGEST_DEADLINE_MS
from infra.commands.deliveries import deliver_all
from infra.outbound.backoff import Backoff
from infra.runner.callers import THE_HOUSE
from infra.runner.pit import Pit
from infra.runner.work import Work
from projections.reading.queries import Queries
from projections.storage.rows import Row
from projections.storage.schema import transfer_is_open, wallet_transfers

PLAYERS_AT_ONCE = 16
# The request that made a transfer tries it first, and this leaves it the time to.
FIRST_TRY_SECONDS = 2.0

_ByPlayer = dict[str, list[Backoff]]

log = structlog.get_logger()


class WalletDelivery:
    def __init__(self, pit: Pit, queries: Queries) -> None:
        self._pit = pit
        self._queries = queries
        self._backoffs: dict[str, Backoff] = {}
        self._running: dict[str, asyncio.Task[None]] = {}

    async def start_what_is_due(self) -> None:
        """Each wallet gets a task of its own, so that none waits for another."""
        wallets = self._pit.wallets
        waiting = await self._waiting() if wallets.settings else []
        known, self._backoffs = self._backoffs, {}
        due: defaultdict[str, _ByPlayer] = defaultdict(dict)
        for row in waiting:
            self._backoffs[row["id"]] = backoff = known.get(row["id"]) or Backoff(FIRST_TRY_SECONDS)
            if backoff.is_due():
                due[row["wallet"]].setdefault(row["player"], []).append(backoff)
        for name in due.keys() & wallets.settings.keys():
            if name not in self._running or self._running[name].done():
                self._running[name] = wallets.to(name).in_background(self._deliver(due[name]))

    async def _deliver(self, due: _ByPlayer) -> None:
        async def take_turns(players: Iterator[str]) -> None:
            for player in players:
                try:
                    await deliver_all(self._pit, player)
                except Exception as error:
                    log.error("delivery failed", player_id=player, cause=repr(error))
                # A transfer that was delivered leaves the list, so only the others wait longer.
                for backoff in due[player]:
                    backoff.note_failure()

        players = iter(due)
        await asyncio.gather(*(take_turns(players) for _ in range(PLAYERS_AT_ONCE)))

    async def _waiting(self) -> list[Row]:
        """Each transfer that is queued and not held, or that is a debit past its deadline."""
        c, house = wallet_transfers.c, await self._pit.read_passively(THE_HOUSE, Work.house)
        is_queued = and_(c.deadline_ms.is_(None), c.restores >= len(house.restores))
        now_ms = self._pit.clock()
        is_overdue = ~c.deadline_ms.between(now_ms + 1, now_ms + LONGEST_DEADLINE_MS)
        query = select(c.id, c.wallet, c.player).where(transfer_is_open, c.state == "pending")
        return await self._queries.fetch(query.where(or_(is_queued, is_overdue)))
