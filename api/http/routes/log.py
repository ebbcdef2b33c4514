import asyncio
from collections.abc import Callable
from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import Field
from typing_extensions import TypedDict

from api.http.ask import Ask, answer
from api.http.inputs import Id, Paging, StrictQuery
from api.http.proof_queue import ProofQueue
from api.http.routes.corrections import GroundsBody
from api.http.routing import ADMIN, AUDITORS, PUBLIC, STAFF, STAFF_OR_PLAYER, Routes
from api.views.common import Listing
from api.views.log import (
    ConsistencyView,
    EntryView,
    InclusionView,
    LogView,
    ReceiptView,
    log_view,
)
from domain.house.house import House
from domain.refusals import BadInput, NotFound, NotNow
from domain.rounds.round import Round
from infra.commands.alarms import dismiss_alarms, house_and_logbook
from infra.commands.rounds import visible_round
from infra.keys.checkpoints import LARGEST_SIZE
from infra.keys.signed_notes import to_base64
from infra.runner.work import Work
from projections.tree.cosigned import newest_cosigned, prefer_cosigned
from projections.tree.receipts import make_receipt
from projections.tree.view import TreeView
from projections.tree.witness_status import witness_statuses
from projections.verifier.receipts import Receipt

# A proof takes several turns at the store, and waits for others' too. While the store is silent,
# each turn could use up a deadline of its own.
route = Routes("Proof", longest_read_seconds=11)


class _Sized(StrictQuery):
    size: int | None = Field(None, ge=1, le=LARGEST_SIZE, description="Else the latest size.")


class InclusionQuery(_Sized):
    index: int = Field(ge=0, le=LARGEST_SIZE)


class ConsistencyQuery(_Sized):
    old_size: int = Field(ge=1, le=LARGEST_SIZE)


class DismissalView(TypedDict):
    dismissed: bool


@route("GET", "/v1/log", who=STAFF, returns=LogView)
async def get_log(ask: Ask) -> Response:
    """The latest checkpoint, keys, witnesses, any alarm or restore, and the last verification."""
    house, logbook = await ask.pit.read(ask.call, house_and_logbook)
    signed, alarm = await _proof_queue(ask).latest_checkpoint()
    signer, now_ms = ask.services.signer, ask.pit.clock()
    witnesses = await asyncio.to_thread(witness_statuses, signer, house.origin, now_ms)
    return answer(log_view(signed, alarm, house, logbook, witnesses))


@route("GET", "/v1/log/key", who=PUBLIC, returns=None, files=["text/plain"])
async def get_verifier_key(ask: Ask) -> Response:
    """The key that checks the log's signature, as a C2SP signed-note verifier key."""
    house = await ask.pit.read(ask.call, Work.house)
    return PlainTextResponse(f"{house.signing_keys[-1].verifier_key}\n")


@route("GET", "/v1/log/checkpoint", who=PUBLIC, returns=None, files=["text/plain"])
async def get_checkpoint(
    ask: Ask,
    cosigned: Annotated[
        bool, Query(description="The newest that witnesses cosigned, with their lines, or 404.")
    ] = False,
) -> Response:
    """A C2SP checkpoint of all that is acknowledged so far. A copy of it binds the operator."""
    signed, _ = await _proof_queue(ask).latest_checkpoint()
    if not cosigned:
        return PlainTextResponse(signed.note)
    signer, house = ask.services.signer, await ask.pit.read(ask.call, Work.house)
    if note := await _proof_queue(ask).work(lambda: newest_cosigned(signer, signed, house)):
        return PlainTextResponse(note)
    raise NotFound("checkpoint that a witness has cosigned")


