"""The compliance desk's pages, as an officer and two admins use them."""

import pytest
from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from tests.support.client import GAME, ok
from tests.support.desk import LOSS, baccarat, cases_of, played, second_admin
from tests.support.site import Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = Settings(approvals={"adjustment_over": 100_000})
    with Site(Config(tmp_path_factory.mktemp("data"), settings)) as running:
        yield running


def send(page, label, confirm=None, **fields):
    page.get_by_role("button", name=label, exact=True).click()
    dialog = page.get_by_role("dialog")
    for name, text in fields.items():
        dialog.locator(f"[name={name}]").fill(text)
    dialog.get_by_role("button", name=confirm or label, exact=True).click()


def test_an_officer_takes_a_case_from_the_queue_and_closes_it(site, visit):
    player = site.admin.new_player()
    round_ = baccarat(player, banker=30_000, player=30_000)
    cases_of(site, player)
    page = visit("/cases", key=site.admin.with_role("compliance").secret)
    expect(page.get_by_role("region", name="Cases")).to_contain_text("came to €600.00 in 7 days")
    page.get_by_role("link", name="Offsetting bets").click()
    evidence = page.get_by_role("region", name="Evidence").last
    expect(evidence.get_by_role("link")).to_have_attribute(
        "href", f"/rounds/{round_['id']}?player={player.id}"
    )
    expect(evidence).to_contain_text("Staked €600.00")
    send(page, "Take the case")
    expect(page.get_by_role("button", name="Give it up")).to_be_visible()
    send(page, "Add a note", text="<b>Asked</b> for papers")
    expect(page.get_by_role("region", name="Notes").last).to_contain_text("<b>Asked</b> for papers")
    send(page, "Close the case")
    expect(page.locator(".facts")).to_contain_text("No action was needed")
    send(page, "Erase the text", "Erase for good", reason="Request 12")
    expect(page.get_by_text("This text has been erased")).to_be_visible()


def test_support_opens_a_complaint_and_is_offered_no_laundering_case(site, visit):
    player = site.admin.new_player(200_000)
    assert cases_of(site, player)
    page = visit(f"/players/{player.id}/cases", key=site.admin.with_role("support").secret)
    expect(page.get_by_text("There is no case to show")).to_be_visible()
    send(page, "Open a case", text="Rang about a late payout")
    expect(page.get_by_role("heading", name="Interaction")).to_be_visible()
    expect(page.get_by_role("button", name="Close the case")).to_have_count(0)


def test_an_incident_is_previewed_by_one_admin_and_approved_by_another(site, visit):
    player = site.admin.new_player(1000)
    played(site, player, LOSS)
    page = visit(
        f"/incidents?game={GAME}&from=2026-01-01T11:00&to=2026-01-01T13:00", key=site.admin.secret
    )
    told = "1 round in EUR: €10.00 of stakes returned, €0.00 of payouts taken back."
    expect(page.get_by_text(told)).to_be_visible()
    send(page, "Void these rounds", reason="Wrong totals")
    expect(page.locator(".news")).to_contain_text("Nothing has been done yet")
    assert player.account()["balance"] == 0

    page = visit("/approvals", key=second_admin(site).secret)
    send(page, "Approve", "Approve the request")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    page.get_by_role("link", name="Incidents", exact=True).click()
    expect(page.get_by_text("1 round voided", exact=True)).to_be_visible()
    assert player.account()["balance"] == 1000


def test_a_new_admin_key_is_shown_at_once_and_can_be_taken_back(site, visit):
    page = visit("/audit/keys", key=site.admin.secret)
    page.get_by_role("button", name="Create a key").click()
    page.get_by_label("Role").select_option("admin")
    page.locator("[name=name]").fill("night desk")
    page.get_by_role("dialog").get_by_role("button", name="Create a key").click()
    expect(page.get_by_role("dialog")).to_contain_text("does not work until a second admin")
    expect(page.locator("dialog pre")).to_contain_text("plk_")
    page.goto("/approvals")
    send(page, "Take back", "Take back the request")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert ok(site.admin.get("/v1/approvals"))["items"][0]["status"] == "rejected"
