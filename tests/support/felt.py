"""Rounds on a stacked shoe, written the way a dealer would call them."""

import json
from collections import Counter
from pathlib import Path

from api.views.felt import felt_view
from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet
from domain.games.stacked import deal_stacked, read_choice
from domain.rounds.layout import Layout

CASES = Path(__file__).parent.parent / "cases"


def cases(name):
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


def play(game, cards, actions="", bets=None):
    """A bare rank in `cards` takes the next unused suit."""
    rule_set = CATALOGUE[game] if isinstance(game, str) else game
    seen, shoe = Counter(), []
    for card in cards.split():
        shoe.append(card if len(card) == 2 else card + "cdhs"[seen[card] % 4])
        seen[card] += 1
    bets = [Bet(*bet) for bet in (bets or {rule_set.rules.spots()[0]: 1000}).items()]
    played = deal_stacked(rule_set, bets, shoe, [read_choice(each) for each in actions.split()])
    return Seen(played)


class Seen:
    def __init__(self, game):
        view = felt_view(Layout(game.events), game.rules.family)
        self.events = game.events
        self.over = game.turn is None
        self.turn = view["turn"] and view["turn"]["hand"]
        self.actions = set(view["actions"])
        self.cards, self.staked, self.paid = view["cards"], view["staked"], view["paid"]
        self.results = {wager["name"]: wager["result"] for wager in view["wagers"]}
        self.reads = {hand["name"]: hand["reads"] for hand in view["hands"]}
        self.ranks = {
            hand["name"]: "".join((card or "?")[0] for card in hand["cards"])
            for hand in view["hands"]
        }
