import json

import msgspec
import pytest
from playwright.sync_api import expect

from infra.config.settings import Config, Settings, read_settings
from tests.support.client import ok
from tests.support.play_page import AtPlay, outcome_on_the_page
from tests.support.site import Site

VARIANT = """
[games.six-five]
based_on = "blackjack-six-deck"
"""


@pytest.fixture(scope="module")
def strict_site(tmp_path_factory):
    settings = msgspec.convert({"protection": {"reality_check_minutes": 10}}, Settings)
    with Site(Config(tmp_path_factory.mktemp("data"), settings)) as running:
        yield running


def test_an_open_round_of_a_withdrawn_game_can_be_finished(visit, tmp_path):
    (tmp_path / "pitledger.toml").write_text(VARIANT)
    with Site(Config(tmp_path, read_settings(tmp_path))) as site:
        player = site.admin.new_player()
        ok(player.bet(game="six-five", client_seed=site.seed_for(player, "T 9 T T")))
    with Site(Config(tmp_path, Settings())) as site:
        at = AtPlay(visit, site, site.admin.sign_in(player.id), url=site.url)
        at.press("Stand")
        expect(at.controls).to_contain_text("Won €10.00")
        expect(at.group("Balance")).to_contain_text("€1,010.00")
        at.page.get_by_role("link", name="Lobby").click()
        expect(at.page.get_by_role("navigation", name="Games").get_by_role("link")).to_have_count(
            10
        )
        at.page.close()


def test_the_outcome_is_not_told_until_the_last_card_has_arrived(visit, site):
    at = AtPlay(visit, site, reduced_motion="no-preference").choose("blackjack-six-deck")
    at.bet(5, "Box 1")
    at.page.clock.install(time=0)
    at.page.clock.pause_at(60)
    at.deal("A 9 T 9")
    expect(at.controls).to_contain_text("Dealing…")
    expect(at.group("Balance")).to_contain_text("€1,000.00")
    at.page.clock.run_for(2000)
    expect(at.controls).to_contain_text("Won €7.50")
    expect(at.group("Balance")).to_contain_text("€1,007.50")


def test_a_guest_plays_for_fun(visit):
    page = visit("/play")
    page.get_by_role("button", name="Play for fun").click()
    expect(page.get_by_role("banner")).to_contain_text("Play money")
    page.get_by_role("link", name="Baccarat").click()
    page.get_by_role("button", name="Bet on Tie").click()
    page.get_by_role("button", name="Deal").click()
    expect(page.get_by_role("group", name="Fairness")).to_contain_text("Verified")


def test_without_guests_the_door_takes_only_a_players_token(visit, strict_site):
    page = visit("/play", url=strict_site.url, refusals=[401])
    page.get_by_role("button", name="Play for fun").click()
    expect(page.get_by_role("main")).to_contain_text("does not admit guests")
    for token, words in [
        ("nonsense", "That token is not known"),
        (strict_site.admin.secret, "That is a staff key"),
        ("жетон", "That token is not known"),
        (strict_site.admin.new_player().secret, "Choose a game"),
    ]:
        page.get_by_label("session token").fill(token)
        page.get_by_role("button", name="Enter").click()
        expect(page.get_by_role("main")).to_contain_text(words)


def test_a_round_is_resumed_after_a_reload_with_no_token_in_the_address(visit, site):
    at = AtPlay(visit, site)
    expect(at.group("Balance")).to_be_visible()
    assert at.page.url == f"{site.url}/play"
    at.start_blackjack()
    expect(at.button("Stand")).to_be_enabled()
    at.page.context.add_cookies([{"name": "any", "value": "cookie", "url": site.url}])
    at.page.goto("/play")
    with at.page.expect_request("**/actions") as sent:
        at.press("Stand")
    assert "cookie" not in sent.value.all_headers()
    at.expect_verified()


def lose_answers(page, path, times):
    keys = []

    def lose(route):
        keys.append(route.request.headers["idempotency-key"])
        answer = route.fetch()
        route.abort() if len(keys) <= times else route.fulfill(response=answer)

    page.route(path, lose)
    return keys


