"""How far honest results on a spot can stray. A new family of games is registered here."""

from typing import NamedTuple

from domain.games.baccarat import Baccarat
from domain.games.blackjack import Blackjack
from domain.games.engine import Rules
from domain.games.poker import ANTES_IN_A_RAISE, Poker
from domain.games.poker_hands import Combination

_CHANCE_OF_BLACKJACK = 0.048
_BLACKJACK_VARIANCE_OTHERWISE = 1.35

_POKER_HANDS = 2_598_960
_HANDS_DEALT = {
    Combination.ROYAL_FLUSH: 4,
    Combination.STRAIGHT_FLUSH: 36,
    Combination.FOUR_OF_A_KIND: 624,
    Combination.FULL_HOUSE: 3744,
    Combination.FLUSH: 5108,
    Combination.STRAIGHT: 10_200,
    Combination.THREE_OF_A_KIND: 54_912,
    Combination.TWO_PAIR: 123_552,
    Combination.PAIR: 1_098_240,
    Combination.ACE_KING: 167_280,
}
# Drawing makes the hands above a pair commoner, and Russian poker may pay two at once.
_WEIGHT_OF_GOOD_HANDS = {"caribbean": 1.0, "oasis": 1.5, "russian": 3.0}


class Volatility(NamedTuple):
    """How far one round can stray, in opening bets. The figures err on the high side.

    `poor_play` and `sharp_play` are how much less and more than theory a player may average.
    """

    variance: float
    top_win: float
    top_loss: float
    poor_play: float = 0.0
    sharp_play: float = 0.0


def volatility_of(rules: Rules, spot: str, edge: float) -> Volatility:
    """`edge` is the spot's house edge as a fraction."""
    match rules:
        case Blackjack():
            return _blackjack(rules)
        case Baccarat():
            return _baccarat(rules, spot, edge)
        case Poker():
            return _poker(rules)
    raise NotImplementedError(f"{rules.family} has no volatility")


def _blackjack(rules: Blackjack) -> Volatility:
    wins, per = rules.blackjack_pays
    every_hand_doubled = 2 * rules.hands_per_box
    return Volatility(
        variance=_BLACKJACK_VARIANCE_OTHERWISE + _CHANCE_OF_BLACKJACK * (wins / per) ** 2,
        top_win=max(every_hand_doubled, wins / per),
        top_loss=every_hand_doubled,
        poor_play=0.5,
    )


def _baccarat(rules: Baccarat, spot: str, edge: float) -> Volatility:
    wins, per = rules.odds_on(spot)
    # Exact for a bet that either wins or loses. Pushes only lessen it.
    return Volatility(variance=(1 - edge) * (wins / per + edge), top_win=wins / per, top_loss=1)


def _poker(rules: Poker) -> Volatility:
    # As if a hand that pays nothing were folded, and every other were raised and won.
    variance = 1 - sum(_HANDS_DEALT.values()) / _POKER_HANDS
    for hand, count in _HANDS_DEALT.items():
        weight = _WEIGHT_OF_GOOD_HANDS[rules.style] if hand > Combination.PAIR else 1
        won = 1 + ANTES_IN_A_RAISE * rules.pays.odds_for(hand)
        variance += weight * count / _POKER_HANDS * won**2

    top_odds = max(map(rules.pays.odds_for, _HANDS_DEALT))
    insurance = top_odds if rules.style == "russian" else 0
    return Volatility(
        variance,
        top_win=1 + ANTES_IN_A_RAISE * top_odds + insurance,
        top_loss=1 + ANTES_IN_A_RAISE + max(rules.exchange_fees, default=0),
        # A player who folds every hand loses the whole ante.
        poor_play=1.0,
        # The drawing games' par sheets assume play that is a little short of the best.
        sharp_play=0.003 if rules.exchange_fees else 0.0,
    )
