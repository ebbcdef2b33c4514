"""The records from which any country's filing is made. Amounts are in minor units."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from domain.house.days import DayTotals
from domain.money import Currency

# A name, and the content in pieces.
File = tuple[str, Iterator[bytes]]


@dataclass(frozen=True, slots=True)
class Sitting:
    """A player's run of rounds of one game, in one gaming day, with no long pause.

    Voiding a round cancels its whole sitting, which is filed again with the same id and figures and
    with `cancelled_at_ms`. Its other rounds follow as a sitting with a new id. Both have
    `of_earlier_day` set if the rounds were played before the day that is filed.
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
    of_earlier_day: bool = False


@dataclass(frozen=True)
class Edition:
    """Who filed, and from which closing of the day. `closing` counts from 1."""

    licence: str
    website: str
    closing: int = 1
    totals: Sequence[DayTotals] = ()


@dataclass(frozen=True)
class FilingDay:
    """`sittings` may be called more than once, and must give the same ones in the same order.

    `editions` are the ways in which the day could have been filed, ending with this one.
    `is_first` says that none of the earlier ones was delivered.
    """

    day: date
    log_id: str
    operator: str
    licence: str
    website: str
    currencies: Sequence[Currency]
    sittings: Callable[[], Iterator[Sitting]]
    editions: Sequence[Edition] = ()
    is_first: bool = False


@dataclass
class Totals:
    """One currency's day as `revenue` has it: play less corrections, so any may be negative.

    `played` is only the day's own rounds, less those that were voided on it.
    """

    rounds: int = 0
    staked: int = 0
    paid: int = 0
    played: int = 0

    def add(self, sitting: Sitting) -> None:
        sign = 1 if sitting.cancelled_at_ms is None else -1
        self.rounds += sign * sitting.rounds
        self.played += 0 if sitting.of_earlier_day else sign * sitting.rounds
        self.staked += sign * sitting.staked
        self.paid += sign * sitting.paid
