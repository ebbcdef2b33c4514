"""Checks that the house waited before it timed out a round, dealt, or freed a seat or a bet."""

from domain.tables.table import (
    BET_ABANDONED,
    BetCleared,
    BettingOpened,
    BettingTimed,
    RoundDealt,
    SeatLeft,
    Table,
)
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry
from projections.verifier.protection import Protection

_NO_TIME_OUT = "time-outs of rounds and bets from when the log stated no `round_timeout_seconds`"


class Deadlines:
    def __init__(self, context: CheckContext, protection: Protection) -> None:
        self._context = context
        self._accounts = protection.accounts

    def check_time_out(self, entry: Entry, since_ms: int) -> None:
        """Checks the house's move on a round or a bet that its player last touched then."""
        context, waited_ms = self._context, entry.at_ms - since_ms
        if (due_ms := context.house.round_timeout_ms) is None:
            context.not_checked[_NO_TIME_OUT] += 1
        elif waited_ms < due_ms:
            reason = f"the house steps in after {waited_ms} ms, and the time-out is {due_ms} ms"
            context.fail(entry, reason)

    def check_table(self, entry: Entry, table: Table) -> None:
        """`table` is as it stood before the entry."""
        fail, clocks, now_ms = self._context.fail, table.opening.clocks, entry.at_ms
        match entry.event:
            case RoundDealt() if not self._may_deal(table, now_ms):
                fail(entry, "the cards are dealt before betting closed or every bet was ready")
            case BettingOpened(_, closes_at_ms) | BettingTimed(closes_at_ms):
                due = [now_ms + clocks.betting_ms if clocks else None]
                is_pressed = any(seat.ready for seat in table.seats.values())
                if clocks and is_pressed and isinstance(entry.event, BettingTimed):
                    due.append(now_ms + clocks.deal_ms)
                if closes_at_ms not in due:
                    reason = f"table {entry.stream} does not give betting the time on its clock"
                    self._context.fail_once(entry, reason)
            case SeatLeft(seat, "idle") if not table.seats[seat].bet:
                idle_at_ms = table.idle_deadlines().get(seat)
                account = self._accounts.get(table.seats[seat].player)
                if (idle_at_ms is None or now_ms < idle_at_ms) and not (account and account.closed):
                    fail(entry, "a seat is given up as idle before its time")
            case BetCleared(seat, reason) if reason == BET_ABANDONED:
                self.check_time_out(entry, table.seats[seat].bet_at_ms)

    def _may_deal(self, table: Table, now_ms: int) -> bool:
        # Releases that published no time-out dealt at the close, and gave a late bet no more time.
        is_early_release = self._context.house.round_timeout_ms is None
        due_ms = table.deadline_ms if is_early_release else table.deals_at_ms()
        if due_ms is not None and now_ms >= due_ms:
            return True
        return all(seat.ready for seat in table.seats.values() if seat.bet)
