"""The poker strategies and par sheets, against published figures and against the engine."""

from itertools import combinations
from math import sqrt

import numpy as np
import pytest
from msgspec.structs import replace

from domain.games.cards import DECK
from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Choice, Game
from domain.games.events import ChoiceMade, WagerSettled
from domain.games.poker import PayTable, qualifies
from domain.games.poker_hands import HEIGHT, strength
from domain.odds import poker
from domain.odds.poker.dealers_hands import Raises
from domain.odds.poker.simulation import Table, house_edge
from domain.strategies.poker import strategy
from domain.strategies.poker.advisor import advisor_for
from domain.strategies.poker.hand_classes import count_ranks
from infra.odds.house_edges import SHIPPED_EDGES

CARIBBEAN, OASIS, RUSSIAN = (
    CATALOGUE[f"poker-{style}"].rules for style in ("caribbean", "oasis", "russian")
)
FREE_OASIS = replace(OASIS, exchange_fees=(0, 0, 0, 0, 0), pays=PayTable(flush=6))


@pytest.fixture(scope="module")
def caribbean():
    return poker.analyse(CARIBBEAN)


def shuffled(count):
    return np.random.default_rng(7).permuted(np.tile(np.arange(52), (count, 1)), axis=1)


def played(rules, deck):
    game, choose = Game(rules, [Bet("ante", 1)], (DECK[card] for card in deck)), strategy(rules)
    while game.turn:
        game.choose(choose(game.turn, game.dealer.hands))
    return game.events


def antes_won(events):
    return sum(each.paid - each.staked for each in events if isinstance(each, WagerSettled))


def advice(rules, cards, after=(), lacking=()):
    game = Game(rules, [Bet("ante", 100)], iter(cards.split()))
    for action in after:
        game.choose(Choice(action))
    offers = {action: cost for action, cost in game.turn.offers.items() if action not in lacking}
    return strategy(rules)(replace(game.turn, offers=offers), game.dealer.hands)


def test_caribbean_is_counted_to_the_published_figures(caribbean):
    assert caribbean.basis == "exact"
    assert caribbean.edge_percent == {"ante": 100 * 1_041_372_912_372 / 19_933_230_517_200}
    assert "5.470%" in caribbean.method
    assert caribbean.edge_percent == pytest.approx(SHIPPED_EDGES["poker-caribbean"], abs=0.00005)


def test_the_sheet_counts_the_five_card_hands(caribbean):
    _, counts, strengths, _ = zip(*caribbean.charts[0].rows, strict=True)
    assert counts[:7] == (4, 36, 624, 3744, 5108, 10_200, 54_912)
    assert counts[7:] == (123_552, 1_098_240, 167_280, 1_135_260)
    assert sum(strengths) == 7462


def test_the_exact_count_follows_an_operators_pay_table(caribbean):
    generous = replace(CARIBBEAN, pays=PayTable(two_pair=3))
    edge = poker.analyse(generous).edge_percent["ante"]
    simulated = house_edge(advisor_for(generous), 400_000)
    assert edge == pytest.approx(simulated.mean, abs=3 * simulated.standard_error)
    assert edge < caribbean.edge_percent["ante"] - 4


def test_oasis_with_one_card_exchanges_has_the_published_edge(monkeypatch):
    monkeypatch.setattr(poker, "SIMULATED_ROUNDS", 2000)
    sheet = poker.analyse(OASIS)
    assert (sheet.basis, round(sheet.edge_percent["ante"], 2)) == ("exact", 1.04)
    assert "at most one card" in sheet.method and "larger exchanges" in sheet.method
    assert sheet.edge_percent == pytest.approx(SHIPPED_EDGES["poker-oasis"], abs=0.00005)


@pytest.mark.parametrize("discard", ["4c", "4d", "9d"])
def test_a_raise_after_a_discard_is_worth_what_dealing_every_hand_finds(discard):
    cards, up = ["2c", "5d", "Qc", "Ks", "Ah"], "9c"
    mine, unseen = strength(cards), [card for card in DECK if card not in (*cards, up, discard)]
    dealt = sum(
        3 * ((mine > strength(hand)) - (mine < strength(hand))) if qualifies(hand) else 1
        for hand in ((up, *hole) for hole in combinations(unseen, 4))
    )
    clubs = count_ranks(["2c", "Qc"])[None, :]
    counted = Raises(mine, 1, count_ranks(cards), clubs).won_after_discard()
    assert counted[0, int(discard[1] == "c"), HEIGHT[discard], HEIGHT[up]] == dealt


