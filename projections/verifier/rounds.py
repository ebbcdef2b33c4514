"""Follows each round through the log: its commitment, who chose, and what each seat is due.

Whether its cards and payouts are right is left to `redealing`.
"""

from msgspec import Struct

from domain.accounts.account import Paid, RoundTotals, RoundUndone, Staked
from domain.games.engine import OPENING_BET, Bet, Choice
from domain.games.events import BetPlaced, CardDrawn, ChoiceMade, TurnOpened, WagerSettled
from domain.games.shuffle import check_client_seed
from domain.protection.events import RoundUncounted
from domain.refusals import BadInput
from domain.rounds.play import SOLO_SEAT
from domain.rounds.round import (
    RoundEnded,
    RoundOpened,
    RoundReversed,
    RoundVoided,
    SeatTaken,
    VoidExplained,
)
from domain.text import Grounds
from projections.verifier.accounts import Accounts, AccountState
from projections.verifier.context import CheckContext
from projections.verifier.counterparts import Counterparts
from projections.verifier.entries import Entry
from projections.verifier.house_rules import HouseRules
from projections.verifier.redeal_pool import RedealPool
from projections.verifier.redealing import RoundRecord
from projections.verifier.shared_tables import SharedTables
from projections.verifier.voids import Deal, VoidedRound, describe_void

MOST_VOIDS_LISTED = 10_000
# Several times the events of the longest round: five boxes, each split into four hands.
_MOST_EVENTS = 5000
_MOST_SEATS = 16


class _Seat(Struct, array_like=True):
    player: str
    staked: int = 0
    paid: int = 0


class _Round(Struct, array_like=True):
    """What is remembered of a round, so that a void can be checked however late it comes."""

    deal: Deal
    table: str | None
    seats: dict[int, _Seat]
    opened_at_ms: int
    played_at_ms: int
    ended_at_ms: int = 0
    is_void: bool = False


