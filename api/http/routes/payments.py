from collections.abc import Awaitable
from functools import partial
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask, answer
from api.http.inputs import Amount, Body, Id, Label, Period, Reason, Reference
from api.http.routing import MANAGERS, STAFF_OR_PLAYER, Routes
from api.views.common import Listing
from api.views.players import PaymentSummary, PaymentView, payment_summary, payment_view
from domain.accounts.account import Account, Direction
from domain.accounts.payment import Payment, PaymentOrder, PaymentRequested, PaymentStatus
from domain.refusals import NotFound
from infra.commands import payments
from infra.runner.work import Outcome, Work
from projections.reading.queries import equal
from projections.storage import schema

route = Routes("Payments")
payment_command = partial(
    route, "POST", who=MANAGERS, returns=PaymentView, idempotency_key="required"
)

_BARRED = ["account-frozen", "account-closed"]
_OF_NOTICES = ["amount-too-large", "reference-used", "limit-exceeded"]
_SAME_REFERENCE = "This `reference` was used before on the same terms. No money moved now."


class PaymentBody(Body):
    amount: Amount
    reference: Reference = Field(description="Moves money once for each player and direction.")
    method: Label | None = Field(None, examples=["card"])
    pending: bool = Field(False, description="Wait for a confirmation or a cancellation.")


class ReversalBody(Body):
    reason: Reason | None = None
    amount: Amount | None = Field(None, description="By default, all that is left.")
    reference: Reference | None = Field(
        None, description="The provider's id for its notice. A repeat of it moves nothing."
    )


class PaymentSearch(Period):
    player: Id | None = None
    direction: Direction | None = None
    status: PaymentStatus | None = None
    reference: Reference | None = None


@payment_command(
    "/v1/players/{player_id}/deposits",
    status=201,
    refusals=[
        "reference-used",
        "play-money",
        "limit-exceeded",
        "excluded",
        "wallet-account",
        *_BARRED,
    ],
    repeat=_SAME_REFERENCE,
)
async def deposit(ask: Ask, player_id: str, body: PaymentBody) -> Response:
    """Credits the player: at once or, if pending, when it is confirmed."""
    return await _request(ask, player_id, "deposit", body)


@payment_command(
    "/v1/players/{player_id}/withdrawals",
    status=201,
    refusals=[
        "insufficient-funds",
        "reference-used",
        "play-money",
        "wallet-account",
        "account-frozen",
    ],
    repeat=_SAME_REFERENCE,
)
async def withdraw(ask: Ask, player_id: str, body: PaymentBody) -> Response:
    """Takes the amount from the balance at once, pending or not."""
    return await _request(ask, player_id, "withdrawal", body)


@payment_command(
    "/v1/payments/{payment_id}/confirm", refusals=["payment-ended", "excluded", *_BARRED]
)
async def confirm_payment(ask: Ask, payment_id: str) -> Response:
    """Completes a pending payment."""
    terms = (await ask.pit.read_unconfirmed(lambda work: work.get(Payment, payment_id))).terms
    return await _pay(ask, terms, payments.confirm_payment(ask.pit, ask.call, payment_id))


@payment_command("/v1/payments/{payment_id}/cancel", refusals=["payment-ended"])
async def cancel_payment(ask: Ask, payment_id: str) -> Response:
    """Drops a pending payment. A withdrawal's amount returns to the balance."""
    return _answer(ask, await payments.cancel_payment(ask.pit, ask.call, payment_id))


@payment_command(
    "/v1/payments/{payment_id}/reverse", refusals=["payment-not-confirmed", *_OF_NOTICES]
)
async def reverse_payment(ask: Ask, payment_id: str, body: ReversalBody | None = None) -> Response:
    """Undoes all or part of a confirmed payment. What a chargeback cannot take becomes debt."""
    notice = (body or ReversalBody.model_construct()).model_dump()
    return _answer(ask, await payments.reverse_payment(ask.pit, ask.call, payment_id, **notice))


@payment_command(
    "/v1/payments/{payment_id}/reinstate", refusals=["payment-not-reversed", *_OF_NOTICES]
)
async def reinstate_payment(
    ask: Ask, payment_id: str, body: ReversalBody | None = None
) -> Response:
    """Wins back all or part of a reversal. A deposit first clears the debt that it left."""
    notice = (body or ReversalBody.model_construct()).model_dump()
    return _answer(ask, await payments.reinstate_payment(ask.pit, ask.call, payment_id, **notice))


@route("GET", "/v1/payments", who=STAFF_OR_PLAYER, returns=Listing[PaymentSummary])
async def search_payments(ask: Ask, query: Annotated[PaymentSearch, Query()]) -> Response:
    """Newest first. A player finds only their own."""
    table = schema.payments
    conditions = [
        *equal(table, player=ask.call.caller.player),
        *equal(table, player=query.player, reference=query.reference),
        *equal(table, direction=query.direction, status=query.status),
        *await query.in_period(ask, table, "requested_at_ms"),
    ]
    return answer(await query.search(ask, table, conditions, payment_summary))


@route("GET", "/v1/payments/{payment_id}", who=STAFF_OR_PLAYER, returns=PaymentView)
async def get_payment(ask: Ask, payment_id: str) -> Response:
    """The payment, with the player's present balance."""

    async def look(work: Work) -> PaymentView:
        payment = await work.get(Payment, payment_id)
        if not ask.call.caller.may_see(payment.terms.player):
            raise NotFound("payment")
        return payment_view(payment, await work.get(Account, payment.terms.player))

    return answer(await ask.pit.read(ask.call, look))


async def _request(ask: Ask, player: str, direction: Direction, body: PaymentBody) -> Response:
    order = PaymentOrder(player, direction, body.amount, body.reference, body.method, body.pending)
    return await _pay(ask, order, payments.request_payment(ask.pit, ask.call, order))


async def _pay(
    ask: Ask, terms: PaymentOrder | PaymentRequested, paying: Awaitable[Outcome]
) -> Response:
    if terms.direction == "deposit":
        paying = ask.noting_refusal(paying, terms.player, "deposit", terms.amount)
    return _answer(ask, await paying)


def _answer(ask: Ask, outcome: Outcome) -> Response:
    payment, account = outcome.state_of(Payment), outcome.state_of(Account)
    ask.note(player_id=account.id, payment_id=payment.id)
    return answer(payment_view(payment, account), 201 if outcome.created(Payment) else 200, outcome)
