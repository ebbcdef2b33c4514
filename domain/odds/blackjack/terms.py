"""What the rules offer and pay, put as the odds need it.

A play's *worth* is all that it pays back less any further stake, in opening bets. The opening bet
itself is spent whatever happens, so a bust is worth 0, a push 1 and a win 2.
"""

from domain.games.blackjack import Blackjack
from domain.odds.blackjack.hands import Hand, is_pair, points_of, reading

Worths = dict[str, float]


def dealer_draws(rules: Blackjack, total: int, soft: bool) -> bool:
    return total < 17 or (total == 17 and soft and rules.dealer_hits_soft_17)


def dealer_checks(rules: Blackjack, shown: Hand) -> bool:
    return rules.checks_under(points_of(shown[0]))


def paid_at_showdown(rules: Blackjack, total: int, dealer_total: int) -> int:
    """What a stake brings back against a dealer who has no blackjack."""
    if total > 21:
        return 0
    if total == dealer_total:
        return _paid_for_tie(rules)
    return 2 if dealer_total > 21 or total > dealer_total else 0


def blackjack_worth(rules: Blackjack, chance_of_dealer_blackjack: float) -> float:
    wins, per = rules.blackjack_pays
    alone = 1 + wins / per
    matched = alone if rules.blackjack_always_wins else _paid_for_tie(rules)
    return alone + (matched - alone) * chance_of_dealer_blackjack


def may_double(rules: Blackjack, hand: Hand) -> bool:
    total, soft = reading(hand)
    return len(hand) == 2 and total < 21 and rules.may_double(total, soft)


def may_split(rules: Blackjack, hand: Hand) -> bool:
    return is_pair(hand) and rules.hands_per_box > 1


def may_surrender(rules: Blackjack, hand: Hand, shown: Hand) -> bool:
    """Only an Ace as up card bars it, and either of two exposed cards may be the up card."""
    return rules.surrender and len(hand) == 2 and set(shown) != {"A"}


def _paid_for_tie(rules: Blackjack) -> int:
    return 0 if rules.dealer_wins_ties else 1
