"""A player's page: dialogs that say what will happen and what did, banners, and the timeline."""

import pytest
from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from tests.api.http.routes.test_tables import Table
from tests.support.client import GAME, ok
from tests.support.site import Clock, Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """It is 03:30 on 2 January in Tokyo, which is still the gaming day of 1 January."""
    settings = Settings(time_zone="Asia/Tokyo", cutoff_hour=4)
    config = Config(tmp_path_factory.mktemp("data"), settings)
    with Site(config, Clock("2026-01-01T18:30:00Z")) as running:
        yield running


def begin(page, button, **fields):
    page.get_by_role("button", name=button, exact=True).first.click()
    fill(page, **fields)


def fill(page, **fields):
    for name, value in fields.items():
        field = page.locator(f"dialog [name={name}]")
        is_choice = field.evaluate("field => field.tagName") == "SELECT"
        (field.select_option if is_choice else field.fill)(value)


def foresees(page, text):
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text(text)


def confirm(page):
    page.locator("dialog form button").last.click()


def reports(page, text):
    expect(page.locator(".news")).to_contain_text(text)
    expect(page.locator(".news")).to_be_in_viewport()


def switch(site, scope, target, enabled):
    body = {"scope": scope, "target": target, "enabled": enabled, "reason": "the first reason"}
    ok(site.admin.send("PUT", "/v1/switches", json=body))


def test_a_timeline_tells_a_table_round_from_one_seat_by_gaming_day(site, visit):
    late, doubler = site.admin.new_player(), site.admin.new_player()
    table = Table(site, late, doubler)
    dealt = table.deal(late, doubler)
    ok(doubler.act(table.wait(31)["round"], "double"))
    site.clock.advance(hours=1)
    ok(site.admin.pay(late.id, "deposits", 500))

    page = visit(f"/players/{late.id}/timeline", key=site.admin.with_role("support").secret)
    timeline = page.get_by_role("region", name="Timeline")
    expect(timeline.locator("h3")).to_have_text(
        [f"Gaming day 2026-01-0{day} · times in Asia/Tokyo" for day in (2, 1)]
    )
    row = timeline.get_by_role("listitem").filter(has_text="Ran out of time")
    expect(row).to_contain_text("03:30:31")
    link = f"/rounds/{dealt['id']}?player={late.id}"
    expect(row.get_by_role("link")).to_have_attribute("href", link)
    (summary,) = site.admin.items("/v1/rounds", player=late.id)
    expect(timeline).to_contain_text(summary["outcome_text"])
    expect(timeline).not_to_contain_text("Double")
    page.goto(f"/players/{doubler.id}/timeline?topic=rounds")
    expect(timeline).to_contain_text("Chose “Double”; staked €10.00")
    expect(timeline).not_to_contain_text("out of time")


def test_limits_and_exclusions_say_what_they_will_change(site, visit):
    player = site.admin.new_player()
    limit = {"kind": "deposit", "period": "day", "amount": 5000}
    ok(site.admin.send("PUT", f"/v1/players/{player.id}/limits", json=limit))
    ok(site.admin.post(f"/v1/players/{player.id}/exclusions", {"days": 7}))
    site.clock.advance(seconds=11)
    page = visit(f"/players/{player.id}/protection", key=site.admin.secret)

    begin(page, "Set a limit")
    foresees(page, "not set, so nothing changes. The operator's limit of €50.00 stays in force")
    expect(page.locator("dialog form button").last).to_be_disabled()
    fill(page, requested_by="operator")
    foresees(page, "stays €50.00 for 24 hours, and then ends")
    confirm(page)
    reports(page, "The operator's deposit limit for a day is €50.00 until 2026-01-0")

    begin(page, "Lengthen", days="7")
    foresees(page, "adds less than a day. Days count from now: to add 7 days, enter 14")
    fill(page, days="14")
    foresees(page, "That adds 7 days")
    confirm(page)
    reports(page, "That added 7 days. The player is excluded until 2026-01-16")


def test_a_dialog_reads_again_before_it_acts(site, visit):
    player = site.admin.new_player(10_000)
    phone = {"width": 390, "height": 800}
    path = f"/players/{player.id}/payments?status=confirmed"
    page = visit(path, key=site.admin.secret, viewport=phone, refusals=[409])
    begin(page, "Reverse")
    foresees(page, "The balance goes from €100.00 to €0.00")
    ok(site.admin.pay(player.id, "withdrawals", 7000, pending=True))
    confirm(page)
    foresees(page, "Only €30.00 can be taken from the balance. The other €70.00 becomes a debt")
    assert player.account()["debt"] == 0
    confirm(page)
    reports(page, "is reversed. The balance is now €0.00. The player owes €70.00")
    begin(page, "Withdraw", amount="1", reference="out-2")
    confirm(page)
    expect(page.get_by_role("alert")).to_contain_text("has a debt of €70.00 to the house")

    page.goto(f"/games/{GAME}")
    begin(page, "Stop this game", reason="a second reason")
    switch(site, "game", GAME, False)
    confirm(page)
    reports(page, "Someone has already stopped")
    expect(page.get_by_role("alert")).to_contain_text("the first reason")
    switch(site, "game", GAME, True)


def test_support_is_shown_what_is_stopped_and_who_is_excluded(site, visit):
    stopped, excluded = site.admin.new_player(), site.admin.new_player()
    ok(site.admin.post(f"/v1/players/{excluded.id}/exclusions", {"days": 7}))
    switch(site, "player", stopped.id, False)
    page = visit("/players", key=site.admin.with_role("support").secret)
    for player, mark in ((excluded, "Excluded"), (stopped, "Stopped")):
        row = page.get_by_role("row", name=player.account()["external_id"])
        expect(row).to_contain_text(mark)
    row.get_by_role("link").click()
    expect(page.get_by_role("alert")).to_contain_text("This player's play is stopped")
    switch(site, "all", None, False)
    page.goto("/games")
    expect(page.get_by_role("alert")).to_contain_text("All play is stopped")
    switch(site, "all", None, True)
