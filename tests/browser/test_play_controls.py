"""The buttons at /play say all that they take, keep their places, and stay in view."""

import re
from itertools import islice

from playwright.sync_api import expect

from domain.games.catalogue import CATALOGUE
from domain.games.poker import qualifies
from tests.support.client import ok
from tests.support.play_page import AN_OPEN_ROUND, AtPlay, card_name

PHONE, PHONE_ON_ITS_SIDE = {"width": 390, "height": 750}, {"width": 844, "height": 390}


def limit_losses(at, amount):
    limit = {"kind": "loss", "period": "day", "amount": amount}
    ok(at.player.send("PUT", f"/v1/players/{at.player.id}/limits", json=limit))


def money_moved_by(at, button):
    """What pressing it staked, and what is held afterwards."""

    def staked():
        return ok(at.player.get(f"/v1/players/{at.player.id}/visit"))["staked"]

    before = staked()
    with at.page.expect_response(lambda response: response.request.method == "POST"):
        at.page.get_by_role("button", name=button, exact=True).click()
    return staked() - before, at.player.account()["reserved"]


def trips_against_a_dealer_who_qualifies(shoe):
    cards = list(islice(shoe, 10))
    return len({card[0] for card in cards[:3]}) == 1 and qualifies(cards[5:])


def test_each_button_takes_what_it_says(visit, site):
    at = AtPlay(visit, site).choose("poker-russian")
    at.bet(5, "Ante")
    at.be_lucky(trips_against_a_dealer_who_qualifies)
    assert money_moved_by(at, "Deal €10.00 +€20.00 held") == (1000, 2000)
    at.press("Insure")
    at.page.get_by_role("textbox", name="Insurance").fill("30")
    assert money_moved_by(at, "Insure and raise €50.00") == (5000, 0)
    at.expect_verified()
    expect(at.group("The table").get_by_text("Wins", exact=True)).to_have_count(1)
    expect(at.button("Repeat Bet")).to_have_text("Repeat Bet €10.00 +€20.00 held")

    at.page.get_by_role("link", name="Lobby").click()
    at.choose("poker-oasis").chip(5)
    at.press(*map(card_name, at.deal("?")[:5]))
    assert money_moved_by(at, "Exchange and raise €15.00") == (1500, 0)

    at.page.get_by_role("link", name="Lobby").click()
    at.choose("baccarat").bet(25, "Tie", "Banker pair")
    assert money_moved_by(at, "Deal €50.00") == (5000, 0)


def test_what_a_limit_or_an_exclusion_bars_is_named(visit, site):
    at = AtPlay(visit, site, refusals=[409]).choose("poker-oasis")
    limit_losses(at, 2000)
    at.bet(5, "Ante")
    at.press("Deal")
    expect(at.page.get_by_role("alert")).to_have_text(
        "An ante of €10.00 needs €30.00, as €20.00 is held for the raise."
        " That would pass your loss limit of €20.00 in 24 hours. You have €20.00 left."
    )

    at.press("Clear Bet")
    at.chip(5)
    at.press(*map(card_name, at.deal("?")[:2]))
    expect(at.button("Exchange")).to_be_disabled()
    expect(at.controls).to_contain_text(
        "You cannot exchange 2 cards: your loss limit of €20.00 in 24 hours leaves €5.00."
    )

    ok(at.player.post(f"/v1/players/{at.player.id}/exclusions", {"days": 1}))
    at.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(at.controls).to_contain_text("You cannot exchange: you are excluded from play")
    at.press("Fold")
    expect(at.controls).to_contain_text("You are excluded from play until 2026-01-02 12:00 UTC")


def overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_five_boxes_on_a_phone_keep_the_dealer_the_hand_and_the_buttons_in_place(visit, site):
    at = AtPlay(visit, site, viewport=PHONE).choose("blackjack-six-deck")
    for viewport in (PHONE, PHONE_ON_ITS_SIDE):
        at.page.set_viewport_size(viewport)
        at.bet(100, *(f"Box {box}" for box in "12345"))
        deal = at.button("Deal").bounding_box()
        at.press(*["Bet on Box 1"] * 5)
        expect(at.page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        assert at.button("Deal").bounding_box() == deal

        at.press("Clear Bet")
        at.bet(1, *(f"Box {box}" for box in "12345"))
        low = "23456789"
        at.deal(f"T {low} {low} {low} {low} 789 T ? ? ? ? ? {low} {low}")
        stand = at.button("Stand").bounding_box()
        at.press("Split")
        for box in ("1", "1b", *"2345"):
            expect(at.group(f"Hand {box}")).to_have_attribute("aria-current", "true")
            for part in (at.group("Dealer"), at.group(f"Hand {box}"), at.button("Stand")):
                expect(part).to_be_in_viewport(ratio=0.99)
            assert at.button("Stand").bounding_box() == stand
            actions = [each.bounding_box() for each in at.controls.get_by_role("button").all()]
            at.press("Stand")
        at.expect_verified()
        for name in ("Deal", "Repeat Bet"):
            assert not any(overlap(at.button(name).bounding_box(), each) for each in actions)
        assert at.page.evaluate("document.documentElement.scrollWidth") == viewport["width"]


def test_a_round_of_each_family_is_played_by_keyboard_alone(visit, site):
    at = AtPlay(visit, site)

    def key_to(name, role="button"):
        target = at.page.get_by_role(role, name=re.compile(f"^{name}"))
        expect(target).to_be_enabled()
        for _ in range(40):
            at.page.keyboard.press("Tab")
            if target.evaluate("(target) => target === document.activeElement"):
                return at.page.keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {name}")

    for game, spot, shoe, moves in [
        ("blackjack-open", "Box 5", AN_OPEN_ROUND, ["Stand"]),
        ("poker-caribbean", "Ante", "?", ["Raise"]),
        ("baccarat", "Tie", "?", []),
    ]:
        at.game = CATALOGUE[game]
        key_to(at.game.title, "link")
        key_to(f"Bet on {spot}")
        at.be_lucky(shoe)
        key_to("Deal")
        for move in moves:
            expect(at.controls).to_be_focused()
            key_to(move)
        at.expect_verified()
        key_to("Lobby", "link")