def test_a_lost_answer_is_asked_for_under_the_same_key(visit, site):
    at = AtPlay(visit, site, refusals=["failed"])
    keys = lose_answers(at.page, "**/v1/rounds", times=4)
    at.start_blackjack()
    expect(at.controls).to_contain_text("No answer yet")
    assert at.cards("The table") == []
    expect(at.group("Balance")).to_contain_text("€1,000.00")
    at.press("Ask again", "Stand")
    at.expect_verified()
    assert (len(keys), len(set(keys)), len(at.rounds())) == (5, 1, 1)


def test_a_request_that_hangs_or_a_dropped_network_leaves_no_balance_shown_as_true(visit, site):
    at = AtPlay(visit, site, refusals=["failed"]).choose("blackjack-six-deck")
    at.bet(5, "Box 1")
    hung = []
    at.page.route("**/v1/rounds", lambda route: hung.append(route.fetch()), times=2)
    at.page.clock.install()
    at.deal()
    expect(at.controls).to_contain_text("Waiting for the casino")
    expect(at.group("Balance")).to_contain_text("Last known balance€1,000.00")
    while not at.button("Ask again").is_visible():
        at.page.clock.fast_forward(3000)
        at.page.wait_for_timeout(300)

    at.page.route("**/visit", lambda route: route.abort())
    at.press("Ask again")
    expect(at.controls).to_contain_text("may be out of date")
    expect(at.group("Balance")).to_contain_text("Last known balance€995.00")
    at.page.unroute("**/visit")
    at.press("Ask again")
    expect(at.group("Balance")).to_have_text("Balance€995.00")
    at.press("Stand")
    at.expect_verified()
    assert (len(hung), len(at.rounds())) == (2, 1)


def test_a_new_token_takes_up_a_bet_that_got_no_answer(visit, site):
    at = AtPlay(visit, site, refusals=["failed", 401])
    lose_answers(at.page, "**/v1/rounds", times=4)
    at.start_blackjack()
    expect(at.controls).to_contain_text("No answer yet")
    ok(site.admin.send("DELETE", f"/v1/players/{at.player.id}/sessions/{at.player.session}"))
    at.press("Ask again")
    at.player = site.admin.sign_in(at.player.id)
    at.page.get_by_label("session token").fill(at.player.secret)
    at.press("Enter", "Stand")
    at.expect_verified()
    assert len(at.rounds()) == 1


def test_a_bet_whose_answer_a_reload_cut_off_is_still_verified(visit, site):
    at = AtPlay(visit, site, refusals=["failed"]).choose("baccarat")
    lose_answers(at.page, "**/v1/rounds", times=1)
    at.bet(5, "Tie")
    with at.page.expect_event("requestfailed"):
        at.press("Deal")
    at.page.reload()
    at.expect_verified()
    assert len(at.rounds()) == 1


def test_a_double_click_takes_one_card_however_quick_the_server(visit, site):
    at = AtPlay(visit, site)
    at.start_blackjack("234 789 234 ? 234")
    at.button("Hit").hover()
    for click_count in (1, 2):
        expect(at.button("Hit")).to_be_enabled()
        at.page.mouse.down(click_count=click_count)
        at.page.mouse.up(click_count=click_count)
        expect(at.group("Hand 1").get_by_role("img")).to_have_count(3)
    at.press("Stand")
    assert len(at.expect_verified()["hands"][0]["cards"]) == 3


def test_a_round_that_moved_on_elsewhere_is_shown_as_it_stands(visit, site):
    at = AtPlay(visit, site, refusals=[409])
    at.start_blackjack()
    expect(at.button("Hit")).to_be_enabled()
    at.player.finish(at.rounds()[0])
    at.press("Hit")
    at.expect_verified()


