"""Checks that an alarm is cleared by its own signer, or dismissed by staff with a reason."""

from domain.house import logbook
from domain.house.logbook import AlarmAssigned, AlarmCleared, Logbook, ProgramChecked
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry


class Alarms:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._logbook = Logbook()

    def follow(self, entry: Entry) -> None:
        context, event = self._context, entry.event
        if isinstance(event, AlarmAssigned) and not context.is_by_house():
            context.fail(entry, "only a server raises an alarm")
        elif isinstance(event, ProgramChecked) and not context.is_by_house():
            context.fail(entry, "only a server checks its program")
        elif isinstance(event, AlarmCleared):
            context.require_staff(entry)
            if event.signer not in self._logbook.stopped:
                context.fail(entry, "this signer has no alarm to clear")
            elif event.grounds is None and not context.is_by_house():
                context.fail(entry, "an alarm is dismissed with no reason")
        self._logbook = logbook.evolve(self._logbook, entry.recorded())
