"""How often monitoring alarms on honest play: `python -m bench.false_alarms`.

The real engine deals a pool of rounds for each case, and periods of play are drawn from the pool.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Choice, Hands
from domain.games.events import TurnOpened, WagerSettled
from domain.games.rule_set import RuleSet
from domain.odds.monitoring import Assessment, Turnover, assess
from domain.odds.registry import strategy_for
from domain.strategies.strategy import Strategy
from domain.trials.seeds import shoe_for
from infra.odds.house_edges import house_edges_for
from infra.odds.par_sheets import par_sheet_for

POOL = 30_000
BET = 100
PERIODS_BY_LENGTH = {100: 10_000, 1000: 5000, 10_000: 1000}
OVERPAYMENTS = (50, 20, 5, 1)

Numbers = NDArray[np.float64]


class Case(NamedTuple):
    game: str
    spots: tuple[str, ...]
    careful: bool = True


CASES = (
    Case("blackjack-six-deck", ("1",)),
    Case("blackjack-six-deck", ("1", "2", "3")),
    Case("blackjack-six-deck", ("1",), careful=False),
    Case("baccarat", ("banker",)),
    Case("baccarat", ("player-pair",)),
    Case("baccarat", ("player", "tie", "banker-pair")),
    Case("poker-caribbean", ("ante",)),
    Case("poker-caribbean", ("ante",), careful=False),
    Case("poker-oasis", ("ante",)),
    Case("poker-russian", ("ante",)),
)


def never_draw_or_fold(turn: TurnOpened, hands: Hands) -> Choice:
    return Choice(next(each for each in ("decline", "stand", "raise") if each in turn.offers))


def careful_play(rule_set: RuleSet) -> Strategy:
    needs_sheet = rule_set.rules.family == "blackjack"
    return strategy_for(rule_set.rules, par_sheet_for(rule_set) if needs_sheet else None)


def deal_pool(case: Case) -> Numbers:
    """The player's net in each round, for a bet of one on each spot."""
    rule_set = CATALOGUE[case.game]
    choose = careful_play(rule_set) if case.careful else never_draw_or_fold
    bets = [Bet(spot, BET) for spot in case.spots]
    nets = []
    for number in range(POOL):
        game = rule_set.deal(bets, shoe_for("false-alarms", number, rule_set.rules.decks))
        while game.turn:
            game.choose(choose(game.turn, game.dealer.hands))
        nets.append(sum(e.paid - e.staked for e in game.events if isinstance(e, WagerSettled)))
    pool = np.array(nets) / BET
    if case.careful:
        # Or the pool's own sampling error would recur in every period, as a bias.
        pool -= pool.mean() + sum(house_edges_for(rule_set)[spot] for spot in case.spots) / 100
    return pool


def stake_patterns(rounds: int, random: np.random.Generator) -> Iterator[Numbers]:
    """Equal; spread evenly over the logarithm of the limits; five top bets among the least."""
    yield np.full(rounds, float(BET))
    yield BET * np.round(500 ** random.random(rounds))
    yield BET * np.where(np.arange(rounds) < 5, 500.0, 1.0)


def assess_each(case: Case, stakes: Numbers, nets: list[float]) -> list[Assessment]:
    rule_set, spots = CATALOGUE[case.game], len(case.spots)
    bets = Turnover(int(stakes.sum()), spots * float(stakes @ stakes))
    turnover, largest = dict.fromkeys(case.spots, bets), spots * int(stakes.max())
    edges = house_edges_for(rule_set)
    return [assess(rule_set.rules, edges, turnover, len(stakes), largest, round(n)) for n in nets]


def count_verdicts(case: Case, pool: Numbers, random: np.random.Generator) -> Counter[str]:
    verdicts: Counter[str] = Counter()
    for rounds, periods in PERIODS_BY_LENGTH.items():
        for stakes in stake_patterns(rounds, random):
            nets = random.choice(pool, (periods, rounds)) @ stakes
            verdicts.update(each.verdict for each in assess_each(case, stakes, nets.tolist()))
    return verdicts


def rounds_to_catch(case: Case, points: float) -> int:
    """When, at equal bets, the high limit falls below a return so many points above theory."""
    rule_set, spots = CATALOGUE[case.game], len(case.spots)
    rounds = 100
    while True:
        turnover = dict.fromkeys(case.spots, Turnover(rounds, spots * rounds))
        limits = assess(rule_set.rules, house_edges_for(rule_set), turnover, rounds, spots, 0)
        if limits.high_percent < limits.theoretical_percent + points:
            return rounds
        rounds += 10 ** (len(str(rounds)) - 2)


def main() -> None:
    random = np.random.default_rng(1)
    print("game, spots, play, return %, deviation, periods, high, low, rounds for", OVERPAYMENTS)
    for case in CASES:
        pool = deal_pool(case)
        verdicts = count_verdicts(case, pool, random)
        print(
            case.game,
            "+".join(case.spots),
            "careful" if case.careful else "poor",
            f"{100 + 100 * pool.mean() / len(case.spots):.1f}",
            f"{pool.std():.2f}",
            verdicts.total(),
            verdicts["overpaying"],
            verdicts["underpaying"],
            *(rounds_to_catch(case, points) for points in OVERPAYMENTS if case.careful),
            flush=True,
        )


if __name__ == "__main__":
    main()
