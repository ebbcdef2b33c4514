"""Who made each staff key. A key's event does not say, but the command before it does."""

from domain.command import CommandRecorded
from domain.desk.approval import Approval, Makers
from domain.events import BrokenStream
from domain.house.house import HOUSE, KeyCreated
from infra.stores.casino import Casino


def key_makers(casino: Casino) -> Makers:
    """Reads the house's whole stream from the store, so the answer never depends on a cache."""
    return {
        recorded.event.key_id: _maker_of(casino, recorded.version)
        for recorded in casino.read_stream(HOUSE, 1, casino.load(HOUSE).version)
        if isinstance(recorded.event, KeyCreated)
    }


def _maker_of(casino: Casino, version: int) -> str | None:
    """An approved key was made by whoever asked for it, since they hold its secret."""
    [position] = casino.positions(HOUSE, version, version)
    # A command's events have consecutive positions, on PostgreSQL too.
    [(_, before)] = casino.read_log(position - 2, 1)
    match casino.load(before.stream).state:
        case CommandRecorded(actor=actor):
            return actor
        case Approval(request=request):
            return request.by
    raise BrokenStream(f"event {version} of the house belongs to no command")
