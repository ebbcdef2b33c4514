"""The transfers that are queued for a wallet: which may be sent, and what ends them."""

from collections import defaultdict

from domain.accounts.account import Account, DebtSettled
from domain.accounts.debits import confirm, link_of
from domain.accounts.transfers import (
    Transfer,
    TransferDelivered,
    TransferReleased,
    TransferSettled,
)
from domain.events import Event
from domain.refusals import NotNow
from domain.text import Grounds


def to_send(account: Account, restores: int) -> dict[str, list[Transfer]]:
    """The transfers that may be sent now, by subject and in order."""
    due, undelivered, is_money_on_its_way = defaultdict(list), set(), False
    for each in link_of(account).transfers.values():
        # A void takes back only a win that the wallet has been given. It also lets earlier
        # refunds arrive, or the wallet might refuse it and leave a needless debt.
        must_wait = each.kind == "debit" and (each.subject in undelivered or is_money_on_its_way)
        if each.is_queued and each.state == "pending" and not (each.is_held(restores) or must_wait):
            due[each.subject].append(each)
            is_money_on_its_way |= each.kind in ("credit", "rollback")
        if each.kind == "credit":
            undelivered.add(each.subject)
    return due


def delivered(account: Account, transfer: Transfer, wallet_balance: int | None) -> list[Event]:
    if transfer.kind != "debit":
        return [TransferDelivered(transfer.id, transfer.owed, wallet_balance)]
    grounds = Grounds(f"taken from the wallet for the void of round {transfer.round}")
    collected = DebtSettled("collect", transfer.amount, grounds, account.balance)
    return [*confirm(account, [transfer], wallet_balance), collected]


def release(account: Account, transfer_id: str, restores: int, grounds: Grounds) -> list[Event]:
    """A transfer that is neither refused nor held needs no event to be sent again."""
    transfer = _queued(account, transfer_id)
    is_stopped = transfer.state == "refused" or transfer.is_held(restores)
    return [TransferReleased(transfer_id, restores, grounds)] if is_stopped else []


def settle_by_hand(account: Account, transfer_id: str, grounds: Grounds) -> list[Event]:
    """For a void's debit this only stops the asking, and the player's debt stays."""
    transfer = _queued(account, transfer_id)
    for other in link_of(account).transfers.values() if transfer.kind == "credit" else ():
        if other.kind == "debit" and other.is_queued and other.subject == transfer.subject:
            raise NotNow(
                "transfer-in-play",
                f"the round was voided, and its debit {other.id} would be sent as soon as this win"
                " is settled: settle that debit first",
            )
    return [TransferSettled(transfer_id, transfer.owed, grounds)]


def _queued(account: Account, transfer_id: str) -> Transfer:
    transfer = link_of(account).transfers.get(transfer_id)
    if transfer is None:
        raise NotNow("transfer-ended", "the transfer is no longer open")
    if not transfer.is_queued:
        raise NotNow("transfer-in-play", "this debit is a stake, and its round decides its end")
    return transfer
