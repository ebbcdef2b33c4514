import pytest
from playwright.sync_api import expect

from domain.games.catalogue import CATALOGUE
from tests.api.http.routes.test_tables import Table
from tests.support.busy_day import busy_day
from tests.support.client import ok
from tests.support.processes import pitledger
from tests.support.proof import key_of
from tests.support.site import forge

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def day(site):
    return busy_day(site)


@pytest.fixture(scope="module")
def support(site, day):
    return site.admin.with_role("support").secret


def cards_on(page):
    return page.get_by_role("group", name="The table").locator(".playing-card")


def test_support_settles_a_dispute_from_a_players_reference(site, visit, support, tmp_path):
    player = site.admin.new_player()
    round_ = player.finish(site.deal(player, "T 9 7 T"))
    page = visit("/", key=support)

    page.get_by_role("searchbox", name="Find").fill(player.account()["external_id"])
    page.keyboard.press("Enter")
    page.get_by_role("link", name=round_["id"][-8:]).first.click()
    expect(page.get_by_label("What happened")).to_have_text(
        "Box 1 lost €10.00: 17 against the dealer's 19"
    )
    expect(page.get_by_role("region", name="Movements")).to_contain_text("€990.00")
    expect(page.get_by_role("region", name="Fairness").get_by_label("Passed")).to_have_count(2)
    expect(page.get_by_role("button", name="Void round")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Receipt").click()

    download.value.save_as(receipt := tmp_path / "receipt.json")
    assert round_["id"] in pitledger("verify", receipt, "--key", key_of(site), check=True).stdout


def test_stepping_shows_the_cards_the_money_and_who_chose(site, visit, support):
    player = site.admin.new_player()
    round_ = player.finish(site.deal(player, "T 9 T T"))
    page = visit("/", key=support)
    page.get_by_role("searchbox", name="Find").fill(round_["id"].upper())
    page.keyboard.press("Enter")
    now = page.locator(".now")
    expect(now).to_contain_text("€1,010.00")
    expect(cards_on(page)).to_have_count(4)

    page.get_by_label("First step").click()
    expect(cards_on(page)).to_have_count(0)
    expect(now).to_contain_text("€1,000.00")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(cards_on(page)).to_have_count(2)
    page.get_by_label("Step back").click()
    expect(cards_on(page)).to_have_count(1)
    page.get_by_role("button", name="chooses stand Player").click()
    expect(now).to_contain_text("The player chooses stand")
    expect(now).to_contain_text("€990.00")


def test_every_game_and_a_shared_table_can_be_replayed(site, visit, support, day):
    rounds = [ok(site.admin.get(f"/v1/rounds/{each}")) for each in day.settled + day.at_tables]
    longest = {(r["game"], bool(r["table"])): r for r in sorted(rounds, key=lambda r: r["step"])}
    assert {game for game, _ in longest} >= set(CATALOGUE)
    page = visit("/rounds", key=support)
    for round_ in longest.values():
        page.get_by_role("searchbox", name="Find").fill(round_["id"])
        page.keyboard.press("Enter")
        if round_["table"]:
            page.get_by_role("search").get_by_role("link", name="seat 1").click()
        expect(page.locator(".page-head")).to_contain_text(round_["id"])
        expect(cards_on(page)).to_have_count(sum(len(hand["cards"]) for hand in round_["hands"]))
        expect(page.get_by_text("cards shown follow from the seeds")).to_be_visible()
        for _ in range(round_["step"]):
            page.keyboard.press("ArrowLeft")
        expect(cards_on(page)).to_have_count(0)


def test_an_admin_voids_an_open_round_and_the_reason_stays_text(site, visit):
    round_ = site.deal(player := site.admin.new_player())
    page = visit(f"/rounds/{round_['id']}", key=site.admin.secret)
    expect(page.get_by_text("Sealed until the round ends")).to_be_visible()
    page.get_by_role("button", name="Void round").click()
    expect(page.get_by_role("dialog")).to_contain_text("This returns €10.00. It cannot be undone")
    page.get_by_label("Reason").fill(MARKUP)
    page.get_by_role("dialog").get_by_role("button", name="Void round").click()

    expect(page.locator(".reason")).to_have_text(MARKUP)
    expect(page.locator(".now dl")).to_have_text("Returned€10.00Balance€1,000.00")
    expect(page.locator("body")).not_to_contain_text("taken back", ignore_case=True)
    page.get_by_role("button", name="records why").click()
    expect(page.locator(".now pre")).to_contain_text("<b>bold</b>")
    expect(page.locator("main img, main b")).to_have_count(0)
    assert player.account()["balance"] == 100_000


def test_a_void_is_not_called_a_failure_because_the_read_after_it_failed(site, visit):
    round_ = site.deal(site.admin.new_player(), "A 9 T 9")
    page = visit(f"/rounds/{round_['id']}", key=site.admin.secret, refusals=["failed"])
    page.get_by_role("button", name="Void round").click()
    page.get_by_label("Reason").fill("a fault")
    page.get_by_label("Approval reference").fill(" ")
    page.route("**/story", lambda route: route.abort())
    page.get_by_role("dialog").get_by_role("button", name="Void round").click()
    expect(page.locator(".news")).to_contain_text("The round is voided, but")
    assert ok(site.admin.get(f"/v1/rounds/{round_['id']}"))["status"] == "voided"


def test_a_void_names_its_debt_before_and_after_and_asks_again_if_it_changes(site, visit):
    player = site.admin.new_player(1000)
    round_ = site.deal(player, "A 9 T 9")
    page = visit(f"/rounds/{round_['id']}", key=site.admin.secret)
    expect(page.locator(".is-winner")).to_have_attribute("aria-label", "Hand 1")
    page.get_by_role("button", name="Void round").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("This returns €10.00 and takes back €25.00.")
    ok(site.admin.pay(player.id, "withdrawals", 2100))
    page.get_by_label("Reason").fill("a fault")
    dialog.get_by_role("button", name="Void round").click()
    expect(dialog).to_contain_text("leaves a debt of €11.00")
    assert player.account()["debt"] == 0

    dialog.get_by_role("button", name="Void round").click()
    expect(page.locator(".news")).to_contain_text("left a debt of €11.00")
    expect(page.get_by_label("What happened")).to_contain_text("left a debt of €11.00")
    expect(page.locator(".felt-result")).to_have_text("Void")
    expect(page.locator(".is-winner")).to_have_count(0)
    page.goto(f"/players/{player.id}/statement")
    expect(page.get_by_text("Box 1 won: blackjack, 3:2")).to_be_in_viewport()


def test_a_table_round_is_shown_for_a_chosen_player_and_its_address_keeps_the_step(
    site, visit, support
):
    slow, leaver = site.admin.new_player(), site.admin.new_player()
    table = Table(site, slow, leaver)
    round_ = table.deal(slow, leaver)
    ok(table.post(leaver, "leave"))
    table.wait(31)
    page = visit(f"/rounds/{round_['id']}", key=support)
    expect(page.get_by_text("2 players sat at this round")).to_be_visible()
    expect(cards_on(page)).to_have_count(0)

    page.get_by_role("link", name="Show this seat").last.click()
    expect(page.get_by_label("What happened")).to_contain_text("Left the table")
    expect(page.locator(".is-own")).to_contain_text("Box 2 · shown")
    page.get_by_role("button", name="Timed out (30 seconds allowed): for hand 1").click()
    page.wait_for_url("**&step=*")
    place = page.locator(".controls .count").inner_text()
    page.reload()
    expect(page.locator(".controls .count")).to_have_text(place)
    expect(page.locator(".now")).to_contain_text("Timed out")


def test_rounds_are_found_by_their_filters(visit, support, day):
    page = visit("/rounds", key=support, refusals=[404])
    page.get_by_label("Status").focus()
    page.keyboard.type("v")
    expect(page.get_by_role("link", name=day.voided_open[0][-8:]).first).to_be_visible()
    expect(page.get_by_role("link", name=day.left_open[0][-8:])).to_have_count(0)
    expect(page.get_by_label("Status")).to_be_focused()
    page.get_by_label("To gaming day").fill("2020-01-01")
    expect(page.get_by_text("No round matches")).to_be_visible()
    page.get_by_label("Player", exact=True).fill("nobody")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No player has that reference")).to_be_visible()
    page.goto(f"/rounds/{'f' * 32}")
    expect(page.get_by_text("There is no such round")).to_be_visible()


def test_a_forged_card_fails_both_checks(site, visit, support):
    player = site.admin.new_player()
    round_ = player.finish(site.deal(player, "T 9 T T"))
    forge(site.config, round_["id"], 4, lambda was: was.replace(round_["cards"][0], "2c"))
    page = visit(f"/rounds/{round_['id']}", key=support)
    expect(page.get_by_role("region", name="Fairness").get_by_label("Failed")).to_have_count(2)
    expect(page.get_by_role("alert")).to_contain_text("do not settle a dispute from them")
    expect(page.get_by_text("Event 4 is recorded as “2♣ to hand 1”")).to_be_visible()
    expect(page.get_by_role("button", name="Differs from the replay")).to_contain_text("2♣")
