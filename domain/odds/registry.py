"""The par sheet and the strategy of any rules. A new family of games is registered here."""

from domain.games.baccarat import Baccarat
from domain.games.blackjack import Blackjack
from domain.games.engine import Choice, Hands, Rules
from domain.games.events import TurnOpened
from domain.games.poker import Poker
from domain.odds import baccarat, blackjack, poker
from domain.odds.par_sheet import ParSheet
from domain.strategies.blackjack import strategy as blackjack_strategy
from domain.strategies.poker import strategy as poker_strategy
from domain.strategies.strategy import Strategy


def analyse(rules: Rules) -> ParSheet:
    match rules:
        case Blackjack():
            return blackjack.analyse(rules)
        case Baccarat():
            return baccarat.analyse(rules)
        case Poker():
            return poker.analyse(rules)
    raise NotImplementedError(f"{rules.family} has no analysis")


def strategy_for(rules: Rules, sheet: ParSheet | None = None) -> Strategy:
    """The play that the rules' par sheet assumes. Passing the sheet saves working it out."""
    match rules:
        case Blackjack():
            return blackjack_strategy(rules, sheet)
        case Baccarat():
            return _nothing_to_choose
        case Poker():
            return poker_strategy(rules, sheet)
    raise NotImplementedError(f"{rules.family} has no strategy")


def _nothing_to_choose(turn: TurnOpened, hands: Hands) -> Choice:
    raise RuntimeError(f"a game without actions offered {', '.join(turn.offers)}")
