"""Finds what the log has for a few hundred customers, without a thread hop for each stream."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from domain.accounts.account import Account
from domain.accounts.importing import PAST_EVENTS, Additions, Customer, clashes
from domain.accounts.person import Person
from domain.events import Event
from domain.house.house import House
from infra.commands.names import Name, account_name, look_alike_of
from infra.commands.people import customer_stream, person_stream
from infra.runner.pit import SNAPSHOT_INTERVAL
from infra.runner.work import Work
from infra.stores.casino import Casino, Stream, fold


class Entry(NamedTuple):
    """A customer, and the streams of their account and of the ties that the row gives it."""

    customer: Customer
    name: Name
    player: str
    ties: list[str]
    # The account that the name's plain form would have, and the claim on that form.
    look_alikes: tuple[str, str]


class Batch:
    """Each attempt at a command calls `load`, which reads only what has changed since the last."""

    def __init__(self, casino: Casino, house: House, customers: Sequence[Customer]) -> None:
        self._casino, self._house = casino, house
        self._streams: dict[str, Stream] = {}
        self._pasts: dict[str, list[Event]] = {}
        self._epoch = casino.store.epoch
        self.entries = [self._entry(customer) for customer in customers]

    async def load(self, work: Work) -> None:
        """Gives the work the customers' accounts, and the names that new ones must not resemble."""
        if self._epoch != work.epoch:
            self._streams, self._pasts, self._epoch = {}, {}, work.epoch
        # An exclusion for a wallet's customer may name no currency. Any of their accounts will do.
        unnamed = [n for n, each in enumerate(self.entries) if _lacks_name(each.customer)]
        await self.fetch(work, (self.entries[n].ties[0] for n in unnamed))
        for n in unnamed:
            if tied := await work.find(Person, self.entries[n].ties[0]):
                self.entries[n] = self.entries[n]._replace(player=tied.accounts[0])
        await self.fetch(work, (each.player for each in self.entries))
        new = [each for each in self.entries if not work.streams[each.player].version]
        await self.fetch(work, (stream for each in new for stream in each.look_alikes))

    async def load_ties(self, work: Work, entries: Iterable[Entry]) -> None:
        """Adds every person and account that a restraint on these customers would reach."""
        wanted = {stream for each in entries for stream in (each.player, *each.ties)}
        followed: set[str] = set()
        while wanted:
            await self.fetch(work, wanted)
            followed |= wanted
            states = (work.streams[stream].state for stream in wanted)
            wanted = {other for state in states for other in self._tied_to(state)} - followed

    async def fetch(self, work: Work, stream_ids: Iterable[str]) -> None:
        if missing := {each for each in stream_ids if each not in work.streams}:
            for stream in await asyncio.to_thread(self._read, missing):
                work.streams[stream.id], work.seen[stream.id] = stream, stream.version

    async def obstacles(self, work: Work, entry: Entry) -> list[tuple[str, str]]:
        """Why the log cannot take this row: each is a column and a cause."""
        customer, player = entry.customer, entry.player
        if account := await work.find(Account, player):
            return list(clashes(account, self._pasts.get(player, ()), customer))
        is_taken = any(work.streams[stream].version for stream in entry.look_alikes)
        if is_taken and not customer.wallet and (other := await look_alike_of(work, entry.name)):
            return [("external_id", f"looks like that of player {other}")]
        if customer.currency is None:
            return [("external_id", "has no account: correct it, or give a currency to open one")]
        return []

    def additions(self, work: Work, account: Account, customer: Customer) -> Additions:
        past, safeguards = self._pasts.get(account.id, ()), self._house.policy.protection
        return Additions(account, past, customer, safeguards, work.now_ms, self._house.terms)

    def _entry(self, customer: Customer) -> Entry:
        house, external_id, wallet = self._house, customer.external_id, customer.wallet
        name = account_name(house, external_id, customer.currency or "none", wallet)
        player, plain = name.stream, name.plain()
        look_alikes = (player if plain == name else plain.stream, name.claim_stream())
        ties = self._ties(wallet, external_id, customer.person)
        return Entry(customer, name, player, ties, look_alikes)

    def _ties(self, wallet: str | None, external_id: str, person: str | None) -> list[str]:
        ties = [customer_stream(self._house, wallet, external_id)] if wallet else []
        return [*ties, person_stream(self._house, person)] if person else ties

    def _tied_to(self, state: object) -> Iterator[str]:
        if isinstance(state, Person):
            yield from state.accounts
        elif isinstance(state, Account):
            wallet = state.wallet.name if state.wallet else None
            yield from self._ties(wallet, state.external_id or "", state.standing.person)

    def _read(self, stream_ids: set[str]) -> list[Stream]:
        known = {each: self._streams.get(each) or Stream(each) for each in stream_ids}
        players = {each.player for each in self.entries}
        heads = self._casino.stale({each.id: each.version for each in known.values()})
        for stream_id, head in heads.items():
            before = known[stream_id]
            events = self._casino.read_stream(stream_id, before.version + 1, head)
            if head - before.version < SNAPSHOT_INTERVAL:
                recent = list(events)
                after, events = fold(before, recent), iter(recent)
            else:
                after = self._casino.load(stream_id, head)
            if stream_id in players:
                past = [each.event for each in events if isinstance(each.event, PAST_EVENTS)]
                self._pasts.setdefault(stream_id, []).extend(past)
            known[stream_id] = self._streams[stream_id] = after
        return list(known.values())


def _lacks_name(customer: Customer) -> bool:
    return customer.wallet is not None and customer.currency is None
