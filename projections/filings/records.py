"""What a filing is made from, in no country's terms. Amounts are in minor units."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from domain.money import Currency

# A name, and the content in pieces.
File = tuple[str, Iterator[bytes]]


@dataclass(frozen=True, slots=True)
class Sitting:
    """A player's run of rounds of one game, in one gaming day, with no long pause.

    A cancelled one is a correction. It reverses one settled round of this day or an earlier one,
    and has that round's `staked` and `paid`, both positive.
    """

    id: str
    player: str
    game: str
    title: str
    family: str
    currency: Currency
    began_at_ms: int
    ended_at_ms: int
    rounds: int
    staked: int
    paid: int
    channel: str | None
    software_version: str
    cancelled_at_ms: int | None = None


@dataclass(frozen=True)
class FilingDay:
    """`sittings` may be called more than once, and must give the same ones in the same order."""

    day: date
    log_id: str
    operator: str
    licence: str
    website: str
    currencies: Sequence[Currency]
    sittings: Callable[[], Iterator[Sitting]]


@dataclass
class Totals:
    """One currency's day as `revenue` has it: play less corrections, so any may be negative."""

    rounds: int = 0
    staked: int = 0
    paid: int = 0

    def add(self, sitting: Sitting) -> None:
        sign = 1 if sitting.cancelled_at_ms is None else -1
        self.rounds += sign * sitting.rounds
        self.staked += sign * sitting.staked
        self.paid += sign * sitting.paid