def test_limits_exclusion_and_an_ended_session_are_told_in_plain_words(visit, site):
    at = AtPlay(visit, site, refusals=[401, 409]).choose("baccarat")
    own = f"/v1/players/{at.player.id}"
    limit = {"kind": "stake", "period": "week", "amount": 300}
    ok(at.player.send("PUT", f"{own}/limits", json=limit))
    at.bet(5, "Tie")
    at.press("Deal")
    expect(at.controls).to_contain_text("your stake limit of €3.00 in 7 days. You have €3.00 left")

    ok(at.player.post(f"{own}/exclusions", {"days": 40}))
    at.press("Deal")
    expect(at.controls).to_contain_text("You are excluded from play until 2026-02-10 12:00 UTC")

    ok(site.admin.send("DELETE", f"{own}/sessions/{at.player.session}"))
    at.press("Deal")
    expect(at.page.get_by_role("main")).to_contain_text("Your session has ended")
    assert at.player.secret not in at.page.evaluate("JSON.stringify(sessionStorage)")


def test_a_reality_check_waits_for_the_round_and_must_be_answered(visit, strict_site):
    at = AtPlay(visit, strict_site, url=strict_site.url)
    at.start_blackjack("T 9 7 T")
    expect(at.button("Stand")).to_be_enabled()
    strict_site.clock.advance(minutes=11)
    at.page.reload()
    expect(at.group("Session time")).to_contain_text("0:11:")
    at.press("Stand")

    check = at.page.get_by_role("dialog", name="Reality check")
    expect(check).to_contain_text("Net position-€5.00")
    at.page.keyboard.press("Escape")
    at.press("Keep playing")
    expect(check).to_have_count(0)
    assert not ok(at.player.get(f"/v1/players/{at.player.id}/visit"))["reality_check_due"]

    at.press("Sign out")
    at.page.get_by_role("dialog").get_by_role("button", name="Sign out").click()
    expect(at.button("Play for fun")).to_be_visible()
    assert at.player.get("/v1/me").status_code == 401


def test_history_shows_a_past_round_and_gives_its_receipt(visit, site):
    at = AtPlay(visit, site)
    at.start_blackjack()
    at.press("Stand")
    round_ = at.expect_verified()
    at.page.get_by_role("link", name="Lobby").click()
    at.press("History", "Six-Deck Blackjack")
    at.page.reload()
    at.expect_cards_of(round_)
    past = at.page.get_by_role("dialog", name="History")
    expect(past).to_contain_text(outcome_on_the_page(round_))
    expect(past).to_contain_text("2026-01-01 12:00 UTC")
    with at.page.expect_download() as download:
        at.press("Receipt")
    receipt = json.loads(download.value.path().read_text())
    assert receipt["round"] == round_["id"]

    at.page.go_back()
    expect(at.page.get_by_role("region", name="Your rounds")).to_be_visible()
    at.page.go_back()
    expect(past).to_have_count(0)
    at.page.go_back()
    expect(at.page.get_by_role("heading", name="Six-Deck Blackjack")).to_be_visible()


def test_a_round_that_is_voided_while_it_is_on_show_tells_of_the_debt(visit, site):
    at = AtPlay(visit, site, site.admin.new_player(500))
    at.start_blackjack("T 9 T 9")
    at.press("Stand")
    round_ = at.expect_verified()
    ok(site.admin.pay(at.player.id, "withdrawals", 1000))
    ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "a fault"}))
    at.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(at.controls).to_contain_text("a debt of €5.00")
    expect(at.group("Box 1")).to_contain_text("Void")


def test_a_guest_is_asked_before_signing_out_and_every_tab_is_told_the_truth(visit):
    page = visit("/play")
    page.get_by_role("button", name="Play for fun").click()
    page.get_by_role("button", name="Sign out").click()
    question = page.get_by_role("dialog", name="Sign out?")
    expect(question).to_contain_text("play money and your history are gone")
    other = page.context.new_page()
    token = page.evaluate("JSON.parse(sessionStorage['pitledger-play']).token")
    other.goto(f"/play#token={token}")
    expect(other.get_by_role("heading", name="Choose a game")).to_be_visible()

    question.get_by_role("button", name="Sign out").click()
    for tab in (page, other):
        expect(tab.get_by_role("main")).to_contain_text("its play money and history went with it")
