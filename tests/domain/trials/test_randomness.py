"""The tests of randomness pass the real shuffle, catch biased ones, and cry wolf as stated."""

from fractions import Fraction
from itertools import islice, pairwise, permutations, product
from math import exp
from random import Random
from statistics import fmean, mean, pvariance, stdev

import pytest

from domain.games.cards import DECK
from domain.trials.distributions import (
    chi_square_tail,
    neighbour_products,
    normal_tails,
    same_place_products,
)
from domain.trials.randomness import FALSE_ALARM_RATE, LEAST_P_VALUE, Sample
from domain.trials.seeds import shoe_for


def findings_on(shoes, decks=1, depth=52):
    sample = Sample(decks, depth)
    for shoe in shoes:
        sample.add(list(islice(shoe, depth)))
    return sample.findings()


def failures_of(shuffle, shoes=4000):
    random = Random(1)
    findings = findings_on(shuffle(random) for _ in range(shoes))
    return {finding.test for finding in findings if not finding.passed}


def swapping(other_place):
    def shuffle(random):
        cards = list(DECK)
        for place in range(51):
            other = other_place(random, place)
            cards[place], cards[other] = cards[other], cards[place]
        return cards

    return shuffle


fair = swapping(lambda random, place: random.randrange(place, 52))


def clumping(kind_of, unlike=False):
    """Draws a card next to one of its kind, then cuts, so that no place favours any card."""

    def shuffle(random):
        cards = fair(random)
        kin = [n for n in range(1, 52) if (kind_of(cards[n]) == kind_of(cards[0])) != unlike]
        cards.insert(1, cards.pop(random.choice(kin)))
        cut = random.randrange(52)
        return cards[cut:] + cards[:cut]

    return shuffle


def is_red(card):
    return card[1] in "dh"


@pytest.mark.parametrize(("decks", "depth"), [(1, 52), (1, 12), (6, 20), (2, 104)])
def test_the_real_shuffle_passes(decks, depth):
    findings = findings_on((shoe_for("1", n, decks) for n in range(4000)), decks, depth)
    assert [finding for finding in findings if not finding.passed] == []


def test_the_fair_shuffle_that_the_biased_ones_start_from_passes():
    assert failures_of(fair) == set()


@pytest.mark.parametrize(
    "other_place",
    [
        pytest.param(lambda random, place: random.randrange(52), id="swap with any place"),
        pytest.param(lambda random, place: random.randrange(place + 1, 52), id="Sattolo"),
        pytest.param(lambda random, place: place + random.getrandbits(8) % (52 - place), id="byte"),
    ],
)
def test_the_classic_mistakes_are_caught(other_place):
    assert "card-by-place" in failures_of(swapping(other_place), shoes=20_000)


def test_only_card_by_place_sees_a_favoured_top_card():
    def spades_on_top(random):
        cards = fair(random)
        return cards if cards[0][1] == "s" else fair(random)

    assert failures_of(spades_on_top) == {"card-by-place"}


def test_only_serial_correlation_sees_ranks_that_clump():
    assert failures_of(clumping(lambda card: card[0])) == {"serial-correlation"}


@pytest.mark.parametrize("unlike", [False, True])
def test_only_runs_sees_colours_that_clump_or_alternate(unlike):
    assert failures_of(clumping(is_red, unlike)) == {"runs"}


def test_only_shoe_to_shoe_sees_a_shuffle_that_is_sometimes_skipped():
    cards = list(DECK)

    def forgetful(random):
        if random.random() > 0.02:
            random.shuffle(cards)
        return cards

    assert failures_of(forgetful) == {"shoe-to-shoe"}


def test_cards_that_come_too_evenly_fail():
    places, *_ = findings_on(DECK[n % 52 :] + DECK[: n % 52] for n in range(52 * 20))
    assert (places.statistic, places.passed) == (0, False)


def test_a_short_deal_shows_up_cards_that_never_reach_it():
    random = Random(1)
    others = [card for card in DECK if card[0] != "A"]
    places, *_ = findings_on((random.sample(others, 10) for _ in range(1000)), depth=10)
    assert not places.passed


@pytest.mark.parametrize(("decks", "depth"), [(1, 52), (1, 26), (2, 3)])
def test_on_a_fair_shuffle_each_statistic_has_the_distribution_that_judges_it(decks, depth):
    random, runs = Random(1), 150
    trials = [
        findings_on((random.sample(DECK * decks, depth) for _ in range(200)), decks, depth)
        for _ in range(runs)
    ]
    for findings in zip(*trials, strict=True):
        freedom = findings[0].degrees_of_freedom
        centre, spread = (freedom, (2 * freedom) ** 0.5) if freedom else (0, 1)
        scores = [(finding.statistic - centre) / spread for finding in findings]
        assert abs(fmean(scores)) < 3.5 / runs**0.5
        assert abs(stdev(scores) - 1) < 3.5 / (2 * runs) ** 0.5
        assert abs(fmean(finding.p_value for finding in findings) - 0.5) < 3.5 / (12 * runs) ** 0.5


def test_the_tests_share_the_false_alarm_rate():
    assert len(findings_on([DECK, DECK])) * LEAST_P_VALUE == FALSE_ALARM_RATE


@pytest.mark.parametrize("dealt", [2, 3, 4, 6])
def test_neighbours_moments_are_those_of_every_deal_of_a_small_shoe(dealt):
    shoe = (-3, -1, -1, 0, 1, 4)
    sums = [Fraction(sum(a * b for a, b in pairwise(deal))) for deal in permutations(shoe, dealt)]
    assert neighbour_products(shoe, dealt) == (mean(sums), pvariance(sums))


@pytest.mark.parametrize("dealt", [2, 4])
def test_same_place_moments_are_those_of_every_two_deals_of_a_small_shoe(dealt):
    shoe = (-2, -1, -1, 4)
    sums = [
        Fraction(sum(a * b for a, b in zip(*deals, strict=True)))
        for deals in product(permutations(shoe, dealt), repeat=2)
    ]
    assert same_place_products(shoe, dealt) == (mean(sums), pvariance(sums))


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [(3.841, 1, 0.05), (7, 2, exp(-3.5)), (20.515, 5, 0.001), (149.449, 100, 0.001), (0, 9, 1)],
)
def test_chi_square_tails_match_the_tables(statistic, freedom, tail):
    assert chi_square_tail(statistic, freedom) == pytest.approx(tail, rel=1e-3)


def test_normal_tails_match_the_tables():
    assert normal_tails(1.96) == normal_tails(-1.96) == pytest.approx(0.05, rel=1e-3)
