"""Playing the rules on a stacked shoe, to show or test them. No money moves."""

import re
from collections.abc import Sequence

from domain.games.cards import Card, check_copies, read_cards
from domain.games.engine import Bet, Choice, Game
from domain.games.rule_set import RuleSet, check_action
from domain.refusals import BadInput, NotNow
from domain.text import quoted


def deal_stacked(
    rule_set: RuleSet, bets: Sequence[Bet], cards: Sequence[Card], choices: Sequence[Choice]
) -> Game:
    """Deals the given cards in order. Cards may be left over, and the round may be left open."""
    check_copies(cards, rule_set.rules.decks)
    game = rule_set.deal(rule_set.accept(bets), iter(cards))
    for index, choice in enumerate(choices):
        try:
            game.choose(choice)
        except NotNow as refusal:
            raise NotNow(refusal.code, f"actions[{index}]: {refusal.detail}") from None
    return game


def read_choice(typed: str) -> Choice:
    """Reads `hit`, or an action with its details: `exchange:As,Kd`, `insure:2000`."""
    action, *details = re.split(r"\s*[:=\s]\s*", typed.strip(), maxsplit=1)
    action = action.lower()
    check_action(action, "actions")
    if not any(details):
        return Choice(action)
    if action == "insure":
        return Choice(action, amount=read_amount(details[0], "actions"))
    if action == "exchange":
        return Choice(action, cards=tuple(read_cards(details[0], "actions")))
    raise BadInput("actions", f"{quoted(details[0])} is no action, and {action} takes no details")


def read_amount(typed: str, field: str) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) <= 18):
        raise BadInput(
            field, f"{quoted(typed)} is no amount: write whole minor units, as in 1000 for 10.00"
        )
    return int(typed)
