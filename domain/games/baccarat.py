"""Baccarat. Nobody chooses anything: the tableau decides every card."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from domain.games.cards import DECK, RANKS, Card
from domain.games.dealer import Dealer
from domain.games.engine import Bet, Hands, Odds, Reading, Rules, Script, step_for
from domain.games.events import WagerSettled
from domain.games.wording import Ending, Explanation, Reason, odds_paid, rank_name, title_of
from domain.money import share

PLAYER, BANKER = "player", "banker"
POINTS = {card: min(RANKS.index(card[0]) + 1, 10) % 10 for card in DECK}

# Banker's total, and the values of Player's third card against which Banker draws.
_BANKER_DRAWS_AGAINST = {
    0: range(10),
    1: range(10),
    2: range(10),
    3: (0, 1, 2, 3, 4, 5, 6, 7, 9),
    4: range(2, 8),
    5: range(4, 8),
    6: (6, 7),
    7: (),
}


def total(cards: Sequence[Card]) -> int:
    return sum(map(POINTS.__getitem__, cards)) % 10


def is_natural(two_card_total: int) -> bool:
    return two_card_total >= 8


def player_draws(player_total: int) -> bool:
    return player_total <= 5


def banker_draws(banker_total: int, players_third: int | None) -> bool:
    if players_third is None:
        return banker_total <= 5
    return players_third in _BANKER_DRAWS_AGAINST[banker_total]


class BaccaratPays(Struct, frozen=True, forbid_unknown_fields=True):
    player: Odds = (1, 1)
    banker: Odds = (19, 20)
    tie: Odds = (8, 1)
    pair: Odds = (11, 1)


class Baccarat(Rules, frozen=True, tag="baccarat"):
    family = "baccarat"
    actions = ()

    decks: Annotated[int, Meta(ge=1, le=8)]
    pays: BaccaratPays = BaccaratPays()

    def spots(self) -> tuple[str, ...]:
        return (PLAYER, BANKER, "tie", "player-pair", "banker-pair")

    def odds_on(self, spot: str) -> Odds:
        odds: Odds = getattr(self.pays, spot.rpartition("-")[2])
        return odds

    def smallest_step(self) -> int:
        return step_for(*map(self.odds_on, self.spots()))

    @staticmethod
    def read(cards: Sequence[Card]) -> Reading:
        return Reading(total(cards), str(total(cards)))

    @staticmethod
    def explain(ending: Ending) -> Explanation:
        hands = ending.hands
        reasons = [
            Reason(title_of(each.wager) + " bet", _why(each, hands)) for each in ending.wagers
        ]
        player, banker = total(hands[PLAYER]), total(hands[BANKER])
        if player == banker:
            return Explanation(reasons, f"Player and Banker tie at {player}")
        if player > banker:
            return Explanation(reasons, f"Player {player} beats Banker {banker}", [PLAYER])
        return Explanation(reasons, f"Banker {banker} beats Player {player}", [BANKER])

    def script(self, dealer: Dealer, bets: Sequence[Bet]) -> Script:
        yield from ()
        for side in (PLAYER, BANKER, PLAYER, BANKER):
            dealer.deal(side)
        player, banker = dealer.hands[PLAYER], dealer.hands[BANKER]
        if not is_natural(total(player)) and not is_natural(total(banker)):
            third = POINTS[dealer.deal(PLAYER)] if player_draws(total(player)) else None
            if banker_draws(total(banker), third):
                dealer.deal(BANKER)

        lead = total(player) - total(banker)
        wins = {
            PLAYER: lead > 0,
            BANKER: lead < 0,
            "tie": lead == 0,
            "player-pair": player[0][0] == player[1][0],
            "banker-pair": banker[0][0] == banker[1][0],
        }
        for bet in bets:
            if wins[bet.spot]:
                winnings = share(bet.amount, *self.odds_on(bet.spot))
                dealer.settle(bet.spot, "win", bet.amount + winnings)
            elif lead == 0 and bet.spot in (PLAYER, BANKER):
                dealer.settle(bet.spot, "push", bet.amount)
            else:
                dealer.settle(bet.spot, "lose", 0)


def _why(wager: WagerSettled, hands: Hands) -> str:
    side, _, pair = wager.wager.partition("-")
    if wager.result != "win":
        return "no pair" if pair else ""
    if pair:
        return f"pair of {rank_name(hands[side][0], plural=True)}, {odds_paid(wager)}"
    if side == BANKER and (commission := 2 * wager.staked - wager.paid) > 0:
        return f"1:1 less {100 * commission / wager.staked:.3g}% commission"
    return odds_paid(wager)
