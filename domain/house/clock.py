"""The servers' clocks in the log: which have stepped (jumped), and which an admin accepted."""

from msgspec import Struct

from domain.events import Event
from domain.house.calendar import ONE_DAY, Calendar, Era, first_era
from domain.refusals import NotNow
from domain.text import Grounds

# Two clocks that differ by no more than this are taken to agree.
TOLERANCE_MS = 30_000


def agree(one_ms: int, other_ms: int) -> bool:
    return abs(one_ms - other_ms) <= TOLERANCE_MS


class Reading(Struct, frozen=True, array_like=True):
    """One server's clocks, read at the same moment.

    `kept_ms` is the time that the server uses, `wall_ms` its machine's, and `database_ms`
    PostgreSQL's. `uptime_ms` counts from the machine's start, and `boot` identifies that start.
    """

    kept_ms: int
    wall_ms: int
    uptime_ms: int
    boot: str | None
    database_ms: int | None

    @property
    def step_ms(self) -> int:
        """How far the machine's clock is ahead of the time that is kept."""
        return self.wall_ms - self.kept_ms

    @property
    def database_lead_ms(self) -> int:
        """How far PostgreSQL's clock is ahead of the machine's."""
        return 0 if self.database_ms is None else self.database_ms - self.wall_ms

    def is_like(self, other: "Reading") -> bool:
        return (
            self.boot == other.boot
            and agree(self.step_ms, other.step_ms)
            and agree(self.database_lead_ms, other.database_lead_ms)
        )


class ClockEvent(Event, frozen=True):
    """An event about a clock. `server` is a data folder's id, so it survives a restart."""

    server: str


class ClockStepped(ClockEvent, frozen=True):
    topic = "house.clock_stepped"
    reading: Reading


class ClockReturned(ClockEvent, frozen=True):
    topic = "house.clock_returned"


class ClockAccepted(ClockEvent, frozen=True):
    """An admin says that the machine's clock was right in this reading."""

    topic = "house.clock_accepted"
    reading: Reading
    grounds: Grounds


class EraMoved(Event, frozen=True):
    """Part of a clock correction: moves an era that the wrong clock set to begin in the future."""

    topic = "house.era_moved"
    era: Era


class ServerClocks(Struct, frozen=True):
    """By server: the step that has not ended, and the last one that was accepted."""

    steps: dict[str, Reading] = {}
    accepted: dict[str, Reading] = {}

    def after(self, event: ClockEvent) -> "ServerClocks":
        others = {server: step for server, step in self.steps.items() if server != event.server}
        if isinstance(event, ClockStepped):
            return ServerClocks(others | {event.server: event.reading}, self.accepted)
        if isinstance(event, ClockAccepted):
            return ServerClocks(others, self.accepted | {event.server: event.reading})
        return ServerClocks(others, self.accepted)

    def database_agrees(self, server: str, reading: Reading) -> bool:
        """A difference that an admin has accepted counts as agreement."""
        accepted = self.accepted.get(server)
        return agree(reading.database_lead_ms, 0) or (
            accepted is not None and agree(reading.database_lead_ms, accepted.database_lead_ms)
        )

    def doubts(self, server: str, reading: Reading) -> bool:
        return reading.step_ms != 0 or not self.database_agrees(server, reading)


def report(clocks: ServerClocks, server: str, reading: Reading) -> list[Event]:
    """Records a step when it begins, changes or ends, and not at every reading."""
    step = clocks.steps.get(server)
    if clocks.doubts(server, reading):
        return [] if step and step.is_like(reading) else [ClockStepped(server, reading)]
    return [ClockReturned(server)] if step else []


def accept(clocks: ServerClocks, grounds: Grounds) -> list[Event]:
    if not clocks.steps:
        raise NotNow("no-clock-step", "no server has seen a step of its clock")
    return [ClockAccepted(server, step, grounds) for server, step in clocks.steps.items()]


def accept_steps_back(clocks: ServerClocks, grounds: Grounds) -> list[Event]:
    """Accepts backward steps for a correction, since that is how a clock running ahead is fixed."""
    steps = clocks.steps.items()
    if any(step.step_ms >= 0 or not clocks.database_agrees(name, step) for name, step in steps):
        raise NotNow(
            "clock-in-doubt",
            "a server's clock is in doubt, and a correction needs the right time:"
            " mend the clock, or accept it if it is right",
        )
    return accept(clocks, grounds) if clocks.steps else []


def time_at_start(clocks: ServerClocks, server: str, now: Reading, newest_entry_ms: int) -> int:
    """Chooses the time that a starting process uses. When in doubt, it takes the earlier time.

    That is the safe side: it closes no day, frees no limit and ends no exclusion.
    """
    step = clocks.steps.get(server)
    if step and step.step_ms:
        return _time_since(step, now)
    if now.database_ms is None or clocks.database_agrees(server, now):
        return now.wall_ms
    both = (now.wall_ms, now.database_ms)
    return min([each for each in both if each >= newest_entry_ms - TOLERANCE_MS] or both)


def _time_since(step: Reading, now: Reading) -> int:
    if now.boot is not None and now.boot == step.boot:
        return step.kept_ms + now.uptime_ms - step.uptime_ms
    if now.database_ms is not None and agree(step.database_ms or 0, step.kept_ms):
        # PostgreSQL's clock did not jump with the machine's, so it can be trusted.
        return now.database_ms
    if step.kept_ms <= now.wall_ms < step.wall_ms:
        # The machine's clock has been set back: if still ahead, it could not show this time.
        return now.wall_ms
    return max(step.kept_ms, now.wall_ms - max(step.step_ms, 0))


def in_words(step: Reading) -> str:
    if step.step_ms:
        side = "ahead of" if step.step_ms > 0 else "behind"
        return f"{_duration_in_words(step.step_ms)} {side} the time that the server keeps"
    side = "behind" if step.database_lead_ms > 0 else "ahead of"
    return f"{_duration_in_words(step.database_lead_ms)} {side} PostgreSQL's"


def _duration_in_words(milliseconds: int) -> str:
    seconds = abs(milliseconds) / 1000
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{round(seconds / length, 1):g} {unit}"
    return f"{seconds:.0f} seconds"


def redate_calendar(calendar: Calendar, earliest_ms: int, now_ms: int) -> list[EraMoved]:
    """Moves an era that starts too late. `earliest_ms` is the earliest command since a policy."""
    first, last = calendar.eras[0], calendar.eras[-1]
    if earliest_ms < first.starts_at_ms and not calendar.ends:
        return [EraMoved(first_era(earliest_ms, last.zone, last.cutoff_hour))]
    tomorrow = calendar.day_of(now_ms) + ONE_DAY
    if last.first_day > tomorrow:
        starts_at_ms = calendar.starts_at_ms(tomorrow)
        return [EraMoved(Era(tomorrow, starts_at_ms, last.zone, last.cutoff_hour))]
    return []
