"""Calls a wallet for `wallet check`, measures what each call moved, and puts the money back."""

import asyncio
import secrets
from collections.abc import Awaitable
from typing import NamedTuple

from msgspec.structs import replace

from domain.accounts.transfers import Kind, Transfer, WalletRound, rollback_id
from infra.outbound.client import NoAnswer
from infra.wallets.port import Customer, Refused, Wallet

# Shaped like any other id. Real ones begin with the time, so a wallet's list can tell them apart.
CHECK_ID_PREFIX = "c" * 12
TRIES = 2
MOST_CORRECTIONS = 4

Answer = Refused | NoAnswer | int | None


class BalanceUnknown(Exception):
    """The wallet has stopped stating the balance, so nothing more can be judged."""


class Step(NamedTuple):
    """One call. `moved` is by a fresh balance, since a repeat is answered with the old one."""

    sent: str
    answer: Answer
    moved: int

    @property
    def accepted(self) -> bool:
        return not isinstance(self.answer, Exception)


class Probe:
    """`forger` reaches the same wallet with a wrong secret."""

    def __init__(
        self, wallet: Wallet, forger: Wallet, customer: Customer, game: str, session: str | None
    ) -> None:
        self._wallet = wallet
        self._forger = forger
        self.customer = customer
        self._round = WalletRound(_new_id(), game, session, 0)
        self.balance = 0
        self.last_sent = "nothing"
        self._bets_to_return: dict[str, Transfer] = {}
        # Calls that the wallet may have booked, or may still book.
        self.unanswered: dict[str, Transfer] = {}

    def new_round(self) -> None:
        self._round = replace(self._round, id=_new_id())

    def transfer(self, kind: Kind, amount: int = 0, *, finishes: bool = False) -> Transfer:
        return Transfer(
            _new_id(),
            kind,
            "stake" if kind == "debit" else "win",
            amount,
            None,
            self._round,
            finishes=finishes,
        )

    def rollback_of(self, bet: Transfer) -> Transfer:
        id_ = CHECK_ID_PREFIX + rollback_id(bet.id)[len(CHECK_ID_PREFIX) :]
        return replace(bet, id=id_, kind="rollback", original=bet.id, finishes=True)

    def describe(self, transfer: Transfer) -> str:
        if transfer.kind == "finish":
            return f"the finish of round {transfer.wallet_round.id}"
        if transfer.kind == "rollback":
            return f"a rollback ({transfer.id}) of the bet {transfer.original}"
        amount = self.customer.currency.format(transfer.amount)
        return f"a {'bet' if transfer.kind == 'debit' else 'win'} of {amount} ({transfer.id})"

    async def ask_balance(self, *, forged: bool = False) -> Answer:
        wallet, round_ = self._forger if forged else self._wallet, self._round
        return await _answer(wallet.balance(self.customer, round_.game, round_.session))

    async def read_balance(self) -> int:
        for _ in range(TRIES):
            if isinstance(answer := await self.ask_balance(), int):
                self.balance = answer
                return answer
        raise BalanceUnknown(answer or "it stated no balance that can be read")

    async def send(self, *transfers: Transfer, forged: bool = False, copies: int = 1) -> Step:
        """Sends the transfers in one call. Copies of the call go at the same moment."""
        before = self.balance
        self.last_sent = " and ".join(map(self.describe, transfers))
        answers = await asyncio.gather(*(self._call(transfers, forged) for _ in range(copies)))
        answer = min(answers, key=lambda each: isinstance(each, Exception))
        return Step(self.last_sent, answer, await self.read_balance() - before)

    async def put_back(self, balance: int) -> int:
        """Brings the balance to this if it can, and returns it. It never rolls back a win."""
        for transfer in [*self.unanswered.values()]:
            # Under the same id, so that a late first copy books nothing more.
            if transfer.kind != "debit":
                await self._call((transfer,))
        for bet in [*self._bets_to_return.values()]:
            await self._call((self.rollback_of(bet),))
        self._bets_to_return.clear()
        for attempt in range(MOST_CORRECTIONS):
            gap = balance - await self.read_balance()
            # A correction on top of one that may still land could make things worse.
            if not gap or (attempt and self.unanswered):
                return self.balance
            # Some wallets want a win in its bet's round, and others refuse a finished round.
            if attempt:
                self.new_round()
            correction = self.transfer("credit" if gap > 0 else "debit", abs(gap), finishes=True)
            if isinstance(await self._call((correction,)), NoAnswer):
                await self._call((correction,))
            self._bets_to_return.clear()
        return await self.read_balance()

    async def _call(self, transfers: tuple[Transfer, ...], forged: bool = False) -> Answer:
        first, by_id = transfers[0], {each.id: each for each in transfers}
        if forged:
            return await _answer(_send(self._forger, self.customer, transfers))
        # Noted first, so that an interrupted call is put right too.
        self.unanswered |= by_id if first.kind != "finish" else {}
        new_bets = by_id.keys() - self._bets_to_return.keys() if first.kind == "debit" else set()
        self._bets_to_return |= {id_: by_id[id_] for id_ in new_bets}
        answer = await _answer(_send(self._wallet, self.customer, transfers))
        if isinstance(answer, NoAnswer):
            return answer
        for id_ in by_id:
            self.unanswered.pop(id_, None)
        if isinstance(answer, Refused):
            for id_ in new_bets:
                del self._bets_to_return[id_]
        elif first.kind == "credit":
            # Each win pays back exactly its round's bets.
            self._bets_to_return.clear()
        elif first.original:
            self._bets_to_return.pop(first.original, None)
            self.unanswered.pop(first.original, None)
        return answer


def _send(
    wallet: Wallet, customer: Customer, transfers: tuple[Transfer, ...]
) -> Awaitable[int | None]:
    if transfers[0].kind == "debit":
        return wallet.debit(customer, transfers)
    calls = {"credit": wallet.credit, "rollback": wallet.roll_back, "finish": wallet.finish}
    return calls[transfers[0].kind](customer, transfers[0])


async def _answer(call: Awaitable[int | None]) -> Answer:
    try:
        return await call
    except (Refused, NoAnswer) as failure:
        return failure


def _new_id() -> str:
    return CHECK_ID_PREFIX + secrets.token_hex(10)
