"""How a round of poker is put into words."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from domain.games.cards import Card
from domain.games.dealer import DEALER
from domain.games.events import WagerSettled
from domain.games.poker_hands import (
    HEIGHT,
    Combination,
    best_combination,
    double_combination,
    strength,
)
from domain.games.wording import Ending, Explanation, Reason, odds_paid, rank_name, title_of

_TITLES = {"dealers-card": "A new card for the dealer"}
_NAMES = {
    Combination.NOTHING: "{top} high",
    Combination.ACE_KING: "ace-king",
    Combination.PAIR: "pair of {most}",
    Combination.TWO_PAIR: "two pair, {most} and {next}",
    Combination.THREE_OF_A_KIND: "three {most}",
    Combination.STRAIGHT: "{top}-high straight",
    Combination.FLUSH: "{top}-high flush",
    Combination.FULL_HOUSE: "full house, {most} over {next}",
    Combination.FOUR_OF_A_KIND: "four {most}",
    Combination.STRAIGHT_FLUSH: "{top}-high straight flush",
    Combination.ROYAL_FLUSH: "royal flush",
}


def hand_name(cards: Sequence[Card]) -> str:
    five = max(combinations(cards, 5), key=strength)
    combination, copies = best_combination(five), Counter(card[0] for card in five)
    ranks = sorted(copies, key=lambda rank: (copies[rank], HEIGHT[rank + "s"]), reverse=True)
    # In the lowest straight, the ace counts as one.
    top = "5" if ranks == list("A5432") and combination is not Combination.FLUSH else ranks[0]
    most, next_most = (rank_name(rank, plural=True) for rank in ranks[:2])
    return _NAMES[combination].format(top=rank_name(top), most=most, next=next_most)


def explain_poker(ending: Ending, player: str) -> Explanation:
    results = {each.wager: each.result for each in ending.wagers}
    cards, dealers = ending.hands[player], ending.hands[DEALER]
    mine, theirs = hand_name(cards), hand_name(dealers)
    close = " on the other cards" if mine == theirs else ""
    if results["ante"] == "fold":
        summary, winners = f"Folded with {mine}", [DEALER]
    elif best_combination(dealers) is Combination.NOTHING:
        if results["ante"] == "win":
            summary, winners = "Dealer does not qualify: ante wins, raise returned", [player]
        else:
            summary, winners = "Dealer still does not qualify: ante and raise returned", []
    elif results["raise"] == "win":
        summary, winners = f"{mine.capitalize()} beats the dealer's {theirs}{close}", [player]
    elif results["raise"] == "lose":
        summary, winners = f"Dealer's {theirs} beats {mine}{close}", [DEALER]
    else:
        summary, winners = f"{mine.capitalize()} ties with the dealer's {theirs}", []

    # Only Russian poker returns the ante of a winning hand, and only it pays a second combination.
    if (results["ante"], results.get("raise")) == ("push", "win") and (
        second := double_combination(cards)[1]
    ):
        mine += f" + {second.words.lower()}"
    return Explanation([_reason(each, mine) for each in ending.wagers], summary, winners)


def _reason(wager: WagerSettled, paid_for: str) -> Reason:
    title = _TITLES.get(wager.wager) or title_of(wager.wager)
    match wager.wager, wager.result:
        case "raise", "win":
            return Reason(title, f"{paid_for.capitalize()}, {odds_paid(wager)}")
        case "insurance", "win":
            return Reason(title, f"the dealer's first hand did not qualify, {odds_paid(wager)}")
        case "insurance", _:
            return Reason(title, "the dealer qualified")
    return Reason(title)
