"""The house edge on each spot of a game: from a table if built in, otherwise by analysis."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from domain.games.catalogue import CATALOGUE
from domain.games.engine import Rules
from domain.games.rule_set import RuleSet
from infra.odds.par_sheets import par_sheet_for
from infra.system.errors import Unavailable

T = TypeVar("T")
Edges = dict[str, float]

# Each game's `edge_percent`, copied from its par sheet. The analysers' tests check the copies.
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


class HouseEdgesUnknown(Unavailable):
    def __init__(self, rule_set: RuleSet) -> None:
        super().__init__("overloaded", f"the odds of {rule_set.game} are not worked out yet")
        self.rule_set = rule_set


@dataclass
class KnownHouseEdges:
    """Edges already computed, for work that cannot wait. `missing` lists the games it lacked."""

    by_rules: dict[Rules, Edges]
    missing: list[RuleSet] = field(default_factory=list)

    def use(self, work: Callable[..., T], *arguments: object) -> T:
        """Calls `work`, in which `house_edges_for` raises `HouseEdgesUnknown`, never analyses."""
        token = _known.set(self)
        try:
            return work(*arguments)
        finally:
            _known.reset(token)

    def of(self, rule_set: RuleSet) -> Edges:
        if rule_set.rules not in self.by_rules:
            self.missing.append(rule_set)
            raise HouseEdgesUnknown(rule_set)
        return self.by_rules[rule_set.rules]


_known = ContextVar[KnownHouseEdges | None]("known edges", default=None)
# Kept in memory too: the cache folder may be read-only, and a report asks once for each currency.
_analysed: dict[Rules, Edges] = {}


def house_edges_for(rule_set: RuleSet) -> dict[str, float]:
    """Each spot's edge, in percent of the opening bet. Blackjack's boxes all share one figure."""
    edges = _BY_RULES.get(rule_set.rules) or _of_a_variant(rule_set)
    spots = rule_set.rules.spots()
    return {spot: edges.get(spot, edges[spots[0]]) for spot in spots}


def _of_a_variant(rule_set: RuleSet) -> Edges:
    if known := _known.get():
        return known.of(rule_set)
    if rule_set.rules not in _analysed:
        _analysed[rule_set.rules] = par_sheet_for(rule_set).edge_percent
    return _analysed[rule_set.rules]
