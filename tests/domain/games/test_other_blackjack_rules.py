"""Open, European and Double Exposure, and what a rule set may be."""

import pytest
from msgspec.structs import replace

from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import Limits, digest_of, read_rule_set
from tests.support.felt import play

SIX_DECK = CATALOGUE["blackjack-six-deck"]


def variant(**changes):
    return replace(SIX_DECK, rules=replace(SIX_DECK.rules, **changes))


def test_open_blackjack_deals_the_dealer_one_card_up_and_one_down():
    assert play("blackjack-open", "A 7 K 9").reads["1"] == "21"
    assert play("blackjack-open", "Q 7 K 9").ranks == {"1": "QK", "dealer": "7?"}


def test_a_resplit_hand_plays_next():
    seen = play("blackjack-open", "8 7 8 K 8 2 3", "split split stand")
    assert (list(seen.ranks), seen.turn) == (["1", "1c", "1b", "dealer"], "1c")


def test_the_european_dealer_takes_no_hole_card_but_always_a_second_card():
    assert play("blackjack-european", "T 7 6").ranks["dealer"] == "7"
    assert play("blackjack-european", "T 7 6 K 2 9", "hit").ranks["dealer"] == "72"


def test_european_insurance_waits_for_the_dealers_second_card():
    assert play("blackjack-european", "T A 6", "insure").results["1-insurance"] is None
    assert play("blackjack-european", "T A 6 9 K", "insure hit").paid == 1500


def test_double_exposure_shows_both_cards_and_offers_no_insurance():
    seen = play("blackjack-double-exposure", "T A 6 5")
    assert (seen.ranks["dealer"], seen.actions) == ("A5", {"hit", "stand"})


def test_a_variant_can_hit_soft_17():
    assert play(variant(dealer_hits_soft_17=True), "T 6 8 A 2", "stand").results["1"] == "lose"


def test_a_variant_can_pay_six_to_five():
    assert play(variant(blackjack_pays=(6, 5)), "A 7 K 9").paid == 2200


def test_a_step_that_would_make_a_payout_fractional_is_refused():
    with pytest.raises(ValueError, match="multiple of 2"):
        replace(SIX_DECK, limits=Limits(5, 500, 5))


def test_a_variant_that_could_empty_the_shoe_is_refused():
    with pytest.raises(ValueError, match="empty the shoe"):
        variant(decks=1, hands_per_box=4)


@pytest.mark.parametrize("rule_set", CATALOGUE.values(), ids=CATALOGUE)
def test_a_rule_set_is_whole_in_its_text(rule_set):
    assert read_rule_set(rule_set.text()) == rule_set
    changed = replace(rule_set, limits=Limits(max=1000))
    assert digest_of(changed.text()) != digest_of(rule_set.text())
