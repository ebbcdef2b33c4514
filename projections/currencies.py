"""The currencies in which accounts have been opened."""

from collections.abc import Sequence

from sqlalchemy import Connection

from projections import tables
from projections.ledger import is_real
from projections.rows import Row, Rows


def note_currencies(connection: Connection, new_players: Sequence[Row]) -> None:
    rows = Rows(connection, tables.currencies, (player["currency"] for player in new_players))
    for player in new_players:
        row = rows.tally(player["currency"], real=False)
        row.update(exponent=player["exponent"], real=row["real"] or is_real(player))
    rows.save("exponent", "real")
