"""The state that all checks share: the current command, the house so far, and the failures."""

from collections import Counter
from datetime import date

from domain.command import CommandRecorded, Role
from domain.games.shuffle import SealedSeed
from domain.house.house import House
from projections.verifier.entries import Entry, Failures, safe_to_print
from projections.verifier.scratch import Scratch

_UNOPENED = House("", "")
_MOST_NOTES = 20
_MANAGERS: tuple[Role, ...] = ("admin", "operator", "console", "house")


class CheckContext:
    """`command` is None for events with no command record, which is reported separately."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.failures = Failures()
        self.house = _UNOPENED
        self.command: CommandRecorded | None = None
        self.command_index = 0
        self.retired_commitments = 0
        # The index of the last command that corrected the clock.
        self.corrected_at: int | None = None
        self.time_ran_backwards = False
        self._latest_ms = 0
        # How often each check could not be made. The keys are constants, so it is bounded.
        self.not_checked = Counter[str]()
        self._notes: dict[str, str] = {}

    @property
    def house_is_open(self) -> bool:
        return self.house is not _UNOPENED

    def note_time(self, at_ms: int) -> None:
        self.time_ran_backwards |= at_ms < self._latest_ms
        self._latest_ms = max(self._latest_ms, at_ms)

    def fail(self, entry: Entry, reason: str, round_id: str | None = None) -> None:
        self.failures.add([entry.failure(reason, round_id)])

    def fail_once(self, entry: Entry, reason: str) -> None:
        """Reports a reason only the first time, for a fault that later events would repeat."""
        if self.scratch.is_new("failure", reason):
            self.fail(entry, reason)

    @property
    def notes(self) -> list[str]:
        return list(self._notes.values())

    def note_other_rules(self, zone: str, day: date) -> None:
        """Notes that this machine's time zone rules disagree with the log. That is no failure."""
        if len(self._notes) < _MOST_NOTES:
            self._notes.setdefault(
                zone,
                f"This machine's rules for {safe_to_print(zone, 64)} are missing or do not give the"
                f" bounds that the log states, first for {day}. The log's bounds were used.",
            )

    def is_by_player(self, player: str) -> bool:
        command = self.command
        return command is None or (command.role == "player" and command.actor == player)

    def is_by_house(self) -> bool:
        return self.command is None or self.command.role == "house"

    def require_staff(self, entry: Entry) -> None:
        self.require_role(entry, *_MANAGERS)

    def require_protector(self, entry: Entry) -> None:
        """For what compliance may do too, which moves no money."""
        self.require_role(entry, *_MANAGERS, "compliance")

    def require_admin(self, entry: Entry) -> None:
        self.require_role(entry, "admin", "console")

    def require_corrector(self, entry: Entry) -> None:
        """For voids, adjustments and debts. `approvals` checks when the house may make them."""
        self.require_role(entry, "admin", "console", "house")

    def require_role(self, entry: Entry, *roles: Role) -> None:
        if self.command and self.command.role not in roles:
            self.fail(entry, f"this is not for the role {self.command.role} to do")

    def check_commitment(self, entry: Entry, seed: SealedSeed, unused: SealedSeed | None) -> None:
        """Checks a new commitment. `unused` is the one that it replaces, if no round used it."""
        fresh = [self.scratch.is_new("commitment", seed.commitment)]
        fresh.append(self.scratch.is_new("salt", seed.salt))
        if not all(fresh):
            self.fail(entry, f"this {'salt' if fresh[0] else 'commitment'} was issued before")
        if seed.key_id != self.house.key_id and self.house_is_open:
            self.fail_once(
                entry, f"seeds are sealed under key {seed.key_id}, not the one then in force"
            )
        if unused and unused.key_id in (self.house.key_id, seed.key_id):
            self.fail(entry, f"commitment {unused.commitment} is dropped though no round used it")
        elif unused:
            self.retired_commitments += 1
