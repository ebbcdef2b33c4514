"""Corrects a table's deadline that was set by a clock running ahead."""

from domain.events import Event
from domain.tables.table import BettingTimed, Table, TurnTimed


def redate_table(table: Table, now_ms: int) -> list[Event]:
    clocks = table.opening.clocks
    if clocks is None or table.deadline_ms is None:
        return []
    if table.status == "playing":
        ends_at_ms = now_ms + clocks.turn_ms
        return [TurnTimed(table.timed_step, ends_at_ms)] if table.deadline_ms > ends_at_ms else []
    closes_at_ms = now_ms + clocks.betting_ms
    return [BettingTimed(closes_at_ms)] if table.deadline_ms > closes_at_ms else []
