"""What the laundering rules remember of a person, across their accounts."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from domain.desk.habits import Day, Habits, Moment, Offsets, Quiet


class Unmatched(NamedTuple):
    """One account's run of stakes on one side, which another account may yet offset."""

    last_at_ms: int
    player: str
    spot: str
    amount: int
    aml_amount: int
    rounds: tuple[str, ...]


class AccountSums(NamedTuple):
    currency: str
    days: dict[int, Day]


class PersonHabits(Struct, omit_defaults=True):
    # By account, a copy of its recent payments.
    sums: dict[str, AccountSums] = {}
    unmatched: list[Unmatched] = []
    offsets: Offsets | None = None
    # By account, its stakes that another offset later, until its own habits take them over.
    offset_later: dict[str, int] = {}
    quiet: Quiet = {}
    # By pattern, the account whose case has it, so that one person has one case.
    filed_under: dict[str, str] = {}

    def share(self, habits: Habits, now: Moment) -> None:
        first = now.day - now.thresholds.aml_days
        days = {day: replace(sums, lost=0) for day, sums in habits.days.items() if day > first}
        self.sums[now.player] = AccountSums(now.currency.code, days)

    def forget(self, player: str) -> None:
        """The account turned out to be somebody else's."""
        self.sums.pop(player, None)
        self.offset_later.pop(player, None)
        self.unmatched = [each for each in self.unmatched if each.player != player]
        self.filed_under = {key: who for key, who in self.filed_under.items() if who != player}
        if self.offsets and any(each.player == player for each in self.offsets.rounds):
            self.offsets = None
