"""What a table's stream adds to the account of one of its rounds."""

from domain.rounds.outcome import Circumstances
from domain.rounds.round import Round
from domain.tables.table import Table


def circumstances_at(table: Table, round_: Round) -> Circumstances:
    clocks = table.opening.clocks
    # A table that closed under the round's own commitment never opened betting again.
    deserted = table.status == "closed" and table.seed == round_.opening.seed
    return Circumstances(clocks.turn_ms if clocks else None, deserted)
