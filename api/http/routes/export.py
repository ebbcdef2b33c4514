from functools import partial
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from api.http.ask import Ask
from api.http.downloads import Downloads
from api.http.inputs import StrictQuery
from api.http.proof_queue import ProofQueue
from api.http.routing import AUDITORS, Routes
from api.report_files import EXPORT_MEDIA_TYPE, write_export
from infra.keys.checkpoints import LARGEST_SIZE
from infra.system.errors import Unavailable
from projections.processes.witnessing import checkpoint_for_export

route = Routes("Proof")


class ExportQuery(StrictQuery):
    since: int = Field(0, ge=0, le=LARGEST_SIZE, description="Leaves out so many first entries.")


@route("GET", "/v1/log/export", who=AUDITORS, returns=None, files=[EXPORT_MEDIA_TYPE])
async def export_log(ask: Ask, query: Annotated[ExportQuery, Query()]) -> Response:
    """The signed log, or an increment of it, as a file for `pitledger verify`."""
    proofs: ProofQueue = ask.app.state.proof_queue
    downloads: Downloads = ask.app.state.downloads
    signed, _ = await proofs.latest_checkpoint()
    if (signer := ask.services.signer).records.witnesses:
        signed = (await checkpoint_for_export(signer, ask.pit.clock)).signed
    if (config := ask.services.config) is None:
        raise Unavailable("store-unavailable", "this server's services were made without a config")
    return await downloads.send(partial(write_export, config, signed, query.since), ask)
