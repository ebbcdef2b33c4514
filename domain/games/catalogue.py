"""The games that ship."""

from msgspec.structs import replace

from domain.games.baccarat import Baccarat
from domain.games.blackjack import Blackjack
from domain.games.poker import Poker
from domain.games.rule_set import RuleSet

_ONE_DECK = Blackjack(
    decks=1,
    boxes=5,
    hole_card="checked",
    double_on_hard="any",
    double_on_soft=(),
    double_after_split=False,
    hands_per_box=2,
    surrender=True,
)
_FOUR_DECK = Blackjack(
    decks=4,
    boxes=3,
    hole_card="checked-under-ace",
    double_on_hard="any",
    double_on_soft="any",
    double_after_split=True,
    hands_per_box=2,
    surrender=False,
)
_EUROPEAN = Blackjack(
    decks=1,
    boxes=3,
    hole_card="none",
    double_on_hard=(9, 10, 11),
    double_on_soft=(),
    double_after_split=False,
    hands_per_box=2,
    surrender=False,
)
_OPEN = Blackjack(
    decks=8,
    boxes=5,
    hole_card="checked",
    double_on_hard="any",
    double_on_soft="any",
    double_after_split=True,
    hands_per_box=4,
    surrender=False,
)
_DOUBLE_EXPOSURE = Blackjack(
    decks=8,
    boxes=5,
    hole_card="exposed",
    double_on_hard=(9, 10, 11),
    double_on_soft=(19, 20),
    double_after_split=True,
    hands_per_box=2,
    surrender=False,
    insurance=False,
    blackjack_pays=(1, 1),
    blackjack_always_wins=True,
    dealer_wins_ties=True,
)
_OASIS = Poker(decks=1, style="oasis", exchange_fees=(1, 2, 3, 2, 1))
_RUSSIAN = Poker(decks=1, style="russian", exchange_fees=(1, 1, 1, 1, 1))

CATALOGUE = {
    rule_set.game: rule_set
    for rule_set in (
        RuleSet("blackjack-one-deck", "One-Deck Blackjack", _ONE_DECK),
        RuleSet("blackjack-six-deck", "Six-Deck Blackjack", replace(_ONE_DECK, decks=6)),
        RuleSet("blackjack-four-deck", "Four-Deck Blackjack", _FOUR_DECK, shared_tables=True),
        RuleSet("blackjack-european", "European Blackjack", _EUROPEAN),
        RuleSet("blackjack-open", "Open Blackjack", _OPEN),
        RuleSet("blackjack-double-exposure", "Double Exposure Blackjack", _DOUBLE_EXPOSURE),
        RuleSet("baccarat", "Baccarat", Baccarat(decks=8)),
        RuleSet("poker-caribbean", "Caribbean Poker", Poker(decks=1, style="caribbean")),
        RuleSet("poker-oasis", "Oasis Poker", _OASIS),
        RuleSet("poker-russian", "Russian Poker", _RUSSIAN),
    )
}
