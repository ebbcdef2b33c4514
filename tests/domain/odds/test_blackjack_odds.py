"""Blackjack's odds against outside figures, and against the engine played by the strategy."""

from collections import Counter
from functools import cache
from statistics import fmean, stdev

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Game
from domain.games.events import TurnOpened, WagerSettled
from domain.games.shuffle import shuffled_shoe
from domain.odds.blackjack import analyse
from domain.odds.blackjack.analysis import analyse_shoe
from domain.odds.blackjack.best_play import BestPlay
from domain.odds.blackjack.hands import BLACKJACK, copies_in, full_shoe
from domain.odds.par_sheet import ParSheet
from domain.refusals import BadInput
from domain.strategies.blackjack import strategy
from infra.odds.house_edges import SHIPPED_EDGES

ONE_DECK, SIX_DECK, FOUR_DECK, EUROPEAN, OPEN, EXPOSED = SHIPPED = [
    CATALOGUE[f"blackjack-{name}"].rules
    for name in ("one-deck", "six-deck", "four-deck", "european", "open", "double-exposure")
]
BET = 100

sheet_for = cache(analyse)


def play_out(game, choose):
    """What the house keeps, in percent of one bet."""
    while game.turn:
        game.choose(choose(game.turn, game.dealer.hands))
    kept = sum(e.staked - e.paid for e in game.events if isinstance(e, WagerSettled))
    return 100 * kept / BET


def action(choose, held, shown, offers="hit stand double split surrender"):
    turn = TurnOpened(1, "2b", dict.fromkeys(offers.split(), 0))
    return choose(turn, {"1": ["Ts", "Th"], "2b": held.split(), "dealer": shown.split()}).action


@pytest.mark.parametrize(
    ("rules", "edge", "tolerance"),
    [
        pytest.param(ONE_DECK, 0.08744, 0.00001, id="one-deck"),
        pytest.param(SIX_DECK, 0.60039, 0.00001, id="six-deck"),
        pytest.param(OPEN, 0.43058, 0.00001, id="open"),
        pytest.param(replace(FOUR_DECK, hole_card="checked"), 0.39910, 0.00001, id="four-checked"),
        pytest.param(replace(EUROPEAN, hole_card="checked"), 0.11163, 0.00001, id="euro-checked"),
        pytest.param(FOUR_DECK, 0.504, 0.02, id="four-deck"),
        pytest.param(EXPOSED, 0.625, 0.02, id="double-exposure"),
    ],
)
def test_the_edge_matches_the_reference_figure(rules, edge, tolerance):
    """The five-place figures are from Eric Farmer's analyser; the other two were simulated."""
    assert sheet_for(rules).edge_percent == {"1": pytest.approx(edge, abs=tolerance)}


@pytest.mark.parametrize("game", [game for game in CATALOGUE if CATALOGUE[game].rules in SHIPPED])
def test_the_edge_that_reports_use_is_the_analysers(game):
    edges = sheet_for(CATALOGUE[game].rules).edge_percent
    assert edges == pytest.approx(SHIPPED_EDGES[game], abs=0.00005)


def edge_on_the_engine(rules, left, choose, dealt, actions):
    """Deals every round that can follow `dealt` from the cards `left`, and counts the actions."""
    try:
        game = Game(rules, [Bet("1", BET)], iter(dealt))
        kept = play_out(game, choose)
    except BadInput:
        return sum(
            copies
            / left.total()
            * edge_on_the_engine(rules, left - Counter([card]), choose, [*dealt, card], actions)
            for card, copies in left.items()
        )
    actions.update(event.action for event in game.events if hasattr(event, "action"))
    return kept


@pytest.mark.parametrize(
    ("rules", "cards", "must_occur"),
    [
        pytest.param(ONE_DECK, "AA5566888TTTTTTT", "split double surrender", id="one-deck"),
        pytest.param(FOUR_DECK, "AAA338888TTTTTTT", "split double", id="checked under an Ace"),
        pytest.param(EUROPEAN, "AAA559999TTTTTTT", "split double", id="no hole card"),
        pytest.param(OPEN, "AA7777888888TTTTTT", "split", id="four hands"),
        pytest.param(
            replace(OPEN, hands_per_box=3), "AA3388888TTTTTTT", "split double", id="three"
        ),
        pytest.param(replace(OPEN, hands_per_box=1), "AA2255588TTTTTT", "double", id="no splits"),
        pytest.param(EXPOSED, "AAA55999TTTTTTTT", "split double", id="exposed"),
        pytest.param(
            replace(EXPOSED, surrender=True, blackjack_always_wins=False, hands_per_box=3),
            "AAA77999TTTTTTTT",
            "split surrender",
            id="exposed, with surrender and tied blackjacks lost",
        ),
        pytest.param(
            replace(ONE_DECK, hole_card="none", dealer_hits_soft_17=True, blackjack_pays=(6, 5)),
            "AAA666888TTTTTTT",
            "split surrender",
            id="early surrender, soft 17 hit, 6 to 5",
        ),
        pytest.param(
            replace(FOUR_DECK, blackjack_always_wins=True, dealer_wins_ties=True, surrender=True),
            "AAA448888TTTTTTT",
            "split surrender",
            id="ties lost, a blackjack always paid",
        ),
    ],
)
def test_every_round_of_a_small_shoe_on_the_engine_adds_up_to_the_edge(rules, cards, must_occur):
    sheet = analyse_shoe(rules, copies_in(cards))
    shoe, actions = Counter(value + "s" for value in cards), Counter()

    edge = edge_on_the_engine(rules, shoe, strategy(rules, sheet), [], actions)

    assert edge == pytest.approx(sheet.edge_percent["1"], abs=1e-9)
    assert set(actions) >= {"hit", "stand", *must_occur.split()}


