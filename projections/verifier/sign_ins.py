"""Staff's sign-ins: each belongs to one key, and nothing is done under it once it has ended."""

from domain import sign_in
from domain.command import CommandRecorded
from domain.events import Recorded
from domain.sign_in import SignedIn, SignIn, SignInsFailed
from projections.verifier.entries import Entry
from projections.verifier.inquiry import Inquiry


class SignIns:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._known = inquiry.scratch.shelf(SignIn)

    def check_caller(self, entry: Entry, command: CommandRecorded) -> None:
        """A command that came with a cookie lists that sign-in's stream."""
        if command.role == "player":
            return
        for touched in command.streams:
            used = self._known.get(touched.stream)
            if used and not (
                used.key_id == command.actor and used.is_live(self._inquiry.house, entry.at_ms)
            ):
                self._inquiry.fail(entry, f"{touched.stream} is not a live sign-in of the caller")

    def follow(self, entry: Entry) -> None:
        inquiry, event = self._inquiry, entry.event
        if isinstance(event, SignInsFailed):
            if not inquiry.is_by_house() or event.attempts < 1 or entry.version != 1:
                inquiry.fail(entry, "this is no count of failed sign-ins that the house made")
            return
        if isinstance(event, SignedIn):
            actor = inquiry.command.actor if inquiry.command else event.key_id
            if event.key_id != actor or event.key_id not in inquiry.house.keys:
                inquiry.fail(entry, "the sign-in is not for the staff key that asked for it")
        recorded = Recorded(entry.stream, entry.version, entry.at_ms, event)
        state = sign_in.evolve(self._known.get(entry.stream), recorded)
        if isinstance(state, SignIn):
            self._known.put(entry.stream, state)
