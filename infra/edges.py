"""The house edge on each spot of a game, without waiting for an analysis of one that ships."""

from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import RuleSet
from infra.par_sheets import par_sheet_for

# Each game's `edge_percent` from its par sheet. The analysers' tests keep the two alike.
SHIPPED_EDGES = {
    "blackjack-one-deck": {"1": 0.0874},
    "blackjack-six-deck": {"1": 0.6004},
    "blackjack-four-deck": {"1": 0.4991},
    "blackjack-european": {"1": 0.2168},
    "blackjack-open": {"1": 0.4306},
    "blackjack-double-exposure": {"1": 0.6287},
    "baccarat": {
        "player": 1.2351,
        "banker": 1.0579,
        "tie": 14.3596,
        "player-pair": 10.3614,
        "banker-pair": 10.3614,
    },
    "poker-caribbean": {"ante": 5.2243},
    "poker-oasis": {"ante": 1.0372},
    "poker-russian": {"ante": 0.98},
}

_BY_RULES = {CATALOGUE[game].rules: edges for game, edges in SHIPPED_EDGES.items()}


def edges_for(rule_set: RuleSet) -> dict[str, float]:
    """In percent of the opening bet. Blackjack's sheet gives one box, which stands for all."""
    edges = _BY_RULES.get(rule_set.rules) or par_sheet_for(rule_set).edge_percent
    spots = rule_set.rules.spots()
    return {spot: edges.get(spot, edges[spots[0]]) for spot in spots}
