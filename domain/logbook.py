"""The one stream in which the servers record what they found when they checked the log."""

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded

LOGBOOK = "0" * 31 + "2"


class LogVerified(Event, frozen=True):
    """A full check of the first `entries` entries. It passed if there were no `failures`."""

    topic = "log.verified"
    entries: int
    rounds: int
    failures: int
    first_failure: str | None


class AlarmRaised(Event, frozen=True):
    """A signer has stopped."""

    topic = "log.alarm_raised"
    reason: str


class Logbook(Struct, frozen=True):
    verification: LogVerified | None = None
    verified_at_ms: int = 0
    verified_version: int = 0
    alarm: AlarmRaised | None = None


def evolve(logbook: Logbook | None, recorded: Recorded) -> Logbook:
    logbook = logbook or Logbook()
    match recorded.event:
        case LogVerified() as verification:
            return Logbook(verification, recorded.at_ms, recorded.version, logbook.alarm)
        case AlarmRaised() as alarm:
            return replace(logbook, alarm=alarm)
    raise BrokenStream(f"the logbook cannot have {recorded.event.topic}")
