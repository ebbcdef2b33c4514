"""The one stream in which the servers record what they found when they checked the log."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.refusals import NotNow
from domain.text import Grounds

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


class AlarmAssigned(Event, frozen=True):
    """Names the signer that raised the previous alarm, which stays active until it is cleared."""

    topic = "log.alarm_assigned"
    signer: str


class AlarmCleared(Event, frozen=True):
    """The signer signs again or, where there are `grounds`, an admin dismissed its alarm."""

    topic = "log.alarm_cleared"
    signer: str
    grounds: Grounds | None


class StandingAlarm(Struct, frozen=True):
    reason: str
    since_ms: int


class Logbook(Struct, frozen=True):
    verification: LogVerified | None = None
    verified_at_ms: int = 0
    verified_version: int = 0
    alarm: AlarmRaised | None = None
    # By signer.
    stopped: dict[str, StandingAlarm] = {}
    unassigned: StandingAlarm | None = None


def evolve(logbook: Logbook | None, recorded: Recorded) -> Logbook:
    logbook = logbook or Logbook()
    match recorded.event:
        case LogVerified() as verification:
            return replace(
                logbook,
                verification=verification,
                verified_at_ms=recorded.at_ms,
                verified_version=recorded.version,
            )
        case AlarmRaised() as alarm:
            raised = StandingAlarm(alarm.reason, recorded.at_ms)
            return replace(logbook, alarm=alarm, unassigned=raised)
        case AlarmAssigned(signer) if logbook.unassigned:
            stopped = logbook.stopped | {signer: logbook.unassigned}
            return replace(logbook, stopped=stopped, unassigned=None)
        case AlarmCleared(signer):
            stopped = {name: each for name, each in logbook.stopped.items() if name != signer}
            return replace(logbook, alarm=None, stopped=stopped)
    raise BrokenStream(f"the logbook cannot have {recorded.event.topic}")


def stop(logbook: Logbook, signer: str, reason: str) -> list[Event]:
    standing = logbook.stopped.get(signer)
    if standing and standing.reason == reason:
        return []
    return [AlarmRaised(reason), AlarmAssigned(signer)]


def resume(logbook: Logbook, signers: Collection[str]) -> list[Event]:
    return [AlarmCleared(signer, None) for signer in logbook.stopped if signer in signers]


def dismiss(logbook: Logbook, grounds: Grounds) -> list[Event]:
    if not logbook.stopped:
        raise NotNow("no-alarm", "no signer has an alarm in the log")
    return [AlarmCleared(signer, grounds) for signer in logbook.stopped]
