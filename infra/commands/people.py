"""Tying a person's accounts together, and finding them."""

from domain.accounts import person as people
from domain.accounts.account import Account
from domain.accounts.person import AccountTied, AccountUntied, Person
from domain.accounts.standing import PersonNamed
from domain.events import Change
from domain.house.house import House
from domain.refusals import BadInput, NotNow
from domain.text import check_external_id
from infra.commands.dealing import run_table
from infra.commands.settling import execute_and_settle
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import derived_id


def check_person(person: str) -> None:
    try:
        check_external_id(person)
    except BadInput as mistake:
        raise BadInput("person", mistake.cause) from None


def person_stream(house: House, person: str) -> str:
    return derived_id("person", house.id_salt, person)


def customer_stream(house: House, wallet: str, external_id: str) -> str:
    """A wallet's customer is one person in every currency, whether or not anyone says so."""
    return derived_id("wallet-customer", house.id_salt, wallet, external_id)


async def tied_accounts(work: Work, player: str) -> list[Account]:
    """The account, and then every other of the same person."""
    ids, accounts, house = [player], [], await work.house()
    # The list grows as it is read, since another account may have further ties.
    for each in ids:
        accounts.append(account := await work.get(Account, each))
        streams = [person_stream(house, person)] if (person := account.standing.person) else []
        if account.wallet:
            streams.append(customer_stream(house, account.wallet.name, account.external_id or ""))
        for stream in streams:
            tied = await work.find(Person, stream) or Person()
            ids += [other for other in tied.accounts if other not in ids]
    return accounts


async def share_restraints(pit: Pit, work: Work, player: str) -> None:
    """Call it after anything that restrains the account, or ties it to others."""
    accounts = await tied_accounts(work, player)
    work.record(*people.share_restraints(accounts, work.now_ms))
    # The other players at a table may have been waiting only for a seat that now cannot bet.
    for table in dict.fromkeys(each.table for each in accounts if each.table):
        await run_table(pit, work, table)


async def tie(work: Work, stream: str, player: str) -> None:
    await work.find(Person, stream)
    work.record(Change(stream, [AccountTied(player)]))


async def name_person(work: Work, account: Account, person: str | None) -> None:
    """Moves the account to this person, or to none. `share_restraints` must follow."""
    house, earlier = await work.house(), account.standing.person
    if person == earlier:
        return
    if account.mode == "fun":
        raise NotNow("play-money", "a guest is nobody's account")
    if earlier:
        people.check_may_unlink(account, work.now_ms)
        await work.find(Person, stream := person_stream(house, earlier))
        work.record(Change(stream, [AccountUntied(account.id)]))
    work.record(Change(account.id, [PersonNamed(person)]))
    if person:
        await tie(work, person_stream(house, person), account.id)


async def set_person(pit: Pit, call: Call, player: str, person: str | None) -> Outcome:
    if person is not None:
        check_person(person)

    async def decide(work: Work) -> None:
        await name_person(work, await work.get(Account, player), person)
        await share_restraints(pit, work, player)

    command = Command("player.link", player, (player, person), player)
    return await execute_and_settle(pit, call, command, decide)
