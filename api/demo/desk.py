"""The compliance desk's month: patterns for the rules to find, an incident, and an officer."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from sqlalchemy import select

from api.bootstrap import Services
from api.demo.bots import EXCLUDED, Bot
from api.demo.staff import approved, staff_member
from domain.desk.case import Case, is_confidential
from domain.desk.incident import IncidentTerms
from domain.desk.refusal import RefusalsCounted
from domain.games.engine import Bet
from domain.protection.safeguards import DAY_MS, HOUR_MS
from domain.refusals import NotNow
from domain.text import Grounds
from infra.commands import cases, corrections
from infra.commands.incidents import declare_incident
from infra.commands.ordering import AwaitingApproval
from infra.runner.callers import Call, Caller
from infra.system.ids import new_id
from projections.processes.case_filing import file_findings
from projections.processes.incidents import carry_out_incidents
from projections.reading.queries import equal
from projections.storage.schema import desk_items

_CHASER, _HEDGER, _PASSER_BY, _COMPLAINER = 5, 6, 8, 9
_DAYS_BEFORE_CLOSING = 4


class Desk:
    def __init__(self, services: Services, admin: Caller, bots: Sequence[Bot]) -> None:
        self._services, self._pit, self._admin, self._bots = services, services.pit, admin, bots
        # The keys are (days ago, hour).
        self.by_time: dict[tuple[int, int], Callable[[], Awaitable[None]]] = {
            (8, 14): self._suffer_a_faulty_game,
            (3, 3): self._chase_losses,
            (2, 11): self._offset_bets,
            (2, 21): self._try_to_deposit_while_excluded,
            (1, 13): self._pass_money_through,
            (1, 16): self._complain,
        }

    async def end_the_day(self) -> None:
        """Stands in for the server's background work, and then for the officer."""
        services = self._services
        await asyncio.to_thread(services.projector.catch_up)
        await file_findings(self._pit, services.queries)
        waiting = select(desk_items.c.id).where(*equal(desk_items, sort="case", status="open"))
        for row in await services.queries.fetch(waiting):
            await self._work_on(row["id"])

    async def _work_on(self, case_id: str) -> None:
        case = await self._pit.read_unconfirmed(lambda work: work.get(Case, case_id))
        if self._pit.clock() - case.opened_at_ms >= _DAYS_BEFORE_CLOSING * DAY_MS:
            call = Call(await staff_member(self._pit, "compliance", "demo compliance desk"))
            await cases.assign_case(self._pit, call, case_id, call.caller.id)
            if is_confidential(case.opening.kind):
                text = "The payments match the source of funds on file."
                await cases.close_case(self._pit, call, case_id, "no-action", text)
            else:
                text = "Sent a message about limits and time-outs."
                await cases.close_case(self._pit, call, case_id, "contacted", text)

    async def _suffer_a_faulty_game(self) -> None:
        for number in (_CHASER, _HEDGER, _PASSER_BY):
            await self._play(number, 5_000, [[Bet("player", 500)]] * 3)
        now_ms, grounds = (
            self._pit.clock(),
            Grounds("The client showed wrong totals", "ticket-1102"),
        )
        terms = IncidentTerms("baccarat", now_ms - 2 * HOUR_MS, now_ms, True, grounds)
        await approved(self._pit, declare_incident(self._pit, Call(self._admin), terms))
        await asyncio.to_thread(self._services.projector.catch_up)
        await carry_out_incidents(self._pit, self._services.queries, lambda: True)

    async def _chase_losses(self) -> None:
        await self._play(_CHASER, 52_000, [[Bet("tie", 100 * 2**step)] for step in range(9)])

    async def _offset_bets(self) -> None:
        await self._play(_HEDGER, 70_000, [[Bet("banker", 30_000), Bet("player", 30_000)]])

    async def _pass_money_through(self) -> None:
        bot = await self._play(_PASSER_BY, 150_000, [[Bet("banker", 500)]])
        await bot.pay("withdrawal", 140_000, pending=True)

    async def _try_to_deposit_while_excluded(self) -> None:
        """A server counts the refusals that it answers. Bots reach no server, so this does."""
        bot = self._bots[EXCLUDED - 1]
        for amount in (5_000, 2_000, 1_000):
            try:
                await bot.pay("deposit", amount)
            except NotNow as refusal:
                now_ms = self._pit.clock()
                counted = RefusalsCounted(bot.id, "deposit", refusal.code, 1, amount, now_ms)
                await cases.record_refusals(self._pit, new_id(now_ms), counted)

    async def _complain(self) -> None:
        """The compensation is left waiting, for whoever tries the demo to approve."""
        bot, support = (
            self._bots[_COMPLAINER - 1],
            await staff_member(self._pit, "support", "demo support"),
        )
        await bot.register()
        text = "Says that a withdrawal took nine days, and asks for compensation."
        await cases.open_case(self._pit, Call(support), bot.id, "complaint", text)
        grounds = Grounds("Compensation for a late withdrawal", "ticket-1203")
        with suppress(AwaitingApproval):
            await corrections.adjust(self._pit, Call(self._admin), bot.id, 150_000, grounds, None)

    async def _play(self, number: int, deposit: int, slips: Sequence[Sequence[Bet]]) -> Bot:
        bot = self._bots[number - 1]
        async with bot.signed_in():
            if open_round := (await bot.account()).open_round:
                await bot.finish(open_round)
            await bot.pay("deposit", deposit)
            for bets in slips:
                await bot.place("baccarat", bets)
        return bot
