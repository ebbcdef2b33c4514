"""The accounts of one human. There is a stream for each `person`, and for each wallet's customer.

An exclusion or a freeze is copied to all of them in one transaction. A bet then reads only its own
account, and cannot miss one.
"""

from collections.abc import Sequence

from msgspec import Struct

from domain.accounts.account import Account
from domain.accounts.standing import Status, StatusChanged
from domain.events import BrokenStream, Change, Event, Recorded
from domain.protection import restraints, self_exclusion
from domain.protection.events import ExclusionEnded
from domain.refusals import BadInput, NotNow
from domain.text import Grounds

MOST_ACCOUNTS = 100


class AccountTied(Event, frozen=True):
    topic = "person.account_tied"
    account: str


class AccountUntied(Event, frozen=True):
    topic = "person.account_untied"
    account: str


class Person(Struct, frozen=True):
    accounts: tuple[str, ...] = ()


def evolve(person: Person | None, recorded: Recorded) -> Person:
    accounts = person.accounts if person else ()
    match recorded.event:
        case AccountTied(account):
            return Person((*accounts, account))
        case AccountUntied(account):
            return Person(tuple(each for each in accounts if each != account))
    raise BrokenStream(f"person {recorded.stream} cannot have {recorded.event.topic}")


def check_may_unlink(account: Account, now_ms: int) -> None:
    if exclusion := account.restraints.exclusion_at(now_ms):
        raise NotNow(
            "excluded", f"the player is excluded {exclusion.span}, and stays with their person"
        )


def share_restraints(accounts: Sequence[Account], now_ms: int) -> list[Change]:
    """Gives each of a person's accounts the exclusions and the freeze that any other has."""
    if len(accounts) > MOST_ACCOUNTS:
        raise NotNow("too-many-accounts", f"a person can have at most {MOST_ACCOUNTS} accounts")
    frozen = next((each.id for each in accounts if each.standing.frozen), None)
    changes = []
    for account in accounts:
        events: list[Event] = []
        own = account.restraints
        for other in accounts:
            for exclusion in other.restraints.running_exclusions(now_ms):
                for carried in restraints.carry(own, exclusion, other.id):
                    own = own.after(carried, now_ms)
                    events.append(carried)
        if frozen and not account.standing.frozen:
            events.append(StatusChanged(True, account.standing.closed, frozen))
        changes.append(Change(account.id, events))
    return changes


def set_status(
    accounts: Sequence[Account], status: Status, frozen: bool | None = None
) -> list[Change]:
    """The first account is the one named. `frozen` overrides what `status` does to a freeze.

    Closing keeps a freeze that is a person's and not only the account's.
    """
    named, *others = accounts
    is_persons = bool(named.standing.person or named.wallet)
    is_frozen = {"active": False, "frozen": True, "closed": named.standing.frozen and is_persons}
    is_closed = {"active": False, "frozen": named.standing.closed, "closed": True}
    if status == "frozen" and frozen is False:
        raise BadInput("frozen", "cannot be false with the status frozen")
    frozen = is_frozen[status] if frozen is None else frozen
    # It is recorded even if nothing changes, since it may come with a new reason.
    changes = [Change(named.id, [StatusChanged(frozen, is_closed[status], None)])]
    return changes + [
        Change(other.id, [StatusChanged(frozen, other.standing.closed, named.id)])
        for other in others
        if other.standing.frozen != frozen
    ]


def end_exclusion(accounts: Sequence[Account], grounds: Grounds, now_ms: int) -> list[Change]:
    named, *others = accounts
    changes = [Change(named.id, restraints.end_exclusion(named.restraints, grounds, now_ms))]
    return changes + [
        Change(other.id, [ExclusionEnded(running.since_ms, grounds)])
        for other in others
        if (running := other.restraints.exclusion_at(now_ms))
    ]


def ask_to_return(
    accounts: Sequence[Account], grounds: Grounds | None, now_ms: int
) -> list[Change]:
    named, *others = accounts
    awaiting = [o for o in others if any(e.awaits_request for e in o.restraints.exclusions)]
    return [
        Change(each.id, self_exclusion.ask_to_return(each.restraints, grounds, now_ms))
        for each in (named, *awaiting)
    ]


def withdraw_exclusion(accounts: Sequence[Account], grounds: Grounds, now_ms: int) -> list[Change]:
    mistaken = restraints.withdrawable(accounts[0].restraints, now_ms)
    return [
        Change(each.id, restraints.withdraw(each.restraints, mistaken, grounds, now_ms))
        for each in accounts
    ]
