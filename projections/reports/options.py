"""What a caller may ask of a report, beyond its period, player and wallet."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

By = Literal["day", "month"]
Standing = Literal["active", "frozen", "closed", "excluded"]

MOST_CHOSEN_ROUNDS = 50
LARGEST_SAMPLE = 10_000
MOST_IDLE_DAYS = 36_500


class ReportOptions(NamedTuple):
    """A report refuses an option that it does not take. One that is None or empty is not asked."""

    by: By | None = None
    currency: str | None = None
    convert: bool | None = None
    totals: bool | None = None
    status: Standing | None = None
    idle_days: int | None = None
    rounds: Sequence[str] = ()
    sample: int | None = None
    seed: str | None = None

    def asked(self) -> list[str]:
        return [name for name, value in self._asdict().items() if value not in (None, ())]


NO_OPTIONS = ReportOptions()


def listed_ids(lists: Sequence[str]) -> tuple[str, ...]:
    """Each text may hold several ids, with commas or spaces between them."""
    return tuple(" ".join(lists).replace(",", " ").split())
