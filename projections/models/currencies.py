"""The currencies in which accounts have been opened, or reports are made."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domain.house.tax import TaxTermsPublished
from projections.models.ledger import is_real
from projections.storage import schema
from projections.storage.rows import Row, Rows
from projections.storage.transactions import Transaction, entries_of


def note_currencies(
    connection: Connection, new_players: Sequence[Row], transactions: Sequence[Transaction] = ()
) -> None:
    reporting = dict(
        recorded.event.terms.reporting_currency
        for _, recorded in entries_of(transactions, "tax")
        if isinstance(recorded.event, TaxTermsPublished) and recorded.event.terms.reporting_currency
    )
    codes = [*reporting, *(player["currency"] for player in new_players)]
    rows = Rows(connection, schema.currencies, codes)
    for code, exponent in reporting.items():
        rows.tally(code, real=False, exponent=exponent)
    for player in new_players:
        row = rows.tally(player["currency"], real=False)
        row.update(exponent=player["exponent"], real=row["real"] or is_real(player))
    rows.save("exponent", "real")
