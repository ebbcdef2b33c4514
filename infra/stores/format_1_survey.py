"""Reads a log of format 1 for what it did not index: its currencies, and its look-alike names."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import NamedTuple

from domain.accounts.account import AccountOpened
from domain.accounts.payment import PaymentRequested
from domain.events import BrokenStream
from domain.money import Currency
from infra.stores.casino import Casino
from infra.stores.codec import read_event
from infra.stores.store import StoredRow

_PAGE = 5000
_TOPICS = frozenset((AccountOpened.topic, PaymentRequested.topic))


class Opening(NamedTuple):
    stream: str
    event: AccountOpened | PaymentRequested


def openings(casino: Casino) -> Iterator[list[Opening]]:
    """Yields the first event of each account and payment, one page of the log at a time."""
    for rows in casino.pages(0, inf, _PAGE):
        yield [opening for row in rows if row[3] in _TOPICS and (opening := _read(row))]


def _read(row: StoredRow) -> Opening | None:
    """Skips a damaged event, so that it does not stop all play. `verify` reports the damage."""
    with suppress(BrokenStream):
        recorded = read_event(*row[1:])
        if isinstance(recorded.event, AccountOpened | PaymentRequested):
            return Opening(recorded.stream, recorded.event)
    return None


def currencies_in(page: list[Opening]) -> dict[str, Currency]:
    """The accounts' currencies. If exponents differ the newest account wins, as in the reports."""
    return {
        event.currency: Currency(event.currency, event.exponent)
        for _, event in page
        if isinstance(event, AccountOpened)
    }
