"""Checks that each staff sign-in belongs to one key, and is not used after it has ended."""

from domain.command import CommandRecorded
from domain.house import sign_in
from domain.house.sign_in import SignedIn, SignIn, SignInsFailed
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry


class SignIns:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._known = context.scratch.table(SignIn)

    def check_caller(self, entry: Entry, command: CommandRecorded) -> None:
        """Checks the sign-in behind a command, which lists its stream if a cookie was used."""
        # A restore lists the sign-ins whose addresses it could not bring back.
        if command.role == "player" or (command.role, command.name) == (
            "console",
            "log.lose_texts",
        ):
            return
        for touched in command.streams:
            used = self._known.get(touched.stream)
            if used and not (
                used.key_id == command.actor and used.is_live(self._context.house, entry.at_ms)
            ):
                self._context.fail(entry, f"{touched.stream} is not a live sign-in of the caller")

    def follow(self, entry: Entry) -> None:
        context, event = self._context, entry.event
        if isinstance(event, SignInsFailed):
            if not context.is_by_house() or event.attempts < 1 or entry.version != 1:
                context.fail(entry, "this is no count of failed sign-ins that the house made")
            return
        if isinstance(event, SignedIn):
            actor = context.command.actor if context.command else event.key_id
            if event.key_id != actor or event.key_id not in context.house.keys:
                context.fail(entry, "the sign-in is not for the staff key that asked for it")
        state = sign_in.evolve(self._known.get(entry.stream), entry.recorded())
        if isinstance(state, SignIn):
            self._known.put(entry.stream, state)
