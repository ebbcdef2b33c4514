"""An alarm is cleared by its own signer, or dismissed by an admin who says why."""

from domain import logbook
from domain.logbook import AlarmAssigned, AlarmCleared, Logbook
from projections.verifier.entries import Entry
from projections.verifier.inquiry import Inquiry


class Alarms:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._logbook = Logbook()

    def follow(self, entry: Entry) -> None:
        inquiry, event = self._inquiry, entry.event
        if isinstance(event, AlarmAssigned) and not inquiry.is_by_house():
            inquiry.fail(entry, "only a server raises an alarm")
        elif isinstance(event, AlarmCleared):
            inquiry.require_staff(entry)
            if event.signer not in self._logbook.stopped:
                inquiry.fail(entry, "this signer has no alarm to clear")
            elif event.grounds is None and not inquiry.is_by_house():
                inquiry.fail(entry, "an alarm is dismissed with no reason")
        self._logbook = logbook.evolve(self._logbook, entry.recorded())
