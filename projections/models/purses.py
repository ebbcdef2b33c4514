"""Daily sums are kept apart by currency and by wallet."""

from typing import NamedTuple

from projections.storage.rows import Row


class Purse(NamedTuple):
    """`wallet` is empty for the money that Pitledger holds itself."""

    currency: str
    wallet: str

    def __str__(self) -> str:
        """Its part of a row's id."""
        return f"{self.currency}/{self.wallet}" if self.wallet else self.currency


def purse_of(row: Row) -> Purse:
    return Purse(row["currency"], row["wallet"])