@pytest.mark.parametrize(
    ("rules", "actions"),
    [
        (CARIBBEAN, {"raise", "fold"}),
        (OASIS, {"raise", "fold", "exchange"}),
        (FREE_OASIS, {"raise", "fold", "exchange"}),
        (RUSSIAN, set(RUSSIAN.actions)),
    ],
    ids=["caribbean", "oasis", "free oasis", "russian"],
)
def test_the_simulation_and_the_engine_pay_the_same_on_every_deck(rules, actions):
    decks = shuffled(2000)
    rounds = [played(rules, deck) for deck in decks]
    assert Table(advisor_for(rules)).play(decks).tolist() == list(map(antes_won, rounds))
    chosen = {each.action for events in rounds for each in events if isinstance(each, ChoiceMade)}
    assert chosen == actions


@pytest.mark.parametrize("rules", [RUSSIAN, FREE_OASIS], ids=["russian", "free oasis"])
def test_a_simulated_sheet_says_so_and_gives_its_error(rules, monkeypatch):
    monkeypatch.setattr(poker, "SIMULATED_ROUNDS", 500)
    monkeypatch.setattr("domain.odds.poker.simulation.SEED", 7)
    sheet = poker.analyse(rules)
    won = np.array([antes_won(played(rules, deck)) for deck in shuffled(500)])
    assert sheet.basis == "simulated"
    assert sheet.edge_percent["ante"] == pytest.approx(-100 * won.mean())
    assert sheet.standard_error_percent == pytest.approx(100 * won.std(ddof=1) / sqrt(500))


def test_russian_still_plays_as_it_did_when_the_edge_that_reports_use_was_taken():
    """The whole simulation is too slow to repeat. If this sample moves, take both figures anew."""
    won = Table(advisor_for(RUSSIAN)).play(shuffled(2000))
    assert (won.sum(), SHIPPED_EDGES["poker-russian"]) == (25, {"ante": 0.98})


def test_the_strategy_raises_ace_king_when_it_holds_the_up_cards_rank():
    assert advice(CARIBBEAN, "Ac Kd 9h 5s 2c 9d 3c 3d 3h 3s").action == "raise"
    assert advice(CARIBBEAN, "Ac Kd 9h 5s 2c Td 3c 3d 3h 3s").action == "fold"


def test_the_strategy_draws_to_a_flush():
    assert advice(OASIS, "Kh Js 2h 8h 5h 9d 3c 3d 3h 3s") == Choice("exchange", ("Js",))


def test_the_strategy_exchanges_more_where_the_fees_allow():
    cards = "9c 9h 2c 5d Js Kd 3c 3d 3h 3s"
    assert advice(OASIS, cards) == Choice("raise")
    assert advice(FREE_OASIS, cards) == Choice("exchange", ("2c", "5d", "Js"))


@pytest.mark.parametrize(
    ("cards", "after", "wanted", "otherwise"),
    [
        ("2h 5h 8h Js Kh 9d 3c 3d 3h 3s", (), Choice("buy-card"), "fold"),
        ("3c 3d 7h 9s Qc Kd 4c 4d 4h 4s", (), Choice("exchange", ("7h", "9s", "Qc")), "raise"),
        ("9c 9d 9h 4c Qc 9s 3c 3d 3h 3s", (), Choice("insure", amount=300), "raise"),
        ("5c 6d 7h 8s 9c 3d 4h 7s Td Qh", ("raise",), Choice("buy-dealer-card"), "decline"),
    ],
)
def test_a_player_short_of_money_takes_no_paid_action(cards, after, wanted, otherwise):
    paid = {"exchange", "buy-card", "insure", "buy-dealer-card"}
    assert advice(RUSSIAN, cards, after) == wanted
    assert advice(RUSSIAN, cards, after, lacking=paid) == Choice(otherwise)
