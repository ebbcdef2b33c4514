"""The one stream in which the servers record their checks of the log and of their program."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.refusals import NotNow
from domain.text import Grounds

LOGBOOK = "0" * 31 + "2"

# A running server checks daily, so a fault that is older than this is a server's that has gone.
_FAULT_LASTS_MS = 2 * 24 * 3_600_000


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


class ProgramChecked(Event, frozen=True):
    """A server hashed its own files. `previous` is the digest in the log's last such event.

    `changed` names the first few files that differ from when the server started.
    """

    topic = "log.program_checked"
    server: str
    files: int
    digest: str
    expected: str
    previous: str | None
    changed: tuple[str, ...]

    @property
    def fault(self) -> str | None:
        if self.digest == self.expected:
            return None
        if self.changed:
            return f"files changed since the server started, among them {', '.join(self.changed)}"
        return "the files do not have the settings' `program_digest`"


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
    program_digest: str | None = None
    # By server.
    program_faults: dict[str, StandingAlarm] = {}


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
        case ProgramChecked(server) as checked:
            faults = {
                name: each
                for name, each in logbook.program_faults.items()
                if name != server and each.since_ms > recorded.at_ms - _FAULT_LASTS_MS
            }
            if checked.fault:
                faults[server] = StandingAlarm(checked.fault, recorded.at_ms)
            return replace(logbook, program_digest=checked.digest, program_faults=faults)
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
