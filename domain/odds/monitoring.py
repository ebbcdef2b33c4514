"""Return-to-player monitoring: whether what a game paid is what an honest one could have."""

from collections.abc import Mapping
from math import sqrt
from typing import Literal, NamedTuple

from domain.games.engine import Rules
from domain.odds.volatility import volatility_of

FEWEST_ROUNDS = 100
STANDARD_DEVIATIONS = 4

Verdict = Literal["ok", "too-few-rounds", "overpaying", "underpaying"]


class Turnover(NamedTuple):
    """One spot's opening bets over many rounds.

    `amount` is their sum. `weight` is the sum of each times all of the player's opening bets in
    its round. By Cauchy-Schwarz, the spots' variances times their weights add up to at least the
    variance of the whole, however the spots of a round are correlated.
    """

    amount: int
    weight: float


class Assessment(NamedTuple):
    """Each return is 100 + 100 * the players' net / their opening bets."""

    theoretical_percent: float
    actual_percent: float
    low_percent: float
    high_percent: float
    verdict: Verdict


def assess(
    rules: Rules,
    edges: Mapping[str, float],
    turnover: Mapping[str, Turnover],
    rounds: int,
    largest_bet: int,
    players_net: int,
) -> Assessment:
    """Judges a game's return. `largest_bet` is one round's; `players_net` is paid less staked."""
    played = {spot: bets for spot, bets in turnover.items() if bets.amount > 0}
    if not played:
        return Assessment(100.0, 100.0, 100.0, 100.0, "too-few-rounds")

    expected = variance = poor_play = sharp_play = top_win = top_loss = 0.0
    for spot, bets in played.items():
        edge = edges[spot] / 100
        volatility = volatility_of(rules, spot, edge)
        expected -= edge * bets.amount
        variance += volatility.variance * bets.weight
        poor_play += volatility.poor_play * bets.amount
        sharp_play += volatility.sharp_play * bets.amount
        top_win = max(top_win, volatility.top_win)
        top_loss = max(top_loss, volatility.top_loss)

    # A sum ruled by one large bet or one rare hand is far from normal, so each side leaves room
    # for an extreme round at the largest bet as well.
    chance = STANDARD_DEVIATIONS * sqrt(variance)
    low = expected - poor_play - chance - top_loss * largest_bet
    high = expected + sharp_play + chance + top_win * largest_bet

    opening_bets = sum(bets.amount for bets in played.values())

    def percent(net: float) -> float:
        return 100 + 100 * net / opening_bets

    verdict = _verdict(rounds, players_net, low, high)
    return Assessment(percent(expected), percent(players_net), percent(low), percent(high), verdict)


def _verdict(rounds: int, net: int, low: float, high: float) -> Verdict:
    if rounds < FEWEST_ROUNDS:
        return "too-few-rounds"
    if net > high:
        return "overpaying"
    return "underpaying" if net < low else "ok"
