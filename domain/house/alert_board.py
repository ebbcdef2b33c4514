"""The one stream that records when alerts were raised and cleared. It holds nobody's words."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from domain.events import BrokenStream, Event, Recorded

ALERT_BOARD = "0" * 31 + "a"


class AlertFacts(Struct, frozen=True, array_like=True):
    """`subject` names a wallet, a webhook or a server, or is the time of a restore."""

    kind: str
    severity: str
    subject: str | None
    game: str | None
    player: str | None
    round: str | None
    payment: str | None
    currency: str | None
    amount: int | None
    since_ms: int | None

    @property
    def key(self) -> str:
        """What makes it the same alert, though its amount and time may move."""
        about = (self.subject, self.game, self.player, self.round, self.payment, self.currency)
        return " ".join(part or "-" for part in (self.kind, self.severity, *about))


class AlertEvent(Event, frozen=True):
    """Both of an alert's events hold its id, and the facts as they were when it was raised."""

    alert: str
    facts: AlertFacts


class AlertRaised(AlertEvent, frozen=True):
    topic = "alert.raised"


class AlertCleared(AlertEvent, frozen=True):
    topic = "alert.cleared"


class AlertBoard(Struct, frozen=True):
    # By the key of their facts.
    standing: dict[str, AlertRaised] = {}


def evolve(board: AlertBoard | None, recorded: Recorded) -> AlertBoard:
    standing = dict(board.standing) if board else {}
    match recorded.event:
        case AlertRaised(facts=facts) as raised if facts.key not in standing:
            standing[facts.key] = raised
        case AlertCleared(facts=facts) if facts.key in standing:
            del standing[facts.key]
        case _:
            raise BrokenStream(f"the alerts cannot have this {recorded.event.topic}")
    return AlertBoard(standing)


def update(board: AlertBoard, raised: Iterable[AlertRaised], gone: Collection[str]) -> list[Event]:
    """Keeps only the changes still due, since another server may have recorded some first."""
    new = {each.facts.key: each for each in raised if each.facts.key not in board.standing}
    ended = [each for key, each in board.standing.items() if key in gone]
    return [*(AlertCleared(each.alert, each.facts) for each in ended), *new.values()]
