import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from domain.games.rule_set import Limits
from infra.commands.house import publish_rules
from tests.support.client import GAME, ok, refused
from tests.support.proof import play


@pytest.mark.parametrize(
    ("path", "what"), [(f"/games/{GAME}", "this game"), ("/games", "all play")]
)
def test_play_is_stopped_and_resumed_with_a_reason(site, visit, path, what):
    player, page = site.admin.new_player(), visit(path, key=site.admin.secret)

    def switch(verb, reason):
        page.get_by_role("button", name=f"{verb} {what}").click()
        page.get_by_label("Reason").fill(reason)
        page.keyboard.press("Enter")

    switch("Stop", "<b>a new shoe</b>")
    expect(page.get_by_role("alert")).to_contain_text("<b>a new shoe</b>")
    refused(player.bet(), 409, "game-disabled")
    switch("Resume", "the shoe is in")
    expect(page.get_by_role("button", name=f"Stop {what}")).to_be_visible()
    expect(page.get_by_text("Stopped", exact=True)).to_have_count(0)
    ok(player.bet())


def test_a_games_return_is_plotted_inside_the_reports_band(site, visit):
    play(site, 5)
    (row,) = (row for row in site.report("game-performance")["rows"] if row["game"] == "baccarat")
    page = visit("/games", key=site.admin.with_role("operator").secret)
    listed = page.get_by_role("row", name="Baccarat")
    expect(listed).to_contain_text(f"{row['actual_percent']:.2f}%")
    listed.get_by_role("link").click()
    page.get_by_role("img", name="The return has reached").wait_for()
    drawn = page.wait_for_function(
        "() => Chart.getChart(document.querySelector('canvas'))"
        "?.data.datasets.map((set) => set.data.at(-1))"
    )
    names = ("actual", "theoretical", "high", "low")
    assert drawn.json_value() == [row[f"{name}_percent"] for name in names]
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)


def test_support_reads_each_versions_rules_and_limits_but_not_the_books(site, visit):
    rule_sets = site.pit.settings.rule_sets()
    raised = replace(rule_sets["poker-oasis"], limits=Limits(500, 20_000, 100))
    site.run(publish_rules(site.pit, rule_sets | {raised.game: raised}))
    site.admin.new_player()
    page = visit("/games", key=site.admin.with_role("support").secret)
    page.get_by_role("link", name="Oasis Poker").click()
    expect(page.get_by_role("main")).to_contain_text("exchange one to five cards")
    limits = page.get_by_label("Limits", exact=True)
    expect(limits).to_contain_text("€200.00")
    expect(page.get_by_label("Rule sets")).to_contain_text("limits.min = 500")
    page.get_by_role("link", name="Version 1").click()
    expect(limits).to_contain_text("€500.00")
    expect(page.get_by_label("Return to players")).to_have_count(0)
