import re
from types import SimpleNamespace

from playwright.sync_api import expect

from domain.games.catalogue import CATALOGUE
from tests.support.client import ok
from tests.support.play_page import AtPlay


def at_the_lobby(visit, site, **options):
    at = AtPlay(visit, site, **options)
    at.game = CATALOGUE["blackjack-four-deck"]
    return at


def table_of(at):
    expect(at.button("Leave table")).to_be_visible()
    return SimpleNamespace(**ok(at.player.get(f"/v1/tables/{at.player.account()['table']}")))


def seats(at):
    return at.page.get_by_role("list", name="Seats").get_by_role("listitem")


def test_two_browsers_share_a_group_table(visit, site):
    host, friend = at_the_lobby(visit, site), at_the_lobby(visit, site, refusals=[404])
    host.press("New group table")
    friend.page.get_by_label("Invite code").fill("no-such-code")
    friend.press("Join group")
    expect(friend.page.get_by_role("alert")).to_contain_text("No open table has that invite code")
    friend.page.get_by_label("Invite code").fill(host.group("Invite code").inner_text())
    friend.press("Join group")

    with host.page.expect_request("**/bet") as hosts_bet:
        for chip in (1, 5, 25, 100):
            host.chip(chip)
    hosts_seed = hosts_bet.value.post_data_json["client_seed"]
    friend.be_lucky("T T 789 789 789 T", table_of(friend), before=f"{hosts_seed},")
    friend.chip(100)
    friend.press("Clear Bet")
    expect(seats(friend)).to_have_text(["Seat 1: €131.00", "You: no bet"])
    friend.chip(5)
    host.press("Deal")
    expect(seats(friend)).to_have_text(["Seat 1: €131.00, ready", "You: €5.00"])
    expect(friend.page.get_by_role("timer")).to_contain_text("Cards are dealt in")
    friend.press("Deal")

    expect(friend.controls).to_contain_text("Seat 1 is playing")
    expect(friend.controls.get_by_role("button")).to_have_count(0)
    expect(host.group("Balance")).to_contain_text("€869.00")
    host.press("Stand")
    friend.page.reload()
    friend.press("Stand")
    rounds = host.expect_verified(), friend.expect_verified()
    assert rounds[0]["id"] == rounds[1]["id"]

    host.press("Repeat Bet")
    expect(seats(friend)).to_have_text(["Seat 1: €131.00", "You: no bet"])
    host.press("Leave table")
    expect(seats(friend)).to_have_text(["You: no bet"])
    expect(host.page.get_by_role("heading", name="Choose a game")).to_be_visible()


def test_the_clocks_deal_stand_and_free_the_seat_though_the_stream_was_cut(visit, site):
    ok(site.admin.new_player().post("/v1/tables", {"kind": "public"}))
    at = at_the_lobby(visit, site)
    at.page.route("**/stream", lambda cut_off: cut_off.fulfill(body=""), times=1)
    at.press("Sit down")
    at.be_lucky("T 789 789 T", table_of(at))
    at.chip(25)
    expect(seats(at)).to_have_text(["Seat 1: no bet", "You: €25.00"])

    site.clock.advance(seconds=61)
    site.run_timers()
    expect(at.page.get_by_role("timer")).to_have_text(re.compile(r"This turn ends in [23]\d s"))
    site.clock.advance(seconds=31)
    site.run_timers()
    assert at.expect_verified()["finished_by_house"]
    expect(at.controls).to_contain_text("The house chose for you")

    site.clock.advance(minutes=6)
    site.run_timers()
    expect(at.page.get_by_role("alert")).to_contain_text("You no longer have a seat")


def test_a_player_with_a_seat_may_play_alone_meanwhile(visit, site):
    at = at_the_lobby(visit, site)
    at.press("New private table")
    at.be_lucky("T 789 789 T", table_of(at))
    at.chip(5)
    at.press("Deal", "Stand")
    at.expect_verified()

    at.page.get_by_role("link", name="Lobby").click()
    at.start_blackjack()
    expect(at.button("Stand")).to_be_enabled()
    with at.page.expect_response("**/stream"):
        at.page.reload()
    at.press("Stand")
    assert at.expect_verified()["table"] is None


def test_a_private_table_has_no_clock_and_must_shuffle_with_the_players_seed(visit, site):
    def with_another_seed(route):
        route.continue_(post_data=route.request.post_data_json | {"client_seed": "other"})

    at = at_the_lobby(visit, site)
    at.page.route("**/bet", with_another_seed)
    at.press("New private table")
    at.chip(5)
    expect(seats(at)).to_have_text(["You: €5.00"])
    expect(at.page.get_by_role("timer")).to_have_count(0)
    at.press("Deal")
    expect(at.group("Dealer").get_by_role("img").first).to_be_visible()
    at.player.finish(at.rounds()[0])
    expect(at.page.get_by_role("alert")).to_contain_text("Your seed was left out of the shuffle")
