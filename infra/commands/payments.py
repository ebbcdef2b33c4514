"""Deposits and withdrawals: all money that enters or leaves the wallet passes through here."""

from collections.abc import Callable

from domain.accounts import payment
from domain.accounts.account import Account
from domain.accounts.payment import Payment, PaymentOrder
from domain.events import Change
from domain.refusals import NotNow
from domain.rounds import corrections
from domain.text import check_reason
from infra.commands.names import claim, index_earlier_names, look_alike_of, payment_name
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work


async def request_payment(pit: Pit, call: Call, order: PaymentOrder) -> Outcome:
    order.check()
    await index_earlier_names(pit)
    player, name = order.player, payment_name(order.player, order.direction, order.reference)

    async def decide(work: Work) -> None:
        account = await work.get(Account, player)
        existing = await work.find(Payment, name.stream)
        if existing is None and (other := await look_alike_of(work, name)):
            raise NotNow("reference-used", f"this reference looks like that of payment {other}")
        safeguards = (await work.house()).policy.protection
        work.record(
            *payment.request(name.stream, existing, account, order, safeguards, work.now_ms)
        )
        if existing is None:
            work.record(claim(name))

    command = Command(f"payment.{order.direction}", player, order, player)
    return await pit.execute(call, command, decide)


async def confirm_payment(pit: Pit, call: Call, payment_id: str) -> Outcome:
    def confirm(found: Payment, account: Account) -> list[Change]:
        return payment.confirm(found, account, pit.clock())

    return await _end_payment(pit, call, payment_id, "payment.confirm", confirm)


async def cancel_payment(pit: Pit, call: Call, payment_id: str) -> Outcome:
    return await _end_payment(pit, call, payment_id, "payment.cancel", payment.cancel)


async def reverse_payment(pit: Pit, call: Call, payment_id: str, reason: str | None) -> Outcome:
    def reverse(found: Payment, account: Account) -> list[Change]:
        return corrections.reverse_payment(found, account, reason and check_reason(reason))

    return await _end_payment(pit, call, payment_id, "payment.reverse", reverse, reason)


async def _end_payment(
    pit: Pit,
    call: Call,
    payment_id: str,
    name: str,
    end: Callable[[Payment, Account], list[Change]],
    reason: str | None = None,
) -> Outcome:
    player = (await pit.read_unconfirmed(lambda work: work.get(Payment, payment_id))).terms.player

    async def decide(work: Work) -> None:
        work.record(*end(await work.get(Payment, payment_id), await work.get(Account, player)))

    return await pit.execute(call, Command(name, player, (payment_id, reason), player), decide)
