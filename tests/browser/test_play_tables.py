import re
from types import SimpleNamespace

from playwright.sync_api import expect

from domain.games.catalogue import CATALOGUE
from tests.api.http.routes.test_tables import Table
from tests.support.client import ok
from tests.support.play_page import AtPlay, euros, outcome_on_the_page

PHONES = [{"width": 390, "height": 664}, {"width": 844, "height": 390}]

# Passes a stream on only once `held` has resolved, as a network that stalls would.
SILENCEABLE_STREAMS = """{
  const plain = fetch;
  window.fetch = async (...request) => {
    const answer = await plain(...request);
    if (!answer.url.endsWith("/stream")) return answer;
    const transform = async (chunk, stream) => (await window.held, stream.enqueue(chunk));
    return new Response(answer.body.pipeThrough(new TransformStream({ transform })));
  };
}"""


def at_the_lobby(visit, site, **options):
    at = AtPlay(visit, site, **options)
    at.game = CATALOGUE["blackjack-four-deck"]
    return at


def table_of(at):
    expect(at.button("Leave table")).to_be_visible()
    return SimpleNamespace(**ok(at.player.get(f"/v1/tables/{at.player.account()['table']}")))


def seats(at):
    return at.page.get_by_role("list", name="Seats").get_by_role("listitem")


def wait(site, seconds):
    site.clock.advance(seconds=seconds)
    site.run_timers()


def test_two_browsers_share_a_group_table(visit, site):
    host, friend = (
        at_the_lobby(visit, site),
        at_the_lobby(visit, site, refusals=[404], viewport=PHONES[0]),
    )
    host.press("New group table")
    code = host.group("Invite code").inner_text()
    host.page.close()
    host = at_the_lobby(visit, site, player=host.player)
    expect(host.group("Invite code")).to_have_text(code)
    friend.page.get_by_label("Invite code").fill("no-such-code")
    friend.press("Join group")
    expect(friend.page.get_by_role("alert")).to_contain_text("No open table has that invite code")
    expect(friend.page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    friend.page.get_by_label("Invite code").fill(code)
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
    expect(friend.controls).to_contain_text("Seat 1 has pressed Deal. Your bet is €5.00. It will")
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
    expect(at.controls).to_contain_text("Timed out (30 seconds allowed)")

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


def test_a_late_chip_is_under_a_clock_and_a_bet_that_the_house_clears_says_why(visit, site):
    other, player = site.admin.new_player(), site.admin.new_player()
    table = Table(site, other, player)
    site.clock.advance(seconds=30)
    table.bet_last(other, "T 789 789 T")
    site.clock.advance(seconds=27)
    at = at_the_lobby(visit, site, player=player, refusals=[409])
    clocks = at.page.get_by_role("timer")
    expect(clocks).to_have_text(re.compile(r"Cards are dealt in [0-3] s\s*Seat kept for 4 min"))
    at.chip(5)
    expect(at.controls).to_contain_text("will be dealt when the clock ends, unless you clear it")
    wait(site, 9)
    at.chip(5)
    expect(at.page.get_by_role("alert")).to_contain_text("Betting has closed")
    expect(clocks).to_contain_text("No more bets")
    at.press("Clear Bet")
    expect(at.controls).to_contain_text("Seat 1 is playing")
    wait(site, 30)
    expect(at.controls).to_contain_text("This round is over. You had no bet in it.")
    at.expect_cards_of(table.look(player)["round"])

    at.chip(25)
    expect(seats(at).last).to_have_text("You: €25.00")
    limit = {"kind": "loss", "period": "day", "amount": 2000}
    ok(player.send("PUT", f"/v1/players/{player.id}/limits", json=limit))
    wait(site, 60)
    expect(at.controls).to_contain_text("Your bet was not dealt")
    expect(at.controls).to_contain_text("loss limit of €20.00 in 24 hours")


def test_a_full_table_fits_a_phone_and_whoever_leaves_is_warned_and_told_the_result(visit, site):
    one, two, three = players = [site.admin.new_player() for _ in range(3)]
    table = Table(site, *players)
    table.deal(*players)
    wait(site, 30)
    at = at_the_lobby(visit, site, player=two)
    for phone in PHONES:
        at.page.set_viewport_size(phone)
        clocks = at.page.get_by_role("timer")
        for needed in (at.group("Dealer"), at.group("Hand 2"), clocks, at.group("Actions")):
            expect(needed).to_be_in_viewport(ratio=0.99)

    at.page.get_by_role("link", name="Lobby").click()
    expect(at.page.get_by_role("status").first).to_contain_text("It is your turn")
    expect(clocks).to_contain_text("This turn ends in")
    at.page.get_by_role("link", name="Go back to it").click()
    at.press("Leave table")
    expect(at.page.get_by_role("dialog")).to_contain_text("Your stake of €10.00 stays in the round")
    at.press("Leave anyway")
    expect(at.page.get_by_role("main")).to_contain_text("is still being played")
    at.page.reload()

    last = at_the_lobby(visit, site, player=one)
    expect(last.controls).to_contain_text("You did not choose in time")
    ended = ok(three.act(table.look(three)["round"], "stand"))
    ended = ok(two.get(f"/v1/rounds/{ended['id']}"))
    expect(at.page.get_by_role("main")).to_contain_text(outcome_on_the_page(ended))
    expect(at.group("Balance")).to_contain_text(euros(ended["balance"]))


def test_a_silent_stream_is_shown_as_lost_and_opened_again(visit, site):
    other, player = site.admin.new_player(), site.admin.new_player()
    table = Table(site, other, player)
    round_ = table.deal(other, player)
    at = at_the_lobby(visit, site, player=player)
    expect(at.controls).to_contain_text("Seat 1 is playing")
    at.page.add_init_script(SILENCEABLE_STREAMS)
    with at.page.expect_response("**/stream"):
        at.page.reload()

    at.page.evaluate("void (window.held = new Promise((resolve) => (window.letGo = resolve)))")
    ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "a fault"}))
    expect(at.controls).to_contain_text("The table is out of reach")
    at.page.evaluate("letGo()")
    expect(at.controls).to_contain_text(outcome_on_the_page(table.look(player)["round"]))
    expect(at.controls).not_to_contain_text("out of reach")
    expect(at.group("Balance")).to_contain_text("€1,000.00")


def test_the_lobby_tells_an_excluded_or_stopped_player(visit, site):
    player = site.admin.new_player()
    ok(player.post(f"/v1/players/{player.id}/exclusions", {"days": 7}), 201)
    stop = {"scope": "player", "target": player.id, "enabled": False, "reason": "an inquiry"}
    ok(site.admin.send("PUT", "/v1/switches", json=stop))
    lobby = at_the_lobby(visit, site, player=player).page.get_by_role("main")
    expect(lobby).to_contain_text("You are excluded from play until")
    expect(lobby).to_contain_text("The casino has stopped play on your account")
    assert [stop["reason"] for stop in player.items("/v1/stops")] == [None]
    assert site.admin.new_player().items("/v1/stops", player=player.id) == []
