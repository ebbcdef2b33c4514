"""Sends each wallet what a request could not deliver, until it is taken.

The projections only suggest whose transfers are due; each delivery reads the account itself.
"""

import asyncio
from collections.abc import Iterator

import structlog
from sqlalchemy import and_, or_, select

from domain.refusals import Refusal
from infra.commands.deliveries import deliver_all
from infra.outbound.backoff import Backoff
from infra.runner.callers import THE_HOUSE
from infra.runner.pit import Pit
from infra.runner.work import Work
from projections.reading.queries import Queries
from projections.storage.schema import transfer_is_open, wallet_transfers

PLAYERS_AT_ONCE = 16
PAGE = 5000
# The request that made a transfer tries it first, and this leaves it the time to.
FIRST_TRY_SECONDS = 2.0

log = structlog.get_logger()


class WalletDelivery:
    """Works on one wallet, so that no wallet waits for another."""

    def __init__(self, pit: Pit, queries: Queries, wallet: str) -> None:
        self._pit = pit
        self._queries = queries
        self._wallet = wallet
        self._backoffs: dict[str, Backoff] = {}

    async def deliver_due(self) -> None:
        waiting = await self._waiting()
        self._backoffs = {
            transfer: self._backoffs.get(transfer) or Backoff(FIRST_TRY_SECONDS)
            for transfer, _ in waiting
        }
        due: dict[str, list[Backoff]] = {}
        for transfer, player in waiting:
            if self._backoffs[transfer].is_due():
                due.setdefault(player, []).append(self._backoffs[transfer])
        players = iter(due.items())
        await asyncio.gather(*(self._deliver(players) for _ in range(PLAYERS_AT_ONCE)))

    async def _deliver(self, players: Iterator[tuple[str, list[Backoff]]]) -> None:
        for player, backoffs in players:
            try:
                await deliver_all(self._pit, player)
            except Refusal as error:
                log.error(
                    "delivery failed", wallet=self._wallet, player_id=player, cause=str(error)
                )
            # A transfer that was delivered leaves the list, so only the others wait longer.
            for backoff in backoffs:
                backoff.note_failure()

    async def _waiting(self) -> list[tuple[str, str]]:
        """Each transfer that is queued, or that is a debit past its deadline, with its player."""
        c, house = wallet_transfers.c, await self._pit.read_passively(THE_HOUSE, Work.house)
        is_queued = and_(c.deadline_ms.is_(None), c.restores >= len(house.restores))
        page = select(c.position, c.id, c.player).order_by(c.position).limit(PAGE)
        page = page.where(transfer_is_open, c.wallet == self._wallet, c.state == "pending")
        page = page.where(or_(is_queued, c.deadline_ms <= self._pit.clock()))
        rows = found = await self._queries.fetch(page)
        while len(found) == PAGE:
            found = await self._queries.fetch(page.where(c.position > found[-1]["position"]))
            rows = rows + found
        return [(row["id"], row["player"]) for row in rows]
