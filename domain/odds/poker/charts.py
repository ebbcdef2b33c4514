"""The tables printed with a poker sheet."""

from collections import Counter, defaultdict

from domain.games.cards import Card
from domain.games.poker import Poker
from domain.games.poker_hands import RANKS_RISING, Combination, combination_of
from domain.odds.par_sheet import Chart
from domain.strategies.poker.advisor import SIXTH_CARD, STAND_PAT, advisor_for
from domain.strategies.poker.hand_classes import hand_classes

_EXAMPLES = {
    "nothing": "2c 5d 8h Js Kc",
    "Ace-King, low": "2c 4d 7h Ks Ac",
    "Ace-King-Queen-Jack": "4c Jd Qh Ks Ac",
    "inside straight draw": "2c 7d 8h Ts Jc",
    "open straight draw": "2c 7d 8h 9s Tc",
    "four to a flush": "2h 5h 8h Js Kh",
    "three to a royal flush": "2c 5d Th Jh Qh",
    "low pair": "3c 3d 7h 9s Qc",
    "low pair, four to a flush": "3c 3h 7h 9h Qh",
    "high pair": "3c 7d 9h Qs Qc",
    "two pair": "4c 4d 9h 9s Qc",
    "three of a kind": "4c 9d 9h 9s Qc",
    "straight": "5c 6d 7h 8s 9c",
    "flush": "2h 5h 8h Jh Kh",
}


def hand_counts(rules: Poker) -> Chart:
    classes = hand_classes()
    hands, strengths = Counter[Combination](), Counter[Combination]()
    for each, ways in zip(classes.strengths.tolist(), classes.ways.tolist(), strict=True):
        hands[combination_of(each)] += ways
        strengths[combination_of(each)] += 1
    return Chart(
        "Five-card hands",
        ["hand", "count", "distinct strengths", "raise pays"],
        [
            [kind.words, hands[kind], strengths[kind], rules.pays.odds_for(kind)]
            for kind in reversed(Combination)
        ],
        f"{hands.total():,} hands of {strengths.total():,} distinct strengths.",
    )


def first_moves(rules: Poker) -> Chart:
    return Chart(
        "Strategy: the first move",
        ["hand", "example", "move, by the dealer's up card"],
        [[name, cards, _advice(rules, cards.split())] for name, cards in _EXAMPLES.items()],
        "Examples only: each hand is weighed by its own cards.",
    )


def _advice(rules: Poker, cards: list[Card]) -> str:
    """Words the advisor's first move. `cards` must be in the order that a plan numbers them."""
    advisor, up_cards = advisor_for(rules), defaultdict(list)
    actions = advisor.prospect(cards).actions
    for rank, move, action in zip(RANKS_RISING, advisor.plan(cards), actions, strict=True):
        if move == SIXTH_CARD:
            action = "buy a sixth card"
        elif move != STAND_PAT:
            action = "exchange " + " ".join(c for at, c in enumerate(cards) if move >> at & 1)
        up_cards[action].append(rank)
    *rarer, usual = sorted(up_cards, key=lambda action: len(up_cards[action]))
    exceptions = [f"{action} against {' '.join(up_cards[action])}" for action in rarer]
    return "; ".join([*exceptions, f"otherwise {usual}" if rarer else usual])
