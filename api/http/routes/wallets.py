from functools import partial
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field
from sqlalchemy import select

from api.http.ask import Ask, answer
from api.http.external_ids import add_external_ids
from api.http.figures_reader import read_figures
from api.http.filters import check_wallet
from api.http.inputs import Id, Label, Paging
from api.http.routes.corrections import GroundsBody
from api.http.routing import ADMIN, STAFF, Routes
from api.views.common import Listing
from api.views.wallets import RetriedView, TransferView, WalletView, transfer_view, wallet_view
from domain.accounts.transfers import Kind
from domain.refusals import NotFound, NotNow
from infra.commands import transfers
from infra.runner.work import Work
from infra.system.ids import is_id
from projections.reading.queries import equal
from projections.reading.transfers import State, backlogs, is_stuck, state_after
from projections.reports.books import Books
from projections.storage.schema import transfer_is_open, wallet_transfers

route = Routes("Wallets")
admin_command = partial(route, "POST", who=ADMIN)

MOST_RELEASED_AT_ONCE = 500

_ENDED = ["transfer-ended", "transfer-in-play"]


class TransferSearch(Paging):
    id: Id | None = Field(None, description="As the wallet knows the transfer.")
    wallet: Label | None = None
    player: Id | None = None
    round: Id | None = None
    kind: Kind | None = None
    state: State | None = None
    stuck: bool = Field(False, description="Only those that are refused, held or long pending.")


@route("GET", "/v1/wallets", who=STAFF, returns=Listing[WalletView])
async def list_wallets(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """Each wallet that is in the settings or has accounts, with its health and what it is owed."""
    wallets, c = ask.pit.wallets, wallet_transfers.c
    answered = select(c.changed_at_ms).where(c.state.in_(("confirmed", "delivered")))

    def look(books: Books) -> list[WalletView]:
        waiting = backlogs(books.connection, len(books.house.restores))
        return [
            wallet_view(
                name,
                wallets.settings.get(name),
                waiting.get(name),
                wallets.outage_of(name),
                books.connection.scalar(
                    answered.where(c.wallet == name).order_by(c.position.desc()).limit(1)
                ),
                ask.pit.clock(),
            )
            for name in sorted({*wallets.settings, *books.wallets()})
        ]

    return answer(query.slice(await read_figures(ask, look)))


@admin_command("/v1/wallets/{name}/retry", returns=RetriedView)
async def retry_wallet(ask: Ask, name: str, body: GroundsBody) -> Response:
    """Queues the wallet's refused transfers again, and releases those held since a restore."""
    if name not in ask.pit.wallets.settings:
        raise NotFound("wallet in the settings")
    stopped = state_after(await _restores(ask)).in_(("held", "refused"))
    wanted = [transfer_is_open, wallet_transfers.c.wallet == name, stopped]
    page = await ask.services.queries.page(wallet_transfers, wanted, None, MOST_RELEASED_AT_ONCE)
    released = 0
    for row in reversed(page.rows):
        try:
            await transfers.release_transfer(
                ask.pit, ask.call, row["player"], row["id"], body.grounds()
            )
        except NotNow:
            # Someone has settled it meanwhile.
            continue
        released += 1
    return answer({"released": released, "more": page.next is not None})


@route("GET", "/v1/wallet-transfers", who=STAFF, returns=Listing[TransferView])
async def search_transfers(ask: Ask, query: Annotated[TransferSearch, Query()]) -> Response:
    """Debits, credits and rollbacks, newest first."""
    await check_wallet(ask, query.wallet)
    restores, table = await _restores(ask), wallet_transfers
    wanted = equal(table, wallet=query.wallet, player=query.player, round=query.round)
    wanted += equal(table, id=query.id, kind=query.kind)
    if query.state:
        wanted.append(state_after(restores) == query.state)
    if query.stuck:
        wanted.append(is_stuck(restores, ask.pit.clock()))
    found = await query.search(ask, table, wanted, partial(transfer_view, restores=restores))
    await add_external_ids(ask, found["items"])
    return answer(found)


@admin_command(
    "/v1/wallet-transfers/{transfer_id}/retry",
    returns=TransferView,
    idempotency_key="optional",
    refusals=_ENDED,
)
async def retry_transfer(ask: Ask, transfer_id: str, body: GroundsBody) -> Response:
    """Sends a refused, held or pending transfer now, under the same id. See its `state` after."""
    before = await _transfer(ask, transfer_id)
    outcome = await transfers.retry_transfer(
        ask.pit, ask.call, before["player"], transfer_id, body.grounds()
    )
    return answer(await _after(ask, before), 200, outcome)


@admin_command(
    "/v1/wallet-transfers/{transfer_id}/settle",
    returns=TransferView,
    idempotency_key="required",
    refusals=_ENDED,
    may_wait=True,
)
async def settle_transfer(ask: Ask, transfer_id: str, body: GroundsBody) -> Response:
    """Records that the transfer was dealt with by other means. It is never sent again."""
    before = await _transfer(ask, transfer_id)
    outcome = await transfers.settle_transfer(
        ask.pit, ask.call, before["player"], transfer_id, body.grounds()
    )
    return answer(await _after(ask, before), 200, outcome)


async def _restores(ask: Ask) -> int:
    return len((await ask.pit.read(ask.call, Work.house)).restores)


async def _transfer(ask: Ask, transfer_id: str) -> TransferView:
    if is_id(transfer_id):
        view = partial(transfer_view, restores=await _restores(ask))
        wanted = equal(wallet_transfers, id=transfer_id)
        found = await Paging.model_construct().search(ask, wallet_transfers, wanted, view)
        await add_external_ids(ask, found["items"])
        if found["items"]:
            return found["items"][0]
    raise NotFound("transfer")


async def _after(ask: Ask, before: TransferView) -> TransferView:
    try:
        return await _transfer(ask, before["id"])
    except NotFound:
        # A finish is no longer listed once it has ended.
        return {**before, "state": "delivered", "is_queued": False}
