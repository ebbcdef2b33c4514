"""The currencies in which accounts have been opened."""

from collections.abc import Sequence

from sqlalchemy import Connection

from projections.models.ledger import is_real
from projections.storage import schema
from projections.storage.rows import Row, Rows


def note_currencies(connection: Connection, new_players: Sequence[Row]) -> None:
    rows = Rows(connection, schema.currencies, (player["currency"] for player in new_players))
    for player in new_players:
        row = rows.tally(player["currency"], real=False)
        row.update(exponent=player["exponent"], real=row["real"] or is_real(player))
    rows.save("exponent", "real")
