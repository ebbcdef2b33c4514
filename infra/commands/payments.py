"""The money port: all money that enters or leaves the wallet passes here."""

from collections.abc import Callable

from domain import payment
from domain.account import Account
from domain.events import Change
from domain.payment import Payment, PaymentOrder
from infra.callers import Call
from infra.ids import derived_id
from infra.pit import Command, Pit
from infra.work import Outcome, Work


async def request_payment(pit: Pit, call: Call, order: PaymentOrder) -> Outcome:
    order.check()
    player = order.player

    async def decide(work: Work) -> None:
        account = await work.get(Account, player)
        payment_id = derived_id("payment", player, order.direction, order.reference)
        existing = await work.find(Payment, payment_id)
        work.record(*payment.request(payment_id, existing, account, order))

    command = Command(f"payment.{order.direction}", player, order, player)
    return await pit.execute(call, command, decide)


async def confirm_payment(pit: Pit, call: Call, payment_id: str) -> Outcome:
    return await _end_payment(pit, call, payment_id, "payment.confirm", payment.confirm)


async def cancel_payment(pit: Pit, call: Call, payment_id: str) -> Outcome:
    return await _end_payment(pit, call, payment_id, "payment.cancel", payment.cancel)


async def _end_payment(
    pit: Pit,
    call: Call,
    payment_id: str,
    name: str,
    end: Callable[[Payment, Account], list[Change]],
) -> Outcome:
    player = (await pit.glance(lambda work: work.get(Payment, payment_id))).terms.player

    async def decide(work: Work) -> None:
        work.record(*end(await work.get(Payment, payment_id), await work.get(Account, player)))

    return await pit.execute(call, Command(name, player, payment_id, player), decide)
