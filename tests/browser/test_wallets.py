"""The dashboard, for accounts whose money an operator's own wallet keeps."""

import re

import pytest
from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from tests.browser.test_records import command, download, follow, shows
from tests.support.client import fresh, ok
from tests.support.site import Site
from tests.support.wallet import LOSS, WIN, Wallet, answers, settled, transfers

DISABLED = answers(400, b'{"meta": {"api_code": "110"}}')
TOO_LITTLE = answers(400, b'{"meta": {"api_code": "100"}}')


@pytest.fixture(scope="module")
def wallets():
    with Wallet("north") as north, Wallet("south") as south:
        yield north, south


@pytest.fixture(scope="module")
def site(tmp_path_factory, wallets):
    north, south = wallets
    settings = Settings(wallets=north.settings() | south.settings())
    with Site(Config(tmp_path_factory.mktemp("data"), settings)) as running:
        yield running


@pytest.fixture
def wallet(wallets):
    yield wallets[0]
    wallets[0].mend()


def test_an_admin_retries_or_settles_the_wins_that_a_wallet_refused(site, visit, wallet):
    wallet.fail(DISABLED, "win")
    players = [wallet.new_player(site.admin) for _ in range(3)]
    rounds = [settled(site, player, WIN) for player in players]
    page = visit(f"/rounds/{rounds[0]['id']}", key=site.admin.secret)
    shows(page, "The player is still owed €20.00")
    page.goto("/")
    alert = page.get_by_role("listitem").filter(has_text="3 refused by it")
    alert.get_by_role("link", name="Wallets").click()
    health = page.get_by_role("region", name="north")
    expect(health).to_contain_text("€60.00")
    shows(page, "The wallet says that the player’s account is disabled.")

    support = ok(site.admin.post("/v1/keys", {"role": "support", "name": "desk"}))
    desk = visit("/wallets", key=support["key"])
    shows(desk, players[0].external_id)
    expect(desk.get_by_role("button", name="Retry")).to_have_count(0)

    command(page, "Retry", reason="too early")
    shows(page, "The transfer was refused.")
    wallet.mend()
    command(page, "Retry", reason="enabled again")
    shows(page, "The transfer is now delivered.")
    expect(health).to_contain_text("€40.00")
    expect(page.get_by_role("row", name=players[2].external_id)).to_have_count(0)

    page.get_by_role("button", name="Settle by hand").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("This moves no money at the wallet")
    page.get_by_role("button", name="Cancel").click()
    command(page, "Settle by hand", reason="paid by bank transfer")
    expect(health).to_contain_text("€20.00")
    command(page, "Retry all", reason="enabled again")
    shows(page, "Queued again: 1 transfer.")
    shows(page, "Nothing is stuck")
    expect(health).to_contain_text("Nothing")
    assert [wallet.cents(each) for each in players] == [101_000, 99_000, 101_000]
    assert transfers(site, players[1])[-1] == ("credit", "settled-by-hand", 2000)

    follow(page, "All transfers")
    page.get_by_label("State").select_option("settled-by-hand")
    page.get_by_role("main").get_by_role("button", name="Search").click()
    expect(page.locator("tbody tr")).to_contain_text([players[1].external_id])
    page.goto("/audit/events?kind=transfer")
    shows(page, "Transfer settled by hand")
    page.get_by_role("row", name="settled by hand").locator("a[href*='transfers?id=']").click()
    expect(page.get_by_label("Transfer", exact=True)).to_have_value(re.compile("[0-9a-f]{32}"))
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text(["Settled by hand"])


def test_lists_figures_and_reports_are_narrowed_to_one_wallet(site, visit, wallets):
    reference = fresh()
    north, south = (
        each.new_player(site.admin, currency="GBP", account=reference) for each in wallets
    )
    settled(site, south, LOSS, 700)
    page = visit("/?currency=GBP", key=site.admin.secret)
    page.get_by_label("Wallet", exact=True).select_option("south")
    shows(page, "only wallet south")
    # Another wallet's round comes in live, and must stay out of the figures.
    other = settled(site, north, LOSS, 2000)
    expect(page.get_by_role("link", name=other["id"][-8:])).to_be_visible()
    settled(site, south, LOSS, 200)
    expect(page.get_by_role("region", name="Totals")).to_contain_text("GGR£9.00")

    page.goto(f"/rounds?player={reference}")
    shows(page, "Several accounts have that reference")
    page.get_by_label("Wallet", exact=True).select_option("north")
    expect(page.locator("tbody tr")).to_contain_text(["£20.00"])

    page.goto(f"/players?search={reference}")
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_label("Wallet", exact=True).select_option("south")
    page.get_by_role("main").get_by_role("button", name="Search").click()
    expect(page.locator("tbody tr")).to_contain_text(["£991.00last known"])

    page.goto("/reports/wallet-transfers")
    page.get_by_label("Wallet", exact=True).select_option("south")
    page.get_by_role("button", name="Today").click()
    expect(page.locator("tbody tr")).to_contain_text(["Debit for a stake"] * 2)
    saved = download(page, "Download CSV")
    assert saved.suggested_filename.endswith("_south.csv")
    assert "north" not in saved.path().read_text()


def test_a_round_shows_its_transfers_and_a_refused_void_is_collected_later(site, visit, wallet):
    player = wallet.new_player(site.admin)
    round_ = settled(site, player, WIN)
    page = visit(f"/rounds/{round_['id']}", key=site.admin.secret)
    rows = page.get_by_role("region", name="Transfers", exact=True).locator("tbody tr")
    expect(rows).to_contain_text(["Debit for a stake", "Credit for a win"])
    expect(page.get_by_role("main")).not_to_contain_text("Balance")

    wallet.fail(TOO_LITTLE, "bet")
    page.get_by_role("button", name="Void round").click()
    expect(page.get_by_role("dialog")).to_contain_text("north is asked for €10.00, which is a debt")
    page.get_by_role("button", name="Cancel").click()
    command(page, "Void round", reason="misdeal")
    expect(rows.last).to_contain_text("Refused")

    wallet.fail(answers(500))
    follow(page, player.external_id)
    standing = page.get_by_role("group", name="Standing")
    expect(standing).to_contain_text("Last known balance€1,010.00")
    for name in ("Deposit", "Withdraw", "Adjust"):
        expect(page.get_by_role("button", name=name)).to_have_count(0)
    wallet.mend()
    command(page, "Settle debt", amount="10", reason="agreed with the player")
    shows(page, "The debt is settled. The balance is now €1,000.00.")
    assert wallet.cents(player) == 100_000
    follow(page, "Timeline")
    shows(page, "Round voided")
    expect(page.get_by_title("The balance afterwards")).to_have_count(0)
