"""All that Pitledger asks of an operator's wallet. An adapter speaks it in one protocol.

A call returns if the wallet said yes, raises `Refused` if it said no and booked nothing, and raises
`NoAnswer` in every other case. Amounts are in minor units.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from domain.accounts.transfers import Transfer
from domain.money import Currency

INSUFFICIENT_FUNDS = "insufficient-funds"
ROLLED_BACK = "rolled-back"
WRONG_SIGNATURE = "wrong-signature"


class Customer(NamedTuple):
    """An account as the wallet knows it."""

    id: str
    currency: Currency


class Refused(Exception):
    """`code` is stored in the log, so it is the adapter's own word and never the wallet's text."""

    def __init__(self, code: str, balance: int | None = None) -> None:
        super().__init__(code)
        self.code = code
        self.balance = balance


class NotAuthorized(Refused):
    """The wallet rejected the call itself, so this says nothing about an earlier try."""


class Wallet(Protocol):
    """Each method returns the balance afterwards, or None if the wallet stated none."""

    async def balance(self, customer: Customer, game: str, session: str | None) -> int | None: ...

    async def debit(self, customer: Customer, debits: Sequence[Transfer]) -> int | None:
        """Books debits of one round. It may raise `Refused` only if none of them was booked."""

    async def credit(self, customer: Customer, credit: Transfer) -> int | None: ...

    async def roll_back(self, customer: Customer, rollback: Transfer) -> int | None:
        """Undoes the debit `rollback.original`. It succeeds if the wallet never saw that debit."""

    async def finish(self, customer: Customer, finish: Transfer) -> int | None:
        """Says that a round has ended with nothing more to pay."""
