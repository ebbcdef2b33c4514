"""Narrowing a table to one wallet."""

from sqlalchemy import ColumnElement, Table, literal_column, true

from domain.accounts.transfers import OWN_WALLET
from domain.refusals import BadInput
from domain.text import quoted


def stored_wallet(wallet: str | None) -> str | None:
    """A filter's value as the tables have it."""
    return "" if wallet == OWN_WALLET else wallet


def in_wallet(table: Table, stored: str | None) -> ColumnElement[bool]:
    if stored is None:
        return true()
    is_it = table.c.wallet == stored
    # The second condition is that of the partial index on the rounds.
    return is_it & (table.c.wallet != literal_column("''")) if stored else is_it


def unknown_wallet(wallet: str) -> BadInput:
    cause = f"{quoted(wallet)} is no wallet's name: /v1/wallets lists them"
    return BadInput("wallet", f"{cause}, and {OWN_WALLET} is the money that Pitledger holds")
