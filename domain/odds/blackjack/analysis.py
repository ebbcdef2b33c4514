"""The par sheet: best play against each face-up hand of the dealer's, weighted by its chance."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from domain.games.blackjack import Blackjack
from domain.odds.blackjack.best_play import BestPlay
from domain.odds.blackjack.charts import strategy_charts
from domain.odds.blackjack.draws import Draws, copies
from domain.odds.blackjack.hands import dealer_openings, full_shoe, hand_of
from domain.odds.blackjack.playbook import page_for
from domain.odds.par_sheet import ParSheet

_METHOD = (
    "Every deal and draw counted, for one box, a fresh shoe and no insurance. Each hand takes the "
    "best action for its own cards and the dealer's face-up cards."
)
_METHOD_FOR_SPLITS = (
    " A split hand is played as the same cards would be unsplit, within the actions left to it, "
    "and is split again whenever allowed. Heeding the box's other hands would gain slightly more."
)


def analyse(rules: Blackjack) -> ParSheet:
    return analyse_shoe(rules, full_shoe(rules))


def analyse_shoe(rules: Blackjack, cards_by_value: Sequence[int]) -> ParSheet:
    """Analyses a shoe given as counts of Aces, twos, … ten-values. It must outlast a round."""
    shoe = np.array(cards_by_value)
    openings = dealer_openings(rules)
    orders = Counter(map(hand_of, openings))
    chances = dict(zip(orders, Draws("", orders).chances(shoe).tolist(), strict=True))
    plays = {
        shown: BestPlay(rules, shown, shoe - copies([shown])[0])
        for shown, chance in chances.items()
        if chance
    }
    returned = sum(
        chances[shown] / orders[shown] * plays[shown].round_worth(up=opening[0])
        for opening in openings
        if (shown := hand_of(opening)) in plays
    )
    return ParSheet(
        edge_percent={"1": 100 * (1 - returned)},
        basis="exact",
        method=_METHOD + (_METHOD_FOR_SPLITS if rules.hands_per_box > 1 else ""),
        charts=strategy_charts(plays, chances),
        playbook={shown: page_for(play.worths) for shown, play in plays.items()},
    )
