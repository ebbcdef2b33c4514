from itertools import islice

import pytest
from playwright.sync_api import expect

from domain.games.catalogue import CATALOGUE
from domain.games.poker import qualifies
from domain.games.poker_hands import Combination, best_combination
from tests.support.client import ok
from tests.support.play_page import AtPlay, card_name


@pytest.fixture
def at(visit, site):
    return AtPlay(visit, site)


def stakes(round_):
    return {wager["name"]: wager["staked"] for wager in round_["wagers"]}


def test_each_of_the_ten_games_is_played_to_its_end_and_verified(at):
    for game, rule_set in CATALOGUE.items():
        at.choose(game)
        if rule_set.rules.family == "blackjack":
            at.bet(5, "Box 1")
            at.deal()
            at.press("Stand")
        elif rule_set.rules.family == "poker":
            at.chip(5)
            at.deal(lambda shoe: qualifies(list(islice(shoe, 5, 10))))
            at.press("Raise")
        else:
            at.bet(5, "Banker pair", "Tie")
            at.deal("?")
        assert at.expect_verified()["game"] == game
        at.page.get_by_role("link", name="Lobby").click()

    assert len(at.rounds()) == 10


def test_chips_go_on_five_boxes_and_can_be_cleared_and_repeated(at):
    at.choose("blackjack-six-deck")
    for name in ("Clear Bet", "Repeat Bet", "Deal"):
        expect(at.button(name)).to_be_disabled()

    at.bet(100, "Box 2")
    expect(at.group("Box 2")).to_contain_text("€100.00")
    at.press("Clear Bet")
    expect(at.group("Box 2")).not_to_contain_text("€")

    at.bet(1, "Box 1", "Box 5")
    at.bet(5, "Box 2", "Box 5", "Box 5")
    at.bet(25, "Box 3")
    at.bet(100, "Box 4")
    expect(at.group("Balance")).to_contain_text("€1,000.00")
    dealers_blackjack = "? ? ? ? ? T ? ? ? ? ? A"
    at.deal(dealers_blackjack)
    first = at.expect_verified()
    assert stakes(first) == {"1": 100, "2": 500, "3": 2500, "4": 10_000, "5": 1100}

    at.press("Repeat Bet")
    expect(at.group("Box 5")).to_contain_text("€11.00")
    assert at.cards("The table") == []
    at.deal(dealers_blackjack)
    second = at.expect_verified()
    assert second["id"] != first["id"]
    assert stakes(second) == stakes(first)


def test_a_chip_beyond_the_limit_or_the_balance_is_not_placed(visit, site):
    at = AtPlay(visit, site, site.admin.new_player(55_000)).choose("blackjack-european")
    expect(at.button("Bet on Box")).to_have_count(3)
    at.bet(100, *["Box 1"] * 6)
    expect(at.controls).to_contain_text("The most on one spot is €500.00.")
    at.press("Bet on Box 2")
    expect(at.controls).to_contain_text("Your balance does not cover that.")
    expect(at.controls).to_contain_text("Your bet is €500.00.")

    ok(site.admin.pay(at.player.id, "deposits", 5000))
    at.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(at.group("Balance")).to_contain_text("€600.00")
    at.press("Bet on Box 2")
    expect(at.controls).to_contain_text("Your bet is €600.00.")


def test_chips_in_yen_are_worth_a_whole_step(visit, site):
    at = AtPlay(visit, site, site.admin.new_player(currency="JPY")).choose("poker-caribbean")
    expect(at.group("Chips").get_by_role("button")).to_have_text(["100", "500", "2.5K", "10K"])
    at.press("¥2,500 chip")
    at.deal("?")
    expect(at.group("Balance")).to_contain_text("¥97,500")