def test_shuffled_rounds_on_several_boxes_come_near_the_edge_of_an_unusual_variant():
    rules = replace(OPEN, hole_card="none", dealer_wins_ties=True, blackjack_pays=(2, 1))
    sheet = sheet_for(rules)
    choose = strategy(rules, sheet)
    bets = [Bet(spot, BET) for spot in rules.spots()]

    kept = [
        play_out(Game(rules, bets, shuffled_shoe(bytes(32), str(n), rules.decks)), choose)
        / len(bets)
        for n in range(20_000)
    ]

    standard_error = stdev(kept) / len(kept) ** 0.5
    assert fmean(kept) == pytest.approx(sheet.edge_percent["1"], abs=3 * standard_error)


def test_the_sheet_survives_json():
    sheet = sheet_for(EXPOSED)
    assert msgspec.json.decode(msgspec.json.encode(sheet), type=ParSheet) == sheet


def chart_row(rules, title, label):
    chart = next(chart for chart in sheet_for(rules).charts if chart.title == title)
    return dict(zip(chart.columns, next(row for row in chart.rows if row[0] == label), strict=True))


@pytest.mark.parametrize(
    ("rules", "kind", "label", "plays"),
    [
        (OPEN, "Hard totals", "9", "H Dh Dh Dh Dh H H H H H"),
        (OPEN, "Hard totals", "12", "H H S S S H H H H H"),
        (OPEN, "Soft totals", "18", "S Ds Ds Ds Ds S S H H H"),
        (OPEN, "Pairs", "9-9", "P P P P P S P P S S"),
        (SIX_DECK, "Hard totals", "16", "S S S S S H H Rh Rh H"),
        (FOUR_DECK, "Pairs", "8-8", "P P P P P P P P H P"),
    ],
)
def test_the_chart_is_the_familiar_one(rules, kind, label, plays):
    row = chart_row(rules, f"{kind} against the dealer's up card", label)
    assert [row[up] for up in (*map(str, range(2, 11)), "A")] == plays.split()


def test_with_both_cards_exposed_the_chart_goes_by_the_dealers_total():
    row = chart_row(EXPOSED, "Pairs against the dealer's hard total", "10-10")
    assert (row["6"], row["16"], row["19"], row["20"]) == ("S", "P", "S", "H")


def test_with_a_sheet_the_cards_that_make_a_total_matter():
    choose = strategy(ONE_DECK, sheet_for(ONE_DECK))
    assert action(choose, "2d Kc", "4s", "hit stand") == "hit"
    assert action(choose, "7d 5c", "4s", "hit stand") == "stand"


@pytest.mark.parametrize("with_sheet", [True, False])
def test_the_strategy_takes_the_best_of_what_is_offered(with_sheet):
    choose = strategy(OPEN, sheet_for(OPEN) if with_sheet else None)
    assert action(choose, "8d 8c", "6s") == "split"
    assert action(choose, "8d 8c", "6s", "hit stand") == "stand"
    assert action(choose, "8d 8c", "7s", "hit stand") == "hit"
    assert action(choose, "Ad 7c", "5s") == "double"
    assert action(choose, "Ad 7c", "5s", "hit stand") == "stand"
    assert action(choose, "Ad 6c", "5s", "hit stand") == "hit"
    assert action(choose, "Ad Kc", "As", "insure decline") == "decline"


@pytest.mark.parametrize("rules", SHIPPED)
def test_without_a_sheet_many_boxes_are_played_to_the_end(rules):
    choose, bets = strategy(rules), [Bet(spot, BET) for spot in rules.spots()]
    for n in range(300):
        game = Game(rules, bets, shuffled_shoe(bytes(32), str(n), rules.decks))
        play_out(game, choose)
        assert not any(getattr(event, "kind", "") == "insurance" for event in game.events)


@pytest.mark.parametrize(
    ("rules", "showings"),
    [(SIX_DECK, "2 6 9 T A"), (FOUR_DECK, "3 7 T A"), (EXPOSED, "23 46 5T 7T TT A6")],
)
def test_without_a_sheet_the_first_action_gives_little_away(rules, showings):
    choose = strategy(rules)
    for shown in showings.split():
        best = BestPlay(rules, shown, np.subtract(full_shoe(rules), copies_in(shown)))
        given_away = 0
        for hand in best.deals.keys() - {BLACKJACK}:
            worths = best.worths[hand]
            held, up = (" ".join(value + "s" for value in cards) for cards in (hand, shown))
            chosen = action(choose, held, up, " ".join(worths))
            given_away += best.deals[hand] * (max(worths.values()) - worths[chosen])
        assert 100 * given_away < 0.05
