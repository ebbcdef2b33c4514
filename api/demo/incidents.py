"""What goes wrong in the demo's month, and what staff do about it, by the ordinary commands."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import redirect_stderr
from functools import partial
from io import StringIO

from api.demo.bots import EXCLUDED, TESTER, Bot
from api.demo.staff import approved
from domain.accounts.debits import link_of
from domain.games.catalogue import CATALOGUE
from domain.house.house import SwitchSet
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.text import Grounds
from infra.commands import corrections, house, payments, protection
from infra.runner.callers import Call, Caller
from infra.runner.pit import Pit

_BLACKJACK = CATALOGUE["blackjack-six-deck"]
_STOPPED_GAME = "blackjack-one-deck"
# The numbers of the bots to which these incidents happen.
_VOIDED, _CHARGED_BACK, _LIMITED, _HIGH_ROLLER, _ABSENT = 7, 12, 15, 21, 23
_FROZEN = 42


class Incidents:
    def __init__(self, pit: Pit, site: Caller, desk: Caller, bots: Sequence[Bot]) -> None:
        self._pit, self._site, self._desk, self._bots = pit, site, desk, bots
        self.bystanders = bots[_ABSENT : TESTER - 1]
        # The keys are (days ago, hour).
        self.by_time: dict[tuple[int, int], Callable[[], Awaitable[None]]] = {
            (24, 9): self._try_the_test_account,
            (12, 19): self._set_limits,
            (9, 21): self._void_an_open_round,
            (6, 10): partial(self._switch, False, "Stopped while its table limits are reviewed"),
            (6, 14): partial(self._switch, True, "The review found nothing to change"),
            (5, 20): self._deposit_a_large_sum,
            (4, 11): self._charge_back,
            (3, 22): self._exclude,
            (2, 15): self._void_a_settled_round,
            (1, 9): self._cancel_a_withdrawal,
            (1, 20): self._have_two_wins_refused,
        }

    async def leave_loose_ends(self) -> None:
        """Leaves pending payments, open rounds and a waiting limit for the dashboard to show."""
        await (await self._bot(_ABSENT)).pay("deposit", 15_000, pending=True)
        high_roller = await self._bot(_HIGH_ROLLER)
        half = (await high_roller.account()).available // 2
        await high_roller.pay("withdrawal", half, pending=True)
        await self._limit(LimitRequest("deposit", "week", 600_000, "player"))
        for bot in (await self._bot(_ABSENT), self.bystanders[0]):
            async with bot.signed_in():
                await bot.start_a_round(_BLACKJACK)

    async def _try_the_test_account(self) -> None:
        await (await self._bot(TESTER)).visit(_BLACKJACK)

    async def _set_limits(self) -> None:
        await self._limit(LimitRequest("deposit", "week", 400_000, "player"))
        await self._limit(LimitRequest("stake", "day", 150_000, "player"))
        await self._limit(
            LimitRequest("loss", "month", 250_000, "operator", "Affordability review")
        )

    async def _limit(self, request: LimitRequest) -> None:
        bot = await self._bot(_LIMITED)
        await protection.set_limit(self._pit, Call(self._site), bot.id, request)

    async def _exclude(self) -> None:
        bot, request = (
            await self._bot(EXCLUDED),
            ExclusionRequest(30, "player", "Asked for a break"),
        )
        await protection.exclude(self._pit, Call(self._site), bot.id, request)

    async def _void_an_open_round(self) -> None:
        bot = await self._bot(_VOIDED)
        async with bot.signed_in():
            round_id = await bot.start_a_round(_BLACKJACK)
        grounds = Grounds("The client froze before it showed the cards", "ticket-1041")
        await approved(
            self._pit, corrections.void_round(self._pit, Call(self._desk), round_id, grounds)
        )

    async def _void_a_settled_round(self) -> None:
        bot = await self._bot(_VOIDED)
        async with bot.signed_in():
            round_id = await bot.start_a_round(_BLACKJACK)
            await bot.finish(round_id)
        grounds = Grounds("The client showed another stake than it sent", "ticket-1187")
        await approved(
            self._pit, corrections.void_round(self._pit, Call(self._desk), round_id, grounds)
        )
        goodwill = Grounds("Goodwill after a voided round", "ticket-1187")
        await corrections.adjust(self._pit, Call(self._desk), bot.id, 2_000, goodwill, round_id)

    async def _switch(self, enabled: bool, reason: str) -> None:
        switch = SwitchSet("game", _STOPPED_GAME, enabled, reason)
        await house.set_switch(self._pit, Call(self._desk), switch)

    async def _deposit_a_large_sum(self) -> None:
        await (await self._bot(_HIGH_ROLLER)).pay("deposit", 1_200_000)

    async def _charge_back(self) -> None:
        """Reverses a deposit that has already been withdrawn, which leaves a debt."""
        bot = await self._bot(_CHARGED_BACK)
        deposit = await bot.pay("deposit", 30_000)
        await bot.pay("withdrawal", (await bot.account()).available - 12_000)
        await payments.reverse_payment(self._pit, Call(self._site), deposit, "Chargeback")

    async def _cancel_a_withdrawal(self) -> None:
        bot = await self._bot(_HIGH_ROLLER)
        withdrawal = await bot.pay("withdrawal", (await bot.account()).available, pending=True)
        await payments.cancel_payment(self._pit, Call(self._site), withdrawal)

    async def _have_two_wins_refused(self) -> None:
        """The wallet relents afterwards, so an admin's retry delivers them."""
        bot = await self._bot(_FROZEN)
        if bot.wallet is None:
            return
        bot.wallet.frozen_account = bot.external_id
        # These refusals are staged, so their warnings should not be the demo's first words.
        with redirect_stderr(StringIO()):
            async with bot.signed_in():
                while await _refused_transfers(bot) < 2:
                    await bot.play_a_round(CATALOGUE["baccarat"])
        bot.wallet.frozen_account = None

    async def _bot(self, number: int) -> Bot:
        bot = self._bots[number - 1]
        await bot.register()
        return bot


async def _refused_transfers(bot: Bot) -> int:
    return sum(each.state == "refused" for each in link_of(await bot.account()).transfers.values())
