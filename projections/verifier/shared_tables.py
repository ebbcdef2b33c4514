"""Checks that a shared table commits to its seed before any bet, and deals the bets offered."""

from msgspec import Struct
from msgspec.structs import replace

from domain.accounts.account import Seated, Unseated
from domain.games.engine import Bet
from domain.rounds.round import RoundOpened, SeatTaken
from domain.tables import table as tables
from domain.tables.table import (
    BET_EXPIRED,
    BetCleared,
    BetOffered,
    BettingOpened,
    DealPressed,
    PlayerSeated,
    RoundDealt,
    SeatLeft,
    Table,
    TableClosed,
    TurnTimed,
)
from projections.verifier.context import CheckContext
from projections.verifier.counterparts import Counterparts
from projections.verifier.deadlines import Deadlines
from projections.verifier.entries import Entry, differences
from projections.verifier.protection import Protection


class _TableState(Struct, array_like=True):
    """`seed_index` is the place of the entry that opened the betting."""

    table: Table
    seed_index: int = 0
    round_is_open: bool = False


class SharedTables:
    def __init__(
        self, inquiry: CheckContext, counterparts: Counterparts, deadlines: Deadlines | None = None
    ) -> None:
        self.deadlines = deadlines or Deadlines(inquiry, Protection(inquiry))
        self._context = inquiry
        self._counterparts = counterparts
        self._tables = self._context.scratch.table(_TableState)
        self._dealt: dict[str, Entry] = {}
        # The player and the reason of each bet that this command has cleared.
        self.cleared: set[tuple[str, str]] = set()

    def follow(self, entry: Entry) -> None:
        state = self._tables.get(entry.stream)
        if state is None:
            if isinstance(entry.event, tables.TableOpened):
                self._tables.put(entry.stream, _TableState(tables.evolve(None, entry.recorded())))
            else:
                self._context.fail_once(entry, f"table {entry.stream} was never opened")
            return
        if state.table.status == "closed":
            self._context.fail_once(entry, f"table {entry.stream} goes on after it closed")
        event = entry.event
        if isinstance(event, BetOffered | BetCleared | DealPressed | SeatLeft):
            if event.seat not in state.table.seats:
                self._context.fail_once(
                    entry, f"nobody sits in seat {event.seat} of table {entry.stream}"
                )
                return
            self._check_move(entry, state, state.table.seats[event.seat].player)
        else:
            self._check_running(entry, state)
        self.deadlines.check_table(entry, state.table)
        state.table = tables.evolve(state.table, entry.recorded())

    def check_deal(
        self, entry: Entry, opening: RoundOpened, seats: list[SeatTaken], bets: list[Bet]
    ) -> None:
        fail, state = self._context.fail, self._tables.get(opening.table or "")
        dealt = self._dealt.pop(entry.stream, None)
        if state is None or dealt is None or dealt.stream != opening.table:
            return fail(entry, "the table that the round names did not deal it")
        state.round_is_open = True
        table, offers = state.table, state.table.bets()
        due = replace(
            opening,
            game=table.opening.game,
            currency=table.opening.currency,
            seed=table.seed,
            client_seed=",".join(offer.client_seed for offer in offers),
        )
        if wrong := differences(opening, due):
            fail(entry, f"the round is not the one that its table offered: {wrong}")
        elif seats != [SeatTaken(o.seat, table.seats[o.seat].player, o.echoed) for o in offers]:
            fail(entry, "the round's seats are not those that offered bets at its table")
        elif bets != [Bet(str(offer.seat), offer.amount, offer.seat) for offer in offers]:
            fail(entry, "the round's stakes are not those that were offered at its table")
        elif any(offer.rules != opening.rules for offer in offers):
            fail(entry, "the round's rules are not those under which its bets were offered")
        return None

    def may_choose_for(self, table_id: str, player: str, at_ms: int) -> bool:
        """The house plays only for someone who has left, or whose time has run out."""
        state = self._tables.get(table_id)
        if state is None or state.table.seat_of(player) is None:
            return True
        if state.table.deadline_ms is None:
            return state.table.opening.clocks is None and self._context.is_by_house()
        return at_ms >= state.table.deadline_ms

    def has_no_clock_on(self, table_id: str, player: str) -> bool:
        """Whether the player sits at a private table, where only a round's time-out runs."""
        state = self._tables.get(table_id)
        return bool(state and not state.table.opening.clocks and state.table.seat_of(player))

    def end_round(self, table_id: str) -> None:
        if state := self._tables.get(table_id):
            state.round_is_open = False

    def end_command(self) -> None:
        self.cleared.clear()
        unopened, self._dealt = self._dealt, {}
        for entry in unopened.values():
            self._context.fail(entry, "the table deals a round that this command does not open")

    def _check_move(self, entry: Entry, state: _TableState, player: str) -> None:
        context, event = self._context, entry.event
        by_the_house = (isinstance(event, SeatLeft) and event.reason == "idle") or (
            isinstance(event, BetCleared) and event.reason != "cleared"
        )
        if not by_the_house and not context.is_by_player(player):
            context.fail(entry, "this did not come in a command of the seat's player")
        if isinstance(event, BetCleared):
            self.cleared.add((player, event.reason))
        if isinstance(event, SeatLeft):
            self._counterparts.expect(entry, player, Unseated(entry.stream))
            if by_the_house and state.table.seats[event.seat].bet:
                context.fail(entry, "a seat with a bet is given up as idle")
        elif state.table.status == "playing":
            context.fail(entry, "betting is not open")
        elif isinstance(event, BetOffered) and not 0 < state.seed_index < context.command_index:
            context.fail(entry, "the table's commitment was not issued before this bet")
        elif (
            isinstance(event, BetCleared)
            and event.reason == BET_EXPIRED
            and not state.table.bets_have_expired(entry.at_ms)
        ):
            context.fail(entry, "a bet is cleared as expired before its time")

    def _check_running(self, entry: Entry, state: _TableState) -> None:
        context, event, table = self._context, entry.event, state.table
        if isinstance(event, BettingOpened | TableClosed | RoundDealt) and state.round_is_open:
            context.fail(entry, "the table's round has not ended", table.round)
            state.round_is_open = False
        elif isinstance(event, RoundDealt) and table.status == "playing":
            context.fail(entry, "the table's commitment was used by an earlier round")
        match event:
            case BettingOpened(seed):
                is_unused = table.status == "betting" and state.seed_index
                context.check_commitment(entry, seed, unused=table.seed if is_unused else None)
                state.seed_index = entry.index
            case RoundDealt(round_id):
                self._dealt[round_id] = entry
            case PlayerSeated(seat, player):
                if seat in table.seats or not 1 <= seat <= table.opening.seats:
                    context.fail(entry, f"seat {seat} is not free")
                elif not context.is_by_player(player):
                    context.fail(entry, "this did not come in a command of the seat's player")
                self._counterparts.expect(entry, player, Seated(entry.stream))
            case TurnTimed(_, ends_at_ms):
                clocks = table.opening.clocks
                if ends_at_ms != (entry.at_ms + clocks.turn_ms if clocks else None):
                    reason = f"table {entry.stream} does not give a turn the time on its clock"
                    context.fail_once(entry, reason)
            case TableClosed() if table.seats:
                context.fail(entry, "the table closes while players sit at it")