class Rounds:
    def __init__(
        self,
        inquiry: CheckContext,
        rules: HouseRules,
        accounts: Accounts,
        tables: SharedTables,
        counterparts: Counterparts,
        redealers: RedealPool,
    ) -> None:
        self.count = 0
        self.voided: list[VoidedRound] = []
        self.voided_count = 0
        self._context = inquiry
        self._rules = rules
        self._states = accounts.states
        self._tables = tables
        self._counterparts = counterparts
        self._redeal_pool = redealers
        self._deadlines = tables.deadlines
        self._open: dict[str, tuple[_Round, RoundRecord]] = {}
        self._ended = self._context.scratch.table(_Round)
        self._awaiting_commitment: list[tuple[Entry, AccountState]] = []

    def follow(self, move: list[Entry]) -> None:
        """Checks a move: a round's consecutive events. The accounts' events come after it."""
        first = move[0]
        if first.stream in self._open:
            self._play(move)
        elif ended := self._ended.get(first.stream):
            self._reverse(move, ended)
        elif isinstance(first.event, RoundOpened):
            self._begin(move, first.event)
            self._play(move)
        else:
            self._context.fail_once(first, f"round {first.stream} was never opened")

    def summary_of(self, round_id: str) -> tuple[str, int, dict[str, int]] | None:
        """An ended round's game, when it opened, and by player what each winner gained."""
        if (round_ := self._ended.get(round_id)) is None:
            return None
        gains = {s.player: s.paid - s.staked for s in round_.seats.values() if s.paid > s.staked}
        return round_.deal.game, round_.opened_at_ms, gains

    def abandon(self, round_id: str) -> None:
        """Stops following an open round, because this release cannot read one of its events."""
        self._open.pop(round_id, None)

    def end_command(self) -> None:
        for entry, state in self._awaiting_commitment:
            if state.seed is None:
                self._context.fail(entry, "the bet is taken without issuing the next commitment")
        self._awaiting_commitment.clear()

    def finish(self) -> int:
        """Submits the rounds that are still open for checking, and returns their count."""
        for _, record in self._open.values():
            self._redeal_pool.submit(record)
        return len(self._open)

    def _begin(self, move: list[Entry], opening: RoundOpened) -> None:
        entry, events = move[0], [entry.event for entry in move]
        seats = [event for event in events if isinstance(event, SeatTaken)][:_MOST_SEATS]
        bets = [
            Bet(event.wager, event.amount, event.seat)
            for event in events
            if isinstance(event, BetPlaced) and event.kind == OPENING_BET
        ]
        published = self._rules.rules_for(entry, opening)
        digest = published.digest if published else None
        deal = Deal(opening.game, digest, opening.currency, opening.client_seed, bets)
        by_number = {each.seat: _Seat(each.player) for each in seats}
        round_ = _Round(deal, opening.table, by_number, entry.at_ms, entry.at_ms)
        self._open[entry.stream] = round_, RoundRecord(published.text if published else None)
        self.count += 1
        if opening.table is not None:
            self._tables.check_deal(entry, opening, seats, bets)
        elif [taken.seat for taken in seats] != [SOLO_SEAT]:
            self._context.fail(entry, "a round away from a table has seat 1 and no other")
        else:
            self._check_bet(entry, opening, seats[0].player)
        for taken in seats:
            self._check_account(entry, opening, taken.player)

    def _check_bet(self, entry: Entry, opening: RoundOpened, player: str) -> None:
        context, state = self._context, self._states.get(player)
        if not context.is_by_player(player):
            context.fail(entry, "the bet did not come in a command of its player")
        try:
            check_client_seed(opening.client_seed)
        except BadInput as error:
            context.fail(entry, f"the client seed {error.cause}")
        if state is None:
            return
        if opening.seed != state.seed:
            context.fail(entry, "the round's commitment is not the one pending on the account")
        elif state.seed_index > context.command_index:
            context.fail(entry, "the commitment was issued with the bet, not before it")
        state.seed = None
        self._awaiting_commitment.append((entry, state))

    def _check_account(self, entry: Entry, opening: RoundOpened, player: str) -> None:
        fail, state = self._context.fail, self._states.get(player)
        if state is None:
            self._context.fail_once(entry, f"account {player} was never opened")
            return
        if state.currency != opening.currency:
            reason = f"account {player} is in {state.currency}, but plays in {opening.currency}"
            self._context.fail_once(entry, reason)
        if state.open_round in self._open:
            fail(entry, f"the player's round {state.open_round} is still open")
        state.open_round = entry.stream

    def _play(self, move: list[Entry]) -> None:
        round_id = move[0].stream
        round_, record = self._open[round_id]
        if len(record.leaves) + len(move) > _MOST_EVENTS:
            self._context.fail_once(move[0], f"round {round_id} is longer than any can be")
            return
        # The house plays all of a timed-out round's turns in one move, so only the first is timed.
        idle_since_ms: int | None = round_.played_at_ms
        round_.played_at_ms = move[0].at_ms
        # By seat: what this move staked, settled and paid.
        money = {number: [0, 0, 0] for number in round_.seats}
        for length, entry in enumerate(move, start=1):
            record.indexes.append(entry.index)
            record.leaves.append(entry.leaf)
            event = entry.event
            if isinstance(event, CardDrawn):
                continue
            if isinstance(event, BetPlaced) and event.seat in money:
                money[event.seat][0] += event.amount
            elif isinstance(event, WagerSettled) and event.seat in money:
                money[event.seat][1] += event.staked
                money[event.seat][2] += event.paid
            elif isinstance(event, ChoiceMade):
                self._check_chooser(entry, event, round_, idle_since_ms)
                idle_since_ms = None if event.by == "house" else entry.at_ms
            elif isinstance(event, RoundEnded | RoundVoided):
                self._expect_money(entry, round_, money)
                self._end(move[:length], round_, event)
                if move[length:]:
                    self._reverse(move[length:], round_)
                return
        self._expect_money(move[-1], round_, money)

    def _check_chooser(
        self, entry: Entry, made: ChoiceMade, round_: _Round, idle_since_ms: int | None
    ) -> None:
        context, seat = self._context, round_.seats.get(made.seat)
        round_.deal.choices.append(Choice(made.action, made.cards, made.amount, made.by))
        if seat is None:
            return
        if made.by == "player":
            if not context.is_by_player(seat.player):
                context.fail(
                    entry, "the choice is marked as the player's, but not in their command"
                )
        elif not (
            self._tables.may_choose_for(round_.table, seat.player, entry.at_ms)
            if round_.table
            else context.is_by_house()
        ):
            context.fail(entry, "the house chose for a player who had neither left nor timed out")
        elif idle_since_ms is not None and (
            not round_.table or self._tables.has_no_clock_on(round_.table, seat.player)
        ):
            self._deadlines.check_time_out(entry, idle_since_ms)

    def _expect_money(self, last: Entry, round_: _Round, money: dict[int, list[int]]) -> None:
        event, expect = last.event, self._counterparts.expect
        has_ended = isinstance(event, RoundEnded)
        for number, (staked, settled, paid) in money.items():
            seat = round_.seats[number]
            seat.staked += staked
            seat.paid += paid
            if staked:
                held = (
                    event.reserved if isinstance(event, TurnOpened) and event.seat == number else 0
                )
                expect(last, seat.player, Staked(last.stream, staked, held, 0))
            if settled or has_ended:
                totals = (
                    RoundTotals(round_.deal.game, seat.staked, seat.paid) if has_ended else None
                )
                expect(last, seat.player, Paid(last.stream, settled, paid, totals, 0))

    def _end(self, move: list[Entry], round_: _Round, ending: RoundEnded | RoundVoided) -> None:
        last = move[-1]
        round_.deal.server_seed, round_.ended_at_ms = ending.server_seed, last.at_ms
        self._ended.put(last.stream, round_)
        self._redeal_pool.submit(self._open.pop(last.stream)[1])
        if round_.table:
            self._tables.end_round(round_.table)
        if isinstance(ending, RoundVoided):
            self._void(move, round_, was_open=True)

    def _reverse(self, move: list[Entry], round_: _Round) -> None:
        kinds = [type(entry.event) for entry in move]
        if round_.is_void:
            self._context.fail(move[0], "the round goes on after it was voided")
        elif kinds[0] is RoundOpened:
            self._context.fail(move[0], "this round's id was used before")
        elif kinds != [VoidExplained, RoundReversed]:
            self._context.fail(move[0], "only a void with its reason can follow a round's end")
        if kinds[-1] is RoundReversed:
            self._void(move, round_, was_open=False)

    def _void(self, move: list[Entry], round_: _Round, *, was_open: bool) -> None:
        context, last, seats = self._context, move[-1], round_.seats.values()
        context.require_corrector(last)
        round_.is_void = True
        for seat in seats:
            money = (seat.staked, seat.paid)
            undone = RoundUndone(last.stream, round_.deal.game, was_open, *money, 0, 0)
            self._counterparts.expect(last, seat.player, undone)
            if not was_open:
                uncounted = RoundUncounted(last.stream, round_.ended_at_ms, *money)
                self._counterparts.expect(last, seat.player, uncounted)
        self.voided_count += 1
        if len(self.voided) < MOST_VOIDS_LISTED:
            given = (each.event.grounds for each in move if isinstance(each.event, VoidExplained))
            voided = describe_void(
                last,
                round_.deal,
                next(given, Grounds("")),
                context.command,
                context.house,
                was_open=was_open,
                staked=sum(seat.staked for seat in seats),
                paid=sum(seat.paid for seat in seats),
            )
            self.voided.append(voided)
