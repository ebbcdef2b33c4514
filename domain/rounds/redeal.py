"""Dealing a round again from its record. Live play, replay and the verifier all do it here."""

from collections.abc import Iterable, Iterator, Sequence

from domain.games.engine import Bet, Choice, Game
from domain.games.rule_set import RuleSet
from domain.games.shuffle import Shoe
from domain.refusals import Refusal
from domain.rounds.round import Round


def deal_again(
    rule_set: RuleSet,
    shoe: Shoe,
    currency: str,
    bets: Sequence[Bet],
    choices: Iterable[Choice],
    *,
    trusted: bool = False,
) -> tuple[Game, Refusal | None]:
    """The game as far as the choices go, and the refusal of the first that the rules forbid.

    Unless the record is trusted, the bets are checked and the house's choices are made anew.
    """
    game = rule_set.deal(bets if trusted else rule_set.accept(bets, currency), shoe, currency)
    try:
        for choice in choices:
            turn = game.turn if choice.by == "house" and not trusted else None
            game.choose(game.house_choice(turn) if turn else choice)
    except Refusal as refusal:
        return game, refusal
    return game, None


def faults_of_opening(round_: Round, rule_set: RuleSet) -> Iterator[str]:
    """What dealing again cannot show, because the engine sees neither names nor seats taken."""
    opening = round_.opening
    if (opening.game, opening.family) != (rule_set.game, rule_set.rules.family):
        yield f"the round is called {opening.game}, but its rules are {rule_set.game}'s"
    if [taken.seat for taken in round_.seats()] != sorted({bet.seat for bet in round_.bets()}):
        yield "the seats that were taken are not those that bet"
