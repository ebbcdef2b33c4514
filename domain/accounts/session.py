"""A player's session. Its stream is named by the hash of its token, which is stored nowhere."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.refusals import Unauthenticated

Ending = Literal["idle", "signed-out"]


class SessionOpened(Event, frozen=True):
    topic = "session.opened"
    player: str
    channel: str | None
    idle_limit_ms: int


class SessionLaunched(Event, frozen=True):
    """`reference` is the operator's own id for the session, which its wallet is given back."""

    topic = "session.launched"
    reference: str


class SessionUsed(Event, frozen=True):
    topic = "session.used"


class SessionEnded(Event, frozen=True):
    topic = "session.ended"
    reason: Ending


class Session(Struct, frozen=True):
    id: str
    player: str
    channel: str | None
    idle_limit_ms: int
    opened_at_ms: int
    used_at_ms: int
    ended: Ending | None = None
    reference: str | None = None

    @property
    def idle_at_ms(self) -> int:
        return self.used_at_ms + self.idle_limit_ms


def evolve(session: Session | None, recorded: Recorded) -> Session:
    at_ms = recorded.at_ms
    match session, recorded.event:
        case None, SessionOpened(player, channel, idle_limit_ms):
            return Session(recorded.stream, player, channel, idle_limit_ms, at_ms, at_ms)
        case Session() as alive, SessionUsed():
            return replace(alive, used_at_ms=at_ms)
        case Session() as alive, SessionLaunched(reference):
            return replace(alive, reference=reference)
        case Session() as alive, SessionEnded(reason):
            return replace(alive, ended=reason)
    raise BrokenStream(f"session {recorded.stream} cannot have {recorded.event.topic}")


def use(session: Session, now_ms: int) -> list[Event]:
    """Refuses an ended session, and keeps a live one alive.

    Use is recorded at most once per thirtieth of the idle limit, not on every request. So a session
    may end up to that much early (a minute by default), but never late.
    """
    if session.ended or now_ms >= session.idle_at_ms:
        how = "by signing out" if session.ended == "signed-out" else "after lying idle"
        raise Unauthenticated("session-ended", f"the session has ended {how}: open a new one")
    return [SessionUsed()] if now_ms - session.used_at_ms >= session.idle_limit_ms // 30 else []


def end_if_idle(session: Session, now_ms: int) -> list[Event]:
    return [SessionEnded("idle")] if not session.ended and now_ms >= session.idle_at_ms else []


def end(session: Session, now_ms: int) -> list[Event]:
    return [] if session.ended else end_if_idle(session, now_ms) or [SessionEnded("signed-out")]