@route("GET", "/v1/log/entries", who=AUDITORS, returns=Listing[EntryView])
async def list_entries(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """The signed entries, oldest first. The cursor is an index, so you can begin anywhere."""
    (signed, _), start = await _proof_queue(ask).latest_checkpoint(), int(query.cursor or 0)

    def read() -> Listing[EntryView]:
        with ask.services.signer.tree.at(signed.position) as view:
            end = min(start + query.limit, view.size)
            items = [EntryView(index=n, leaf=to_base64(view.leaf(n))) for n in range(start, end)]
            return {"items": items, "next": str(end) if end < view.size else None}

    return answer(await _proof_queue(ask).work(read))


@route("GET", "/v1/log/proofs/inclusion", who=AUDITORS, returns=InclusionView)
async def prove_inclusion(ask: Ask, query: Annotated[InclusionQuery, Query()]) -> Response:
    """The RFC 6962 audit path from an entry to the root of the tree of `size` entries."""

    def prove(view: TreeView, size: int) -> list[bytes]:
        if query.index >= size:
            raise BadInput("index", f"must be below the size, {size}")
        return view.inclusion_proof(query.index, size)

    size, proof = await _prove(ask, query.size, prove)
    return answer(InclusionView(index=query.index, size=size, proof=proof))


@route("GET", "/v1/log/proofs/consistency", who=PUBLIC, returns=ConsistencyView)
async def prove_consistency(ask: Ask, query: Annotated[ConsistencyQuery, Query()]) -> Response:
    """The RFC 6962 proof that the tree of `size` entries extends that of `old_size`."""

    def prove(view: TreeView, size: int) -> list[bytes]:
        if query.old_size > size:
            raise BadInput("old_size", f"must be at most the size, {size}")
        return view.consistency_proof(query.old_size, size)

    size, proof = await _prove(ask, query.size, prove)
    return answer(ConsistencyView(old_size=query.old_size, size=size, proof=proof))


@route(
    "GET",
    "/v1/rounds/{round_id}/receipt",
    who=STAFF_OR_PLAYER,
    returns=ReceiptView,
    refusals=["round-open"],
)
async def get_receipt(
    ask: Ask,
    round_id: str,
    player: Annotated[Id | None, Query(description="For staff: the seat to name.")] = None,
) -> Response:
    """An ended round with its proofs, as a file for `pitledger verify`. It names no other seat."""
    caller, tree = ask.call.caller, ask.services.signer.tree

    async def look(work: Work) -> tuple[Round, House]:
        return await visible_round(work, caller, round_id), await work.house()

    (round_, house), named = await ask.pit.read(ask.call, look), caller.player or player
    if named and round_.seat_of(named) is None:
        raise NotFound("player at this round")
    if round_.ending is None:
        raise NotNow("round-open", "the round is still open, so its seed is not revealed yet")
    ended_at = await asyncio.to_thread(tree.casino.positions, round_id, round_.step, round_.step)
    signed = await _proof_queue(ask).signed(*ended_at)
    if signed.keys != house.signing_keys:
        # The key was just rotated, and a receipt must verify under the one that is published.
        signed = await _proof_queue(ask).signed()

    def make() -> Receipt:
        chosen = prefer_cosigned(ask.services.signer, signed, *ended_at)
        return make_receipt(tree, chosen, round_, named)

    response = answer(await _proof_queue(ask).work(make))
    response.headers["Content-Disposition"] = f'attachment; filename="receipt_{round_id}.json"'
    return response


@route(
    "POST",
    "/v1/log/alarms/dismiss",
    who=ADMIN,
    returns=DismissalView,
    idempotency_key="optional",
    refusals=["no-alarm"],
)
async def dismiss_signer_alarms(ask: Ask, body: GroundsBody) -> Response:
    """Ends the alarms of servers that are gone. A signer that is still stopped says so again."""
    outcome = await dismiss_alarms(ask.pit, ask.call, body.grounds())
    return answer({"dismissed": True}, 200, outcome)


def _proof_queue(ask: Ask) -> ProofQueue:
    proof_queue: ProofQueue = ask.app.state.proof_queue
    return proof_queue


async def _prove(
    ask: Ask, wanted: int | None, prove: Callable[[TreeView, int], list[bytes]]
) -> tuple[int, list[str]]:
    signed = await _proof_queue(ask).signed()
    latest = signed.checkpoint.size
    if (size := wanted or latest) > latest:
        raise BadInput("size", f"must be at most the log's, {latest}")

    def make() -> list[str]:
        with ask.services.signer.tree.at(signed.position) as view:
            return [to_base64(digest) for digest in prove(view, size)]

    return size, await _proof_queue(ask).work(make)
