"""Runs a command that may cost a player money which is in an operator's wallet.

First the command is checked and its intent to debit is committed. Then the wallet is called, with
no table or stream locked. Only on a yes is the command decided, in one commit with the debit.
"""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from domain.accounts import debits
from domain.accounts.account import Account
from domain.accounts.debits import Charge, link_of
from domain.accounts.session import Session
from domain.accounts.transfers import RollbackCause, Transfer, TransferRefused, WalletRound
from domain.events import Change
from domain.refusals import NotNow, Refusal
from infra.commands.settling import Decide, execute_and_settle
from infra.commands.wallet_balance import ask_balance
from infra.outbound.client import NoAnswer
from infra.runner.callers import THE_HOUSE, Call, Caller
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.errors import Unavailable
from infra.system.ids import new_id
from infra.wallets.port import INSUFFICIENT_FUNDS, Refused

# Runs every check of the command, and says what the account's wallet must pay first.
FindCharge = Callable[[Work, Account], Awaitable[Charge]]

# How long after the wallet's time-out a request still has to commit the answer.
DEADLINE_MARGIN_MS = 5000
MOST_OPEN_TRANSFERS = 100


class _WalletIsDown(Exception):
    pass


async def new_wallet_round(work: Work, caller: Caller, round_id: str, game: str) -> WalletRound:
    session = await work.find(Session, caller.session) if caller.session else None
    restores = len((await work.house()).restores)
    return WalletRound(round_id, game, session.reference if session else None, restores)


async def execute_staked(
    pit: Pit, call: Call, command: Command, player: str, find_charge: FindCharge, decide: Decide
) -> Outcome:
    # An account's wallet never changes, so the cache is right about it.
    account = await pit.find_unconfirmed(Account, player)
    if account is None or account.wallet is None:
        return await execute_and_settle(pit, call, command, decide)
    # One at a time, so that a repeated request finds the first one's answer and debits nothing.
    queues = pit.wallet_queues[account.wallet.name]
    await queues.enter(player)
    try:
        return await _Staking(pit, call, command, account, find_charge, decide).run()
    finally:
        queues.leave(player)


class _Staking:
    def __init__(
        self,
        pit: Pit,
        call: Call,
        command: Command,
        account: Account,
        find_charge: FindCharge,
        decide: Decide,
    ) -> None:
        self._pit = pit
        self._call = call
        self._command = command
        self._account = account
        self._find_charge = find_charge
        self._decide = decide
        self._intended: list[str] = []
        self._is_admitted = False

    async def run(self) -> Outcome:
        outcome = await self._commit_intent()
        if outcome.replayed or not self._intended:
            return outcome
        account = outcome.state_of(Account, self._account.id)
        wallet = self._pit.wallets.to(link_of(account).name)
        try:
            balance = await wallet.debit(account, debits.unanswered(account, self._intended))
        except Refused as refused:
            await self._record_refusal(refused)
            raise self._refusal_for(refused, account) from None
        except NoAnswer as silence:
            await self._roll_back("no-answer")
            raise wallet.unavailable(silence) from None
        return await self._commit_debit(balance)

    async def _commit_intent(self) -> Outcome:
        """A command that costs nothing, or that was carried out before, is answered here."""
        pit, call = self._pit, self._call
        try:
            return await execute_and_settle(pit, call, self._command, self._intend_or_decide)
        except _WalletIsDown:
            # Asking for a balance books nothing, so a long outage leaves nothing to roll back.
            wallet = pit.wallets.to(link_of(self._account).name)
            await ask_balance(pit, call.caller, self._account)
            if wallet.is_down:
                raise wallet.unavailable() from None
            self._is_admitted = True
            return await self._commit_intent()

    async def _intend_or_decide(self, work: Work) -> None:
        self._intended = []
        account = await work.get(Account, self._account.id)
        charge, link = await self._find_charge(work, account), link_of(account)
        if not any(charge.amounts.values()):
            return await self._decide(work)
        wallet = self._pit.wallets.to(link.name)
        if not (self._is_admitted or wallet.admits_a_stake()):
            raise _WalletIsDown
        self._is_admitted = True
        if len(link.transfers) >= MOST_OPEN_TRANSFERS:
            raise wallet.unavailable(f"{len(link.transfers)} of this player's transfers are open")
        deadline_ms = work.now_ms + int(wallet.settings.timeout_seconds * 1000) + DEADLINE_MARGIN_MS
        intents = debits.intend(charge, deadline_ms, partial(new_id, work.now_ms))
        work.record(Change(account.id, [*intents]))
        work.first_step = "wallet.intend"
        self._intended = [intent.transfer for intent in intents]
        return None

    async def _commit_debit(self, balance: int | None) -> Outcome:
        async def decide(work: Work) -> None:
            account, asked = await self._still_open(work)
            if len(asked) < len(self._intended):
                raise Unavailable("wallet-unavailable", "the stake took too long, and is returned")
            work.record(Change(account.id, debits.confirm(account, asked, balance)))
            await self._decide(work)

        try:
            outcome = await execute_and_settle(self._pit, self._call, self._command, decide)
        except Exception as error:
            # After a store's failure the deal may be stored, so the debit is left to its deadline.
            if getattr(error, "code", None) != "store-unavailable":
                await self._roll_back("not-dealt", balance)
            raise
        if outcome.replayed:
            # Another server has carried out the same request, with a debit of its own.
            await self._roll_back("not-dealt", balance)
        return outcome

    async def _record_refusal(self, refused: Refused) -> None:
        async def decide(work: Work) -> None:
            account, asked = await self._still_open(work)
            for debit in asked:
                refusal = TransferRefused(debit.id, refused.code, refused.balance)
                work.record(Change(account.id, [refusal]))

        await self._record("wallet.refuse", decide)

    async def _roll_back(self, cause: RollbackCause, balance: int | None = None) -> None:
        async def decide(work: Work) -> None:
            account, asked = await self._still_open(work)
            if cause == "not-dealt":
                work.record(Change(account.id, debits.confirm(account, asked, balance, keep=True)))
                account = await work.get(Account, account.id)
                asked = [link_of(account).transfers[debit.id] for debit in asked]
            work.record(Change(account.id, debits.roll_back_all(account, asked, cause)))

        # A wallet that has just answered is waited for, so the refusal leaves its balance whole.
        await self._record("wallet.roll_back", decide, waits=cause == "not-dealt")

    async def _record(self, name: str, decide: Decide, *, waits: bool = False) -> None:
        """The house records it, since the caller's session may have ended meanwhile.

        If that fails, the debit stays open, and is rolled back at its deadline.
        """
        player = self._account.id
        call = Call(THE_HOUSE, self._call.request_id)
        command = replace(self._command, name=name, stream=player, player=player)
        with suppress(Refusal):
            await execute_and_settle(self._pit, call, command, decide, waits=waits)

    async def _still_open(self, work: Work) -> tuple[Account, Sequence[Transfer]]:
        account = await work.get(Account, self._account.id)
        return account, debits.unanswered(account, self._intended)

    def _refusal_for(self, refused: Refused, account: Account) -> Refusal:
        if refused.code != INSUFFICIENT_FUNDS:
            name = link_of(account).name
            return NotNow("wallet-refused", f"the wallet {name} refused the debit: {refused.code}")
        needed = debits.total(debits.unanswered(account, self._intended))
        has = "less" if refused.balance is None else refused.balance
        return NotNow("insufficient-funds", f"this needs {needed}, and the wallet has {has}")
