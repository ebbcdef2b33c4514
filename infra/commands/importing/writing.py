"""Writes checked customers to the log, a batch to a transaction."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from domain.accounts.account import Account, register
from domain.accounts.importing import Customer
from domain.events import Change
from domain.house.currencies import CURRENCIES, Currencies, adopt
from domain.refusals import NotNow
from domain.tables import seats
from domain.tables.table import Table
from infra.commands import people
from infra.commands.dealing import new_seed, run_table
from infra.commands.importing.batch import Batch, Entry
from infra.commands.names import claim
from infra.config.currencies import currency_for_account
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work

Result = Literal["opened", "updated", "unchanged"]

_ATTEMPTS_BEFORE_HALVING = 2


class _Contended(Exception):
    """Some of the batch's accounts are being played, so fewer must be taken at once."""


async def write_customers(pit: Pit, customers: Sequence[Customer]) -> Counter[Result]:
    """Decides from the log as it is now, so a row that another import has written adds nothing."""
    batch = Batch(pit.casino, await pit.read_unconfirmed(Work.house), customers)
    results: Counter[Result] = Counter()
    attempts = 0

    async def decide(work: Work) -> None:
        nonlocal attempts
        attempts += 1
        if attempts > _ATTEMPTS_BEFORE_HALVING and len(customers) > 1:
            raise _Contended
        results.clear()
        await batch.load(work)
        await batch.load_ties(work, batch.entries)
        for entry in batch.entries:
            try:
                results[await _write(pit, work, batch, entry)] += 1
            except NotNow as refusal:
                raise NotNow(
                    refusal.code,
                    f"row {entry.customer.row} can no longer be imported: {refusal.detail}."
                    " Earlier rows may be in; correct it and run the import again",
                ) from None

    try:
        await pit.execute(Call(THE_CONSOLE), Command("player.import", CURRENCIES), decide)
    except _Contended:
        half = len(customers) // 2
        first = await write_customers(pit, customers[:half])
        return first + await write_customers(pit, customers[half:])
    return results


async def _write(pit: Pit, work: Work, batch: Batch, entry: Entry) -> Result:
    customer, player = entry.customer, entry.player
    for column, cause in await batch.obstacles(work, entry):
        raise NotNow("player-exists", f"{column}: {cause}")
    if is_new := await work.find(Account, player) is None:
        await _open(pit, work, entry)
    account = await work.get(Account, player)
    additions = batch.additions(work, account, customer)
    if not (is_new or additions):
        return "unchanged"
    work.record(Change(player, additions.events))
    if additions.person:
        await people.name_person(work, account, additions.person)
    if (table := account.table) and (await work.get(Account, player)).standing.closed:
        work.record(*seats.give_up(await work.get(Table, table), player, "account-closed"))
        await run_table(pit, work, table)
    if entry.ties or not is_new:
        await people.share_restraints(pit, work, player)
    return "opened" if is_new else "updated"


async def _open(pit: Pit, work: Work, entry: Entry) -> None:
    customer, name, player, ties, look_alikes = entry
    known = await work.find(Currencies, CURRENCIES) or Currencies()
    currency = currency_for_account(customer.currency or "", known.exponents)
    seed, test = await new_seed(pit, work), bool(customer.test)
    opening = register(None, customer.external_id, currency, test, seed, customer.wallet)
    work.record(Change(player, opening), adopt(known, [currency]))
    if customer.wallet:
        await people.tie(work, ties[0], player)
    elif player not in look_alikes:
        work.record(claim(name))
