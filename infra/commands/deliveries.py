"""Sends a wallet what is queued for it, and records its answers. Sending twice does no harm."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import structlog

from domain.accounts import debits, deliveries
from domain.accounts.account import Account
from domain.accounts.debits import link_of
from domain.accounts.transfers import Transfer, TransferRefused
from domain.events import Change, Event
from infra.outbound.client import NoAnswer
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work
from infra.system.errors import TooManyRequests, Unavailable
from infra.wallets.port import INSUFFICIENT_FUNDS, Refused

# A transfer, with the wallet's refusal or else its balance afterwards.
_Answer = tuple[Transfer, Refused | int | None]

log = structlog.get_logger()


async def deliver(
    pit: Pit,
    request_id: str,
    account: Account,
    restores: int,
    subjects: Collection[str],
    new: Collection[str] = (),
) -> int | None:
    """Sends the transfers of some subjects, and returns the balance after those that are `new`.

    It never fails: whatever is not delivered now is left to `deliver_all`. A caller who stops
    waiting empties `new`, so that no balance is recorded which their own answer lacked.
    """
    balance = None
    with suppress(Unavailable, TooManyRequests):
        while subjects:
            due = deliveries.to_send(account, restores)
            answers, subjects = await _send(pit, account, [due[each] for each in subjects])
            if not answers:
                continue
            call = Call(THE_HOUSE, request_id)
            account, recorded = await _record(pit, call, account.id, answers, new)
            # A repeated request is answered from the log, so the first may show only what is there.
            for _, answer in recorded:
                stated = answer.balance if isinstance(answer, Refused) else answer
                balance = balance if stated is None else stated
    return balance


async def deliver_all(pit: Pit, player: str) -> None:
    """Rolls back overdue debits, and sends all that is queued until the wallet fails to answer."""
    restores, call = 0, Call(THE_HOUSE)

    async def decide(work: Work) -> None:
        nonlocal restores
        restores, account = len((await work.house()).restores), await work.get(Account, player)
        late = debits.overdue(account, work.now_ms)
        work.record(Change(player, debits.roll_back_all(account, late, "deadline")))

    outcome = await pit.execute(call, Command("wallet.roll_back", player, player=player), decide)
    account = outcome.state_of(Account)
    while due := list(deliveries.to_send(account, restores).values()):
        answers, answered = await _send(pit, account, due)
        if answers:
            account, _ = await _record(pit, call, player, answers, new=())
        if len(answered) < len(due):
            return


async def _send(
    pit: Pit, account: Account, queues: Sequence[Sequence[Transfer]]
) -> tuple[list[_Answer], set[str]]:
    """Returns the answers, and the subjects whose whole queue was answered."""
    wallet = pit.wallets.to(link_of(account).name)
    answers: list[_Answer] = []
    answered = set()
    for queue in filter(None, queues):
        with suppress(NoAnswer):
            for transfer in queue:
                try:
                    balance = await wallet.send(account, transfer)
                except Refused as refused:
                    about = {"wallet": wallet.name, "transfer": transfer.id, "code": refused.code}
                    log.warning("wallet refused a transfer", **about)
                    answers.append((transfer, refused))
                else:
                    answers.append((transfer, balance))
            answered.add(queue[0].subject)
    return answers, answered


async def _record(
    pit: Pit, call: Call, player: str, answers: Sequence[_Answer], new: Collection[str]
) -> tuple[Account, list[_Answer]]:
    """Returns the account afterwards, and the answers that nobody else had recorded."""
    recorded: list[_Answer] = []

    async def decide(work: Work) -> None:
        recorded.clear()
        for sent, given in answers:
            # A wallet answers a repeated call with the balance of the first.
            answer = given if sent.id in new or isinstance(given, Refused) else None
            account = await work.get(Account, player)
            # Another server may have recorded it first.
            if transfer := link_of(account).transfers.get(sent.id):
                work.record(Change(player, _events_for(account, transfer, answer)))
                recorded.append((sent, answer))

    outcome = await pit.execute(call, Command("wallet.deliver", player, player=player), decide)
    return outcome.state_of(Account), recorded


def _events_for(account: Account, transfer: Transfer, answer: Refused | int | None) -> list[Event]:
    if not isinstance(answer, Refused):
        return deliveries.delivered(account, transfer, answer)
    if transfer.kind == "debit" and answer.code != INSUFFICIENT_FUNDS:
        # An earlier try may have been booked, and the debt must not be collected a second time.
        return [debits.roll_back(account, transfer, "refused")]
    is_news = transfer.state == "pending"
    return [TransferRefused(transfer.id, answer.code, answer.balance)] if is_news else []
