"""Deposits and withdrawals: all money that enters or leaves the wallet passes through here."""

from collections.abc import Callable

from domain.accounts import chargebacks, payment
from domain.accounts.account import Account
from domain.accounts.payment import Payment, PaymentOrder
from domain.events import Change
from domain.refusals import NotNow
from domain.text import LONGEST_REFERENCE, check_reason, check_text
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


async def reverse_payment(
    pit: Pit,
    call: Call,
    payment_id: str,
    reason: str | None,
    amount: int | None = None,
    reference: str | None = None,
) -> Outcome:
    notice = _checked_notice(reason, amount, reference)

    def reverse(found: Payment, account: Account) -> list[Change]:
        return chargebacks.reverse(found, account, *notice)

    # A whole reversal keeps the fingerprint that it has always had.
    terms = reason if amount is None and reference is None else notice
    return await _end_payment(pit, call, payment_id, "payment.reverse", reverse, terms)


async def reinstate_payment(
    pit: Pit,
    call: Call,
    payment_id: str,
    reason: str | None,
    amount: int | None = None,
    reference: str | None = None,
) -> Outcome:
    notice = _checked_notice(reason, amount, reference)

    def reinstate(found: Payment, account: Account) -> list[Change]:
        return chargebacks.reinstate(found, account, *notice)

    return await _end_payment(pit, call, payment_id, "payment.reinstate", reinstate, notice)


def _checked_notice(
    reason: str | None, amount: int | None, reference: str | None
) -> tuple[str | None, int | None, str | None]:
    if reference is not None:
        check_text("reference", reference, LONGEST_REFERENCE)
    return reason and check_reason(reason), amount, reference


async def _end_payment(
    pit: Pit,
    call: Call,
    payment_id: str,
    name: str,
    end: Callable[[Payment, Account], list[Change]],
    terms: object = None,
) -> Outcome:
    player = (await pit.read_unconfirmed(lambda work: work.get(Payment, payment_id))).terms.player

    async def decide(work: Work) -> None:
        work.record(*end(await work.get(Payment, payment_id), await work.get(Account, player)))

    return await pit.execute(call, Command(name, player, (payment_id, terms), player), decide)
