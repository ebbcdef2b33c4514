"""A webhook's stream says where in the log its deliveries go on from. Its last event is enough."""

from domain.events import BrokenStream, Event, Recorded
from domain.text import Grounds


class WebhookMark(Event, frozen=True):
    """The notices from `cursor` on are due. `run` is a new id whenever deliveries start afresh."""

    name: str
    run: str
    cursor: str


class WebhookAdded(WebhookMark, frozen=True):
    """A server started with this webhook in its settings for the first time."""

    topic = "webhook.added"


class WebhookAdvanced(WebhookMark, frozen=True):
    """Recorded now and then, so that a restored log does not send its whole history again."""

    topic = "webhook.advanced"


class WebhookRestarted(WebhookMark, frozen=True):
    """An admin chose where deliveries go on from."""

    topic = "webhook.restarted"
    grounds: Grounds


def evolve(_: WebhookMark | None, recorded: Recorded) -> WebhookMark:
    if not isinstance(recorded.event, WebhookMark):
        raise BrokenStream(f"webhook {recorded.stream} cannot have {recorded.event.topic}")
    return recorded.event
