"""Staff know a player by their own reference, so lists give it beside the player's id."""

from collections.abc import Sequence

from api.http.ask import Ask
from api.views.alerts import AlertView
from api.views.house import AuditView
from api.views.rounds import RoundSummary
from api.views.timeline import SignificantView
from api.views.wallets import TransferView


async def add_external_ids(
    ask: Ask, items: Sequence[AlertView | AuditView | RoundSummary | SignificantView | TransferView]
) -> None:
    external_ids = await ask.services.queries.external_ids(item["player"] for item in items)
    for item in items:
        item["external_id"] = external_ids.get(item["player"])