def test_insurance_and_a_split_have_buttons_only_while_they_are_legal(at):
    shoe = at.start_blackjack("T A T 2345678 23456789 23456789")
    at.expect_actions("Insure €2.50", "Decline")
    assert at.cards("Dealer") == [card_name(shoe[1]), "face-down card"]
    expect(at.page.get_by_role("button", name="chip").or_(at.button("Bet on"))).to_have_count(0)

    at.press("Insure")
    at.expect_actions("Hit", "Stand", "Double €5.00", "Split €5.00")
    at.press("Split")
    at.expect_actions("Hit", "Stand")
    at.press("Stand")
    expect(at.group("Hand 1b")).to_have_attribute("aria-current", "true")
    at.press("Stand")
    assert stakes(at.expect_verified()) == {"1": 500, "1b": 500, "1-insurance": 250}


def test_what_the_balance_cannot_cover_has_no_button(visit, site):
    at = AtPlay(visit, site, site.admin.new_player(500))
    at.start_blackjack("T 7 T")
    at.expect_actions("Hit", "Stand", "Surrender")
    expect(at.controls).to_contain_text("You cannot double or split: your balance leaves €0.00.")
    at.press("Surrender")
    assert at.expect_verified()["paid"] == 250
    expect(at.controls).to_contain_text("Lost €2.50")
    expect(at.group("Net position")).to_contain_text("-€2.50")


def test_the_cards_that_are_picked_are_exchanged_for_their_fee(at):
    at.choose("poker-oasis").chip(5)
    names = [card_name(card) for card in at.deal("?")]
    expect(at.button("Exchange")).to_be_disabled()
    at.press(names[0], names[1], names[3], names[1])
    at.press("Exchange €10.00")
    at.expect_actions("Raise €10.00", "Fold")
    assert at.cards("Player") == [names[place] for place in (1, 2, 4, 10, 11)]
    at.press("Fold")
    assert stakes(at.expect_verified()) == {"ante": 500, "exchange": 1000}


def test_russian_poker_sells_cards_and_an_insurance_that_the_player_names(at):
    def trips_against_nothing(shoe):
        cards = list(islice(shoe, 11))
        mine = best_combination([*cards[:5], cards[10]])
        return mine == Combination.THREE_OF_A_KIND and not qualifies(cards[5:10])

    at.choose("poker-russian").chip(5)
    at.deal(trips_against_nothing)
    at.press("Buy a sixth card")
    at.expect_actions("Raise €10.00", "Fold", "Insure…")
    at.press("Insure", "Back")
    expect(at.button("Insure…")).to_be_focused()
    at.press("Insure")
    amount = at.page.get_by_role("textbox", name="Insurance")
    for refused in ("4", "21", "7.50", "seven"):
        amount.fill(refused)
        expect(at.button("Insure and raise")).to_be_disabled()
    amount.fill("12")
    at.press("Insure and raise €22.00")
    expect(at.group("Balance")).to_contain_text("€992.00")  # The insurance has won 24.00.
    expect(at.controls).to_contain_text("ante wins €5.00. Buying gives that up, and you can then")
    expect(at.controls).to_contain_text("lose the €15.00 of your ante and raise")
    at.press("Buy the dealer a card €5.00")
    assert stakes(at.expect_verified()) == {
        "ante": 500,
        "sixth-card": 500,
        "raise": 1000,
        "insurance": 1200,
        "dealers-card": 500,
    }


def test_the_rules_are_told_from_the_rule_set_that_is_served(at):
    def stingier(route):
        games = route.fetch().json()
        for game in games["items"]:
            if game["id"] == "blackjack-one-deck":
                game["rules"] |= {"blackjack_pays": [6, 5], "dealer_hits_soft_17": True}
                game["currency_limits"] = {"EUR": {"min": 1000, "max": 2000, "step": 500}}
        route.fulfill(json=games)

    at.choose("blackjack-one-deck")
    expect(at.group("The table")).to_contain_text("Blackjack pays 3 to 2")
    at.page.route("**/v1/games?*", stingier)
    at.page.reload()
    at.bet(5, "Box 1")
    expect(at.controls).to_contain_text("The least bet is €10.00.")
    expect(at.button("Deal")).to_be_disabled()
    at.press("Rules")
    for words in ("6 to 5", "hits soft 17", "€10.00 to €20.00 on each spot, in steps of €5.00"):
        expect(at.page.get_by_role("dialog")).to_contain_text(words)
