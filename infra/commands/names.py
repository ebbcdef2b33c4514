"""Keeps a new account or payment from taking a name that looks like an earlier one's.

A stream's id is always derived from the name exactly as it was given. So whatever is stored is
found by its own name, even if Unicode's tables change.
"""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from domain.accounts.account import Account, AccountOpened, Direction
from domain.accounts.name_claims import NameClaimed
from domain.accounts.payment import Payment
from domain.events import Change
from domain.house.currencies import CURRENCIES, Currencies, adopt
from domain.house.house import House
from domain.money import Currency
from domain.text import LONGEST_LABEL, check_text
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work
from infra.stores.format_1_survey import Opening, currencies_in, openings
from infra.system.ids import derived_id
from infra.system.look_alikes import plain_form

_MOST_CLAIMS_AT_ONCE = 200


class Name(NamedTuple):
    """A player's external id or a payment's reference. It must be unique within its scope."""

    scope: tuple[str, ...]
    text: str

    @property
    def stream(self) -> str:
        return derived_id(*self.scope, self.text)

    def plain(self) -> "Name":
        return Name(self.scope, plain_form(self.text))

    def claim_stream(self) -> str:
        return derived_id("name", self.plain().stream)


def player_name(house: House, external_id: str) -> Name:
    return Name(("player", house.id_salt), external_id)


def account_name(house: House, external_id: str, currency: str, wallet: str | None) -> Name:
    """A wallet's customer has an account in each currency."""
    if wallet is None:
        return player_name(house, external_id)
    check_text("currency", currency, LONGEST_LABEL)
    return Name(("wallet-player", house.id_salt, wallet, currency), external_id)


def payment_name(player: str, direction: Direction, reference: str) -> Name:
    return Name(("payment", player, direction), reference)


async def look_alike_of(work: Work, name: Name) -> str | None:
    """Returns the id of an account or payment whose name looks like this new name, if any."""
    plain = name.plain().stream
    if await work.find(Account, plain) or await work.find(Payment, plain):
        return plain
    claimed = await work.find(NameClaimed, name.claim_stream())
    return claimed.holder if claimed else None


def claim(name: Name) -> Change:
    """Reserves the name's plain form. An already plain name is reserved by its own stream."""
    return Change(name.claim_stream(), [] if name == name.plain() else [NameClaimed(name.stream)])


async def index_earlier_names(pit: Pit) -> None:
    """Records the name claims and currencies of a format-1 log. It is safe to interrupt and repeat.

    The currencies are recorded last, so a log that has any has been fully indexed.
    """
    if await pit.read_unconfirmed(lambda work: work.find(Currencies, CURRENCIES)):
        return
    house, pages = await pit.read_unconfirmed(Work.house), openings(pit.casino)
    used: dict[str, Currency] = {}
    while (page := await asyncio.to_thread(next, pages, None)) is not None:
        used |= currencies_in(page)
        names = (_name_in(house, opening) for opening in page)
        unclaimed = [name for name in names if name and name != name.plain()]
        for start in range(0, len(unclaimed), _MOST_CLAIMS_AT_ONCE):
            await _claim_all(pit, unclaimed[start : start + _MOST_CLAIMS_AT_ONCE])

    async def decide(work: Work) -> None:
        work.record(adopt(await work.find(Currencies, CURRENCIES) or Currencies(), used.values()))

    if used:
        await pit.execute(Call(THE_HOUSE), Command("currencies.index", CURRENCIES), decide)


async def _claim_all(pit: Pit, names: Sequence[Name]) -> None:
    async def decide(work: Work) -> None:
        for name in names:
            if await work.find(NameClaimed, name.claim_stream()) is None:
                work.record(claim(name))

    await pit.execute(Call(THE_HOUSE), Command("names.index", CURRENCIES), decide)


def _name_in(house: House, opening: Opening) -> Name | None:
    event = opening.event
    if isinstance(event, AccountOpened):
        return player_name(house, event.external_id) if event.external_id else None
    return payment_name(event.player, event.direction, event.reference)
