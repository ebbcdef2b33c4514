"""Checks every row of a list against the other rows and against the log. It writes nothing."""

from collections.abc import Callable, Iterable
from functools import partial
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from domain.accounts.account import Account
from domain.accounts.importing import Customer
from domain.accounts.person import MOST_ACCOUNTS, Person
from domain.house.currencies import CURRENCIES, Currencies
from domain.house.house import House
from domain.house.policy import Policy
from infra.commands.importing.batch import Batch, Entry
from infra.commands.importing.groups import Groups
from infra.commands.importing.summary import Summary
from infra.commands.people import customer_stream
from infra.customer_lists.listing import CustomerList
from infra.customer_lists.rows import RowReader
from infra.customer_lists.spool import Spool
from infra.runner.pit import Pit
from infra.runner.work import Work

_LEFT = "differs from the account, which is stricter or has changed since, and stays as it is"
_USED_LEFT = "is not counted, since the account was imported before"


async def check_list(
    pit: Pit,
    policy: Policy,
    listing: CustomerList,
    to_write: Spool[Customer],
    on_progress: Callable[[int, int], None],
) -> Summary:
    """Adds to the list's mistakes and notes, and puts each row that is needed in `to_write`."""
    house = replace(await pit.read_unconfirmed(Work.house), policy=policy)
    known = await pit.read_unconfirmed(lambda work: work.find(Currencies, CURRENCIES))
    exponents, zone = (known or Currencies()).exponents, ZoneInfo(policy.time_zone)
    reader = RowReader(listing, zone, exponents, pit.wallets.settings)
    check, done = _Check(listing, reader, house, pit.wallets.settings, to_write), 0
    for rows in listing.rows.batches():
        customers = [customer for row in rows if (customer := reader.read(*row))]
        await pit.read_unconfirmed(partial(check.look_at, Batch(pit.casino, house, customers)))
        on_progress(done := done + len(rows), listing.rows.count)
    return check.summary


class _Check:
    def __init__(
        self,
        listing: CustomerList,
        reader: RowReader,
        house: House,
        wallets: Iterable[str],
        to_write: Spool[Customer],
    ) -> None:
        self.summary = Summary()
        self._listing, self._reader, self._house, self._to_write = listing, reader, house, to_write
        # With a wallet column, an empty cell says that the account is not a wallet's.
        self._unnamed_wallets = [] if "wallet" in listing.header.places else list(wallets)
        # The first row for each account, by the id that its name's plain form would have.
        self._rows: dict[int, int] = {}
        self._groups = Groups()

    async def look_at(self, batch: Batch, work: Work) -> None:
        # All reading comes first: it is begun again after a lost connection, and counting is not.
        await batch.load(work)
        await batch.fetch(work, (s for each in batch.entries for s in self._namesakes(work, each)))
        tying = [each for each in batch.entries if await self._makes_ties(work, each)]
        await batch.load_ties(work, tying)
        for stream in work.streams.values():
            for account in stream.state.accounts if isinstance(stream.state, Person) else ():
                self._groups.join(account, stream.id)
        for entry in batch.entries:
            mistakes = self._repeated(entry) or await self._in_a_wallet(work, entry)
            mistakes = mistakes or await batch.obstacles(work, entry)
            for column, cause in mistakes:
                self._listing.refuse(entry.customer.row, column, cause)
            if not mistakes:
                await self._accept(batch, work, entry)

    async def _makes_ties(self, work: Work, entry: Entry) -> bool:
        account = await work.find(Account, entry.player)
        return account is None or entry.customer.person not in (None, account.standing.person)

    def _repeated(self, entry: Entry) -> list[tuple[str, str]]:
        # A wallet's ids are its own affair: two that look alike are two customers.
        stream = entry.player if entry.customer.wallet else entry.look_alikes[0]
        first = self._rows.setdefault(int(stream, 16), entry.customer.row)
        if first == entry.customer.row:
            return []
        return [("external_id", f"is the same as in row {first}, or looks the same")]

    def _namesakes(self, work: Work, entry: Entry) -> dict[str, str]:
        """The wallets' customers, by stream, whom an exclusion may be meant for."""
        customer = entry.customer
        if work.streams[entry.player].version or not customer.is_excluded_at(work.now_ms):
            return {}
        return {
            customer_stream(self._house, wallet, customer.external_id): wallet
            for wallet in self._unnamed_wallets
        }

    async def _in_a_wallet(self, work: Work, entry: Entry) -> list[tuple[str, str]]:
        """Otherwise a new account would be excluded, and the customer would play on."""
        return [
            ("external_id", f"is a customer of the wallet {wallet}: add a wallet column")
            for stream, wallet in self._namesakes(work, entry).items()
            if await work.find(Person, stream)
        ]

    async def _accept(self, batch: Batch, work: Work, entry: Entry) -> None:
        customer, listing, summary = entry.customer, self._listing, self.summary
        if account := await work.find(Account, entry.player):
            summary.add(customer, account.currency, account.test, work.now_ms)
            additions = batch.additions(work, account, customer)
            for column in additions.left:
                cause = _USED_LEFT if "_used_" in column else _LEFT
                listing.notes.add(customer.row, listing.title(column), cause)
            if not additions:
                return
            summary.updated += 1
            ties = entry.ties if additions.person else []
        else:
            currency = self._reader.currency(customer.currency or "")
            summary.add(customer, currency, bool(customer.test), work.now_ms)
            summary.opened += 1
            ties = entry.ties
        if max((self._groups.join(entry.player, tie) for tie in ties), default=0) > MOST_ACCOUNTS:
            cause = f"a person can have at most {MOST_ACCOUNTS} accounts"
            listing.refuse(customer.row, "person" if customer.person else "external_id", cause)
        self._to_write.add(customer)
