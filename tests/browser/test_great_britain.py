"""The British preset, as a player and as staff meet it."""

import pytest
from playwright.sync_api import expect

from infra.config.settings import Config
from tests.api.http.routes.test_great_britain import ask_to_raise
from tests.api.http.routes.test_protection import exclude, only_limit, settings
from tests.browser.test_players import begin, confirm, fill, foresees, reports
from tests.support.client import ok
from tests.support.play_page import AtPlay
from tests.support.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    british = settings(jurisdiction="great-britain", time_zone="Europe/London")
    with Site(Config(tmp_path_factory.mktemp("data"), british)) as running:
        yield running


def test_a_player_confirms_a_raised_limit_and_chooses_a_reality_check(site, visit):
    player = site.admin.new_player(currency="GBP")
    ask_to_raise(player)
    at = AtPlay(visit, site, player)
    main = at.page.get_by_role("main")
    expect(main).to_contain_text("raise your daily deposit limit from £10.00 to £50.00")
    expect(main).to_contain_text("unless you confirm the change, which you can do from")
    expect(at.button("Raise it to £50.00")).to_have_count(0)
    site.clock.advance(hours=24)
    at.page.reload()
    at.press("Keep playing")
    at.page.get_by_label("Remind me").select_option("20")
    at.press("Save")
    expect(main).to_contain_text("Play pauses every 20 minutes")
    at.press("Raise it to £50.00")
    expect(main).to_contain_text("Your daily deposit limit is £50.00.")
    assert only_limit(player)["amount"] == 5000


def test_a_self_excluded_player_asks_to_return(site, visit):
    player = site.admin.new_player(currency="GBP")
    ok(exclude(player, player, days=200))
    at = AtPlay(visit, site, player, viewport={"width": 390, "height": 700})
    main = at.page.get_by_role("main")
    expect(main).to_contain_text("goes on after that unless you ask to return")
    expect(at.button("Ask to return")).to_have_count(0)
    site.clock.advance(hours=200 * 24)
    site.admin.sign_in(player.id)
    at.page.reload()
    at.press("Ask to return")
    at.page.get_by_role("dialog").get_by_role("button", name="Ask to return").click()
    expect(main).to_contain_text("You have asked to return. You stay excluded from play until")


def test_staff_are_told_what_awaits_the_player_and_record_a_request_to_return(site, visit):
    player = site.admin.new_player(currency="GBP")
    ask_to_raise(player)
    path = f"/players/{player.id}/protection"
    page = visit(path, key=site.admin.secret)
    begin(page, "Exclude", days="30")
    foresees(page, "That is a time-out")
    fill(page, days="200")
    foresees(page, "That is a self-exclusion")
    confirm(page)
    reports(page, "and until they ask to return")
    expect(page.get_by_role("button", name="End the exclusion")).to_have_count(0)
    page.close()

    site.clock.advance(hours=200 * 24)
    page = visit(path, key=site.admin.secret)
    begin(page, "Set a limit", amount="50")
    foresees(page, "Only the player can confirm this change")
    page.keyboard.press("Escape")
    begin(page, "Record a request to return", reason="asked by telephone")
    confirm(page)
    reports(page, "The self-exclusion ends in 24 hours")
    expect(page.get_by_role("region", name="Exclusion")).to_contain_text("The wait ends")
    page.get_by_role("link", name="Timeline").click()
    expect(page.get_by_role("main")).to_contain_text("Looser limit asked for")
