"""Near-best play for the three pokers, whatever their pay table and fees."""

from domain.games.dealer import DEALER
from domain.games.engine import Choice, Hands
from domain.games.events import TurnOpened
from domain.games.poker import PLAYER, Poker
from domain.games.poker_hands import HEIGHT, in_order, long_suit
from domain.odds.par_sheet import ParSheet
from domain.strategies.poker.advisor import FLUSH_DRAW, SIXTH_CARD, STAND_PAT, advisor_for
from domain.strategies.poker.showdown import buys_dealers_card
from domain.strategies.strategy import Strategy


def strategy(rules: Poker, sheet: ParSheet | None = None) -> Strategy:
    """Builds the strategy. `sheet` is ignored, and is there to match the other families."""
    advisor = advisor_for(rules)

    def choose(turn: TurnOpened, hands: Hands) -> Choice:
        cards, offers = hands[PLAYER], turn.offers
        if "decline" in offers:
            buys = "buy-dealer-card" in offers and buys_dealers_card(
                cards, hands[DEALER], rules.odds_for(cards)
            )
            return Choice("buy-dealer-card" if buys else "decline")

        up = HEIGHT[hands[DEALER][0]]
        may_draw = "exchange" in offers or "buy-card" in offers
        move = advisor.plan(cards)[up] if may_draw else STAND_PAT
        if move == SIXTH_CARD and "buy-card" in offers:
            return Choice("buy-card")
        if STAND_PAT < move < SIXTH_CARD and "exchange" in offers:
            ordered = enumerate(in_order(cards, long_suit(cards, FLUSH_DRAW)))
            return Choice("exchange", tuple(card for place, card in ordered if move >> place & 1))

        action = advisor.prospect(cards).actions[up]
        if action == "insure" and "insure" in offers:
            return Choice("insure", amount=turn.most_insurance)
        return Choice("fold" if action == "fold" else "raise")

    return choose
