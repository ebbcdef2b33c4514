"""Par sheets for the three pokers: counted exactly where that can be done, otherwise simulated."""

from msgspec.structs import replace

from domain.games.poker import Poker
from domain.odds.par_sheet import ParSheet
from domain.odds.poker.charts import first_moves, hand_counts
from domain.odds.poker.exact import with_one_card_exchange, without_exchange
from domain.odds.poker.simulation import SEED, house_edge, players_gain
from domain.strategies.poker.advisor import Advisor, advisor_for, keeps_to_one_card

SIMULATED_ROUNDS = 10_000_000


def analyse(rules: Poker) -> ParSheet:
    if rules.style == "caribbean":
        sheet = _caribbean(rules)
    elif keeps_to_one_card(rules):
        sheet = _oasis(rules)
    else:
        sheet = _simulated(rules)
    return replace(sheet, charts=[hand_counts(rules), first_moves(rules)])


def _caribbean(rules: Poker) -> ParSheet:
    best, on_a_pair = without_exchange(rules)
    return ParSheet(
        {"ante": best.percent},
        "exact",
        f"Exact, with best play: {best.antes:,} antes are lost in {best.deals:,} deals. "
        f"Raising on a pair or better gives {on_a_pair.percent:.3f}%.",
    )


def _oasis(rules: Poker) -> ParSheet:
    best = with_one_card_exchange(rules)
    gain, error = players_gain(Advisor(rules, 5), advisor_for(rules), SIMULATED_ROUNDS)
    return ParSheet(
        {"ante": best.percent},
        "exact",
        f"Exact, with the best play that exchanges at most one card: {best.antes:,} antes are lost "
        f"in {best.deals:,} deals. A player who also makes larger exchanges where they pay leaves "
        f"the house only {best.percent - gain:.2f}% ± {error:.2f} (simulated: "
        f"{SIMULATED_ROUNDS:,} rounds from seed {SEED}).",
    )


def _simulated(rules: Poker) -> ParSheet:
    edge, error = house_edge(advisor_for(rules), SIMULATED_ROUNDS)
    return ParSheet(
        {"ante": edge},
        "simulated",
        f"Simulated: {SIMULATED_ROUNDS:,} rounds from seed {SEED}, played by the rank-counting "
        "strategy, which weighs every move under these pays and fees. Best play can "
        "only leave the house less.",
        standard_error_percent=error,
    )
