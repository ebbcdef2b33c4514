"""A declared restore. `verify` shows it too, so this imports no store."""

from msgspec.structs import asdict
from typing_extensions import TypedDict

from api.views.common import view_of
from domain.house.custody import LogRestored


class RestoreView(TypedDict):
    origin: str
    last_checkpoint: str | None
    entries_kept: int
    entries_lost: int
    reason: str


def restore_view(restore: LogRestored) -> RestoreView:
    return view_of(RestoreView, asdict(restore), reason=restore.grounds.reason)
