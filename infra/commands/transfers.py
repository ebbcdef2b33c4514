"""What an admin can do about a transfer that is stuck: send it again, or settle it by hand."""

from functools import partial

from domain.accounts import debits, deliveries
from domain.accounts.account import Account
from domain.desk.orders import TransferSettlement
from domain.events import Change
from domain.text import Grounds
from infra.commands.deliveries import deliver
from infra.commands.ordering import execute_order
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work


async def retry_transfer(
    pit: Pit, call: Call, player: str, transfer_id: str, grounds: Grounds
) -> Outcome:
    """Releases the transfer if it was refused or held, and tries it before it returns."""
    outcome = await release_transfer(pit, call, player, transfer_id, grounds)
    if not outcome.replayed:
        account = outcome.state_of(Account)
        restores = len((await pit.read_unconfirmed(Work.house)).restores)
        subject = debits.link_of(account).transfers[transfer_id].subject
        await deliver(pit, call.request_id, account, restores, {subject})
    return outcome


async def release_transfer(
    pit: Pit, call: Call, player: str, transfer_id: str, grounds: Grounds
) -> Outcome:
    grounds.check()

    async def decide(work: Work) -> None:
        account, restores = await work.get(Account, player), len((await work.house()).restores)
        work.record(Change(player, deliveries.release(account, transfer_id, restores, grounds)))

    command = Command("wallet.retry", player, (transfer_id, grounds), player)
    return await pit.execute(call, command, decide)


async def settle_transfer(
    pit: Pit, call: Call, player: str, transfer_id: str, grounds: Grounds
) -> Outcome:
    grounds.check()
    order = TransferSettlement(player, transfer_id, grounds)
    command = Command(order.command, player, (transfer_id, grounds), player)
    return await execute_order(pit, call, command, order, partial(decide_settlement, order))


async def decide_settlement(order: TransferSettlement, work: Work) -> None:
    account = await work.get(Account, order.player)
    work.record(
        Change(account.id, deliveries.settle_by_hand(account, order.transfer, order.grounds))
    )
