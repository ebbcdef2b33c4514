"""Words each seat's part in the rounds that end in a batch, so that no list has to read a round."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from domain.events import BrokenStream, Recorded
from domain.rounds.layout import Layout
from domain.rounds.outcome import ORDINARY, play_in_one_line
from domain.rounds.round import Round, RoundEnded, evolve
from domain.tables.absence import circumstances_at
from domain.tables.table import Table
from infra.stores.casino import Casino, Stream
from projections.storage.transactions import Transaction


def add_outcomes(casino: Casino, transactions: Sequence[Transaction]) -> None:
    """Fills in `outcomes`. The log is read only for a round that began before the batch."""
    histories: defaultdict[str, list[Recorded]] = defaultdict(list)
    load = cache(casino.load)
    for transaction in transactions:
        for _, recorded in transaction.by_kind.get("round", ()):
            history = histories[recorded.stream]
            history.append(recorded)
            if type(recorded.event) is RoundEnded:
                # A forged round goes without words. The verifier reports it, and the books go on.
                with suppress(BrokenStream, LookupError, ValueError):
                    first = history[0].version
                    earlier = casino.read_stream(recorded.stream, 1, first - 1) if first > 1 else ()
                    transaction.outcomes.update(_by_seat((*earlier, *history), load))


def _by_seat(
    history: tuple[Recorded, ...], load: Callable[[str], Stream]
) -> Iterator[tuple[tuple[str, int], str]]:
    opened = evolve(None, history[0])
    round_, circumstances = Round(opened.id, opened.opening, history), ORDINARY
    layout, table_id = Layout(round_.events()), round_.opening.table
    if table_id and layout.house_chose_for and isinstance(table := load(table_id).state, Table):
        circumstances = circumstances_at(table, round_)
    for seat in {wager.seat for wager in layout.wagers.values()}:
        yield (round_.id, seat), play_in_one_line(round_, layout, seat, circumstances)
