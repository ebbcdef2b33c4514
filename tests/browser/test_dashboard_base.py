"""What all of the dashboard relies on: deadlines, Back, the end of a sign-in, and formats."""

from playwright.sync_api import expect

from tests.support.client import ok


def test_a_request_that_hangs_ends_in_words_and_can_be_tried_again(site, visit):
    page = visit("/audit/keys", key=site.admin.secret, refusals=["failed"])
    expect(page.get_by_text("In force").first).to_be_visible()
    page.clock.install()
    hanging = []
    page.route("**/v1/audit?*", lambda route: hanging.append(route), times=1)
    with page.expect_request("**/v1/audit?*"):
        page.get_by_role("link", name="Trail").click()
    page.clock.fast_forward(17_000)
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer in time")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("cell", name="Key created").first).to_be_visible()


def test_back_returns_to_the_same_place_in_a_long_list(site, visit):
    player = site.admin.new_player()
    for _ in range(160):
        bets = [{"spot": "banker", "amount": 100}]
        ok(player.bet(game="baccarat", bets=bets))
    page = visit(f"/rounds?player={player.id}", key=site.admin.secret)
    rows = page.locator("tbody tr")
    for shown in (100, 150):
        page.get_by_role("button", name="Show more").click()
        expect(rows).to_have_count(shown)
    link = rows.nth(139).get_by_role("link").first
    name = link.inner_text()
    link.click()
    expect(page.get_by_role("region", name="Fairness")).to_be_visible()
    page.go_back()
    expect(rows).to_have_count(150)
    expect(page.get_by_role("link", name=name)).to_be_in_viewport()
    page.reload()
    expect(rows).to_have_count(150)


def test_signing_out_and_a_revoked_key_clear_every_tab(site, visit):
    name = site.admin.new_player().account()["external_id"]
    key = ok(site.admin.post("/v1/keys", {"role": "support", "name": "desk"}))
    page = visit("/players", key=key["key"], refusals=[401])
    expect(page.get_by_text(name)).to_be_visible()
    other = page.context.new_page()
    other.goto("/players")
    expect(other.get_by_text(name)).to_be_visible()

    page.get_by_label("Sign out").click()
    expect(other.get_by_role("status")).to_contain_text("You signed out in another tab")
    expect(other.get_by_text(name)).to_have_count(0)

    page.get_by_label("Staff key").fill(key["key"])
    page.keyboard.press("Enter")
    for tab in (page, other):
        expect(tab.get_by_text(name)).to_be_visible()
    ok(site.admin.send("DELETE", f"/v1/keys/{key['id']}"))
    page.evaluate("() => document.querySelector('nav a[href=\"/rounds\"]')?.click()")
    for tab in (page, other):
        expect(tab.get_by_role("status")).to_contain_text("revoked")
        expect(tab.get_by_text(name)).to_have_count(0)


def test_a_new_currency_has_its_decimals_and_a_danish_browser_one_format(site, visit):
    page = visit("/rounds?status=open", key=site.admin.secret, locale="da-DK")
    expect(page.get_by_text("No round matches")).to_be_visible()
    page.wait_for_load_state("networkidle")
    site.deal(site.admin.new_player(currency="HUF"))
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator("tbody tr")).to_contain_text("HUF 10.00")

    player = site.admin.new_player(currency="JPY")
    player.finish(site.deal(player, "T 9 7 T", 16_000))
    page.goto("/reports/revenue")
    totals = page.get_by_role("region", name="Totals").first.get_by_role("row", name="JPY")
    expect(totals.get_by_role("cell").nth(4)).to_have_text("JP¥16,000")
    rows = page.get_by_role("region", name="Gaming revenue").get_by_role("row", name="JP¥")
    expect(rows.locator(".point")).to_have_text("JP¥16,000")


def test_a_casino_without_wallets_is_not_asked_about_them(site, visit):
    page = visit("/wallets", key=site.admin.secret)
    expect(page.get_by_text("No wallet is set up")).to_be_visible()
    page.get_by_role("link", name="Rounds").click()
    expect(page.get_by_label("Status")).to_be_visible()
    expect(page.get_by_role("link", name="Wallets")).to_have_count(0)
    expect(page.get_by_label("Wallet", exact=True)).to_have_count(0)
