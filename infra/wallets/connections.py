"""The wallets in the settings, as one process reaches them, and whether each is answering."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from typing import Any, TypeVar

import structlog

from domain.accounts.account import Account
from domain.accounts.transfers import Transfer
from infra.config.wallets import WalletSettings
from infra.outbound.client import HttpClient, NoAnswer
from infra.system.errors import SetupError, Unavailable
from infra.wallets.beexar import Beexar
from infra.wallets.port import Customer, NotAuthorized, Refused, Wallet

T = TypeVar("T")

ADAPTERS: dict[str, Callable[[HttpClient, WalletSettings, str], Wallet]] = {"beexar": Beexar}

# After this many unanswered calls in a row, a request waits only briefly for the wallet.
FAILURES_WHEN_DOWN = 2
PATIENCE_WHEN_DOWN_SECONDS = 0.75
# With no call since, an outage is no longer reported: the wallet may be back.
OUTAGE_KNOWN_SECONDS = 60
TRIAL_SECONDS = 30
CLOSING_SECONDS = 1.0

log = structlog.get_logger()


class Connection:
    """One wallet. Its calls raise `Refused` or `NoAnswer`, as the port says."""

    def __init__(self, name: str, settings: WalletSettings) -> None:
        self.name = name
        self.settings = settings
        self.secret = settings.secret(name)
        self.last_failure: str | None = None
        self.failed_at = 0.0
        self._failures = 0
        self._next_trial_at = 0.0
        self._client = HttpClient(settings.timeout_seconds)
        self._adapter = ADAPTERS[settings.protocol](self._client, settings, self.secret)
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def is_down(self) -> bool:
        return self._failures >= FAILURES_WHEN_DOWN

    def admits_a_stake(self) -> bool:
        """While it is down, one stake is tried now and then: perhaps only its balances fail."""
        if not self.is_down:
            return True
        if self._next_trial_at and time.monotonic() < self._next_trial_at:
            return False
        self._next_trial_at = time.monotonic() + TRIAL_SECONDS
        return True

    async def balance(self, account: Account, game: str, session: str | None) -> int | None:
        asking = self._adapter.balance(_customer(account), game, session)
        return await self._watched(asking, moves_money=False)

    async def debit(self, account: Account, debits: Sequence[Transfer]) -> int | None:
        return await self._watched(self._adapter.debit(_customer(account), debits))

    async def send(self, account: Account, transfer: Transfer) -> int | None:
        """A queued transfer outlasts a wrong secret: that counts as no answer."""
        adapter = self._adapter
        calls = {"credit": adapter.credit, "rollback": adapter.roll_back, "finish": adapter.finish}
        try:
            if transfer.kind == "debit":
                return await self.debit(account, [transfer])
            return await self._watched(calls[transfer.kind](_customer(account), transfer))
        except NotAuthorized:
            raise NoAnswer(self.last_failure) from None

    def in_background(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def briefly_if_down(self, work: Coroutine[Any, Any, T]) -> T | None:
        """Awaits the work. If the wallet is down, it soon gives None and lets the work go on."""
        if not self.is_down:
            return await work
        done, _ = await asyncio.wait([self.in_background(work)], timeout=PATIENCE_WHEN_DOWN_SECONDS)
        return done.pop().result() if done else None

    def unavailable(self, cause: object = None) -> Unavailable:
        detail = f"the wallet {self.name} is unavailable: {cause or self.last_failure}"
        return Unavailable("wallet-unavailable", detail)

    async def close(self) -> None:
        """What is cut off here is still in the log, and is sent again."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=CLOSING_SECONDS)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._client.close()

    async def _watched(self, call: Awaitable[T], *, moves_money: bool = True) -> T:
        try:
            answer = await call
        except NoAnswer as silence:
            self._note_failure(str(silence), moves_money)
            raise
        except NotAuthorized:
            self._note_failure("it rejects our signature, so the secrets differ", moves_money)
            raise
        except Refused:
            self._note_answer()
            raise
        self._note_answer()
        return answer

    def _note_failure(self, cause: str, moves_money: bool) -> None:
        self._failures, self.last_failure = self._failures + 1, cause
        self.failed_at = time.monotonic()
        if self._failures == FAILURES_WHEN_DOWN:
            log.error("wallet is not answering", wallet=self.name, cause=cause)
        if moves_money:
            self._next_trial_at = self.failed_at + TRIAL_SECONDS

    def _note_answer(self) -> None:
        if self.is_down:
            log.info("wallet is answering again", wallet=self.name)
        self._failures, self._next_trial_at = 0, 0.0


class Connections:
    """Connects on first use, so that a command which calls no wallet needs no secret."""

    def __init__(self, settings: Mapping[str, WalletSettings]) -> None:
        self.settings = settings
        self._open: dict[str, Connection] = {}

    def check_secrets(self) -> None:
        for name, wallet in self.settings.items():
            wallet.secret(name)

    def outage_of(self, name: str) -> str | None:
        """Why this process's calls to the wallet are failing, if they are."""
        connection = self._open.get(name)
        if connection is None or time.monotonic() - connection.failed_at > OUTAGE_KNOWN_SECONDS:
            return None
        return connection.last_failure if connection.is_down else None

    def to(self, name: str) -> Connection:
        if name not in self._open:
            try:
                self._open[name] = Connection(name, self.settings[name])
            except (KeyError, SetupError):
                detail = f"the wallet {name} is not set up on this server"
                raise Unavailable("wallet-unavailable", detail) from None
        return self._open[name]

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._open.values()))


def _customer(account: Account) -> Customer:
    return Customer(account.external_id or "", account.currency)
