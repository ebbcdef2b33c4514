"""A shared table's events and state: seats, bets and deadlines. `seats` and `dealing` decide.

A bet is staked only when the cards are dealt.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.games.shuffle import SealedSeed

TableKind = Literal["public", "group", "private"]
TableStatus = Literal["betting", "playing", "closed"]

# Bets still undealt this long after betting closed are dropped: no server ran, and players left.
BET_EXPIRY_MS = 15 * 60_000
BET_EXPIRED = "bet-expired"
BET_ABANDONED = "bet-abandoned"
TIME_TO_CLEAR_MS = 10_000


class Clocks(Struct, frozen=True, array_like=True):
    betting_ms: int
    deal_ms: int
    turn_ms: int
    idle_seat_ms: int

    @property
    def clearing_ms(self) -> int:
        """The least time that a player has to take a bet back before the clock deals it."""
        return min(TIME_TO_CLEAR_MS, self.betting_ms, self.deal_ms)


class TableOpened(Event, frozen=True):
    """A private table has no clocks."""

    topic = "table.opened"
    game: str
    kind: TableKind
    currency: str
    seats: int
    clocks: Clocks | None


class PlayerSeated(Event, frozen=True):
    topic = "table.player_seated"
    seat: int
    player: str


class SeatLeft(Event, frozen=True):
    topic = "table.seat_left"
    seat: int
    reason: Literal["left", "idle"]


class BettingOpened(Event, frozen=True):
    topic = "table.betting_opened"
    seed: SealedSeed
    closes_at_ms: int | None


class BettingTimed(Event, frozen=True):
    topic = "table.betting_timed"
    closes_at_ms: int


class BetOffered(Event, frozen=True):
    """Replaces the seat's bet and cancels its press of Deal. `rules` is the digest in force."""

    topic = "table.bet_offered"
    seat: int
    amount: int
    client_seed: str
    echoed: bool
    rules: str


class BetCleared(Event, frozen=True):
    """`reason` is `cleared` by the player, `bet-expired`, or the code of a refusal at the deal."""

    topic = "table.bet_cleared"
    seat: int
    reason: str


class DealPressed(Event, frozen=True):
    topic = "table.deal_pressed"
    seat: int


class RoundDealt(Event, frozen=True):
    topic = "table.round_dealt"
    round: str


class TurnTimed(Event, frozen=True):
    """Starts the timer for the turn that the round is waiting on at `step`."""

    topic = "table.turn_timed"
    step: int
    ends_at_ms: int | None


class TableClosed(Event, frozen=True):
    topic = "table.closed"


class Seat(Struct, frozen=True):
    player: str
    active_at_ms: int
    bet: BetOffered | None = None
    ready: bool = False
    last_amount: int | None = None
    sat_out: str | None = None
    bet_at_ms: int = 0


class Table(Struct, frozen=True):
    """`round` is the one being played, or else the last. `changes` counts the table's events."""

    id: str
    opening: TableOpened
    changes: int = 1
    status: TableStatus = "betting"
    seats: dict[int, Seat] = {}
    seed: SealedSeed = SealedSeed("", "", "")
    deadline_ms: int | None = None
    round: str | None = None
    dealt_at_ms: int = 0
    timed_step: int = 0

    def seat_of(self, player: str | None) -> int | None:
        return next((number for number, seat in self.seats.items() if seat.player == player), None)

    def bets(self) -> list[BetOffered]:
        return [seat.bet for _, seat in sorted(self.seats.items()) if seat.bet]

    def on_offer(self, player: str) -> int:
        """The player's bet, while it waits for the deal."""
        seat = self.seats.get(self.seat_of(player) or 0)
        return seat.bet.amount if seat and seat.bet and self.status == "betting" else 0

    def idle_deadlines(self) -> dict[int, int]:
        """When each seat without a bet is given up."""
        if (clocks := self.opening.clocks) is None or self.status != "betting":
            return {}
        return {
            number: seat.active_at_ms + clocks.idle_seat_ms
            for number, seat in self.seats.items()
            if not seat.bet
        }

    def deals_at_ms(self) -> int | None:
        """When the clock deals: as betting closes, or once a late bet's player could clear it.

        No bet is taken after the close, so nobody can put the deal off again.
        """
        clocks, closes_at_ms = self.opening.clocks, self.deadline_ms
        if self.status != "betting" or not clocks or closes_at_ms is None or not self.bets():
            return None
        clearing_ends = (
            seat.bet_at_ms + clocks.clearing_ms
            for seat in self.seats.values()
            # Only a clock that ran ahead dates a bet after the close.
            if seat.bet and not seat.ready and seat.bet_at_ms < closes_at_ms
        )
        return max([closes_at_ms, *clearing_ends])

    def running_deadline_ms(self) -> int | None:
        """When the turn ends, or the cards are dealt. With no bet, nothing is dealt."""
        return self.deadline_ms if self.status == "playing" else self.deals_at_ms()

    def bets_have_expired(self, now_ms: int) -> bool:
        return self.deadline_ms is not None and now_ms >= self.deadline_ms + BET_EXPIRY_MS

    def due_at_ms(self) -> int | None:
        """When the house next has something to do here, unless a player acts first."""
        deadlines = [self.running_deadline_ms(), *self.idle_deadlines().values()]
        return min((deadline for deadline in deadlines if deadline is not None), default=None)


def evolve(table: Table | None, recorded: Recorded) -> Table:
    event, at_ms = recorded.event, recorded.at_ms
    if table is None:
        if not isinstance(event, TableOpened):
            raise BrokenStream(f"table {recorded.stream} begins with {event.topic}")
        return Table(recorded.stream, event)
    table, seats = replace(table, changes=table.changes + 1), dict(table.seats)
    match event:
        case PlayerSeated(number, player):
            seats[number] = Seat(player, at_ms)
        case SeatLeft(number):
            del seats[number]
        case BetOffered(number):
            was = seats[number]
            seats[number] = replace(was, bet=event, bet_at_ms=at_ms, ready=False, sat_out=None)
        case BetCleared(number, reason):
            was = seats[number]
            sat_out = None if reason == "cleared" else reason
            seats[number] = Seat(was.player, at_ms, last_amount=was.last_amount, sat_out=sat_out)
        case DealPressed(number):
            seats[number] = replace(seats[number], ready=True)
        case BettingOpened(seed, closes_at_ms):
            for number, seat in seats.items():
                if seat.bet:
                    seats[number] = Seat(seat.player, at_ms, last_amount=seat.bet.amount)
                else:
                    # Nobody can bet while a round is played, so that time is not idle.
                    played_ms = at_ms - max(table.dealt_at_ms, seat.active_at_ms)
                    seats[number] = replace(seat, active_at_ms=seat.active_at_ms + played_ms)
            table = replace(table, status="betting", seed=seed, deadline_ms=closes_at_ms)
        case BettingTimed(closes_at_ms):
            table = replace(table, deadline_ms=closes_at_ms)
        case RoundDealt(round_id):
            table = replace(table, status="playing", round=round_id, dealt_at_ms=at_ms)
            table = replace(table, deadline_ms=None, timed_step=0)
        case TurnTimed(step, ends_at_ms):
            table = replace(table, timed_step=step, deadline_ms=ends_at_ms)
        case TableClosed():
            table = replace(table, status="closed", deadline_ms=None)
        case _:
            raise BrokenStream(f"table {table.id} cannot have {event.topic}")
    return replace(table, seats=seats)
