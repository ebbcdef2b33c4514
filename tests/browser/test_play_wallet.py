"""A player whom an operator's site launches, and whose money stays in that site's wallet."""

from urllib.parse import urlencode

import beexar
import pytest
from playwright.sync_api import expect

from domain.games.catalogue import CATALOGUE
from infra.config.settings import Config, Settings
from tests.support.client import ok
from tests.support.play_page import AtPlay
from tests.support.site import Site
from tests.support.wallet import SECRET, WIN, Wallet, answers

BLACKJACK = "blackjack-six-deck"
URLS = {"return_url": "https://site.example/?a=1&b=2#games", "deposit_url": "app://cashier/in"}
PHONE = {"width": 390, "height": 760}


@pytest.fixture(scope="module")
def wallet():
    with Wallet() as running:
        yield running


@pytest.fixture(scope="module")
def site(tmp_path_factory, wallet):
    settings = Settings(wallets=wallet.settings(), trusted_origins=(wallet.url,))
    with Site(Config(tmp_path_factory.mktemp("data"), settings)) as running:
        yield running


@pytest.fixture
def launch(site, visit, wallet):
    def open_game(game, player, **options):
        account = {"id": player.external_id, "currency": "EUR"}
        client = beexar.Client(wallet.name, SECRET, base_url=site.url)
        link = client.launch_real({"game": game, "account": account, "urls": URLS})
        at = AtPlay(visit, site, player, link, **options)
        at.game = CATALOGUE[game]
        return at

    yield open_game
    wallet.mend()


def expect_link(page, name, address):
    link = page.get_by_role("link", name=name)
    expect(link).to_be_in_viewport(ratio=1)
    expect(link).to_have_attribute("href", address)
    expect(link).to_have_attribute("target", "_top")


def test_a_launch_opens_its_game_and_keeps_the_ways_back_to_the_site(site, wallet, launch):
    at = launch("baccarat", wallet.new_player(site.admin, "3.00"), viewport=PHONE)
    expect(at.page.get_by_role("heading", name=at.game.title)).to_be_visible()
    assert at.page.url == f"{site.url}/play#baccarat"
    at.page.reload()
    expect_link(at.page, "Back to site", URLS["return_url"])
    at.bet(5, "Tie")
    expect(at.controls).to_contain_text("Your balance does not cover that.")
    expect_link(at.page, "Deposit", URLS["deposit_url"])

    at.press("Sign out")
    at.page.get_by_role("dialog").get_by_role("button", name="Sign out").click()
    expect_link(at.page, "Back to site.example", URLS["return_url"])
    at.page.reload()
    expect_link(at.page, "Back to site.example", URLS["return_url"])


def test_the_way_back_leaves_a_frame(site, wallet, visit):
    parts = {"token": wallet.new_player(site.admin).secret, "return": f"{wallet.url}/lobby"}
    # The wallet stands in for the operator's site, though it has only error pages.
    page = visit("/", url=wallet.url, refusals=[501])
    link = f"{site.url}/play#{urlencode(parts)}"
    page.set_content(f'<iframe width=900 height=700 src="{link}"></iframe>')
    page.frame_locator("iframe").get_by_role("link", name="Back to site").click()
    expect(page).to_have_url(parts["return"])


def test_an_open_round_comes_first_and_a_crafted_address_is_dropped(site, wallet, visit):
    player = wallet.new_player(site.admin)
    site.deal(player)
    parts = {"token": player.secret, "game": "baccarat", "return": "javascript://%0aalert(1)"}
    at = AtPlay(visit, site, player, f"/play#{urlencode(parts)}")
    expect(at.button("Stand")).to_be_visible()
    expect(at.page.get_by_role("link", name="Back to site")).to_have_count(0)


def test_a_wallet_that_fails_leaves_the_page_playable_and_a_win_on_its_way(site, wallet, launch):
    player = wallet.new_player(site.admin, "100.00")
    at = launch(BLACKJACK, player, refusals=[409, 503])
    at.bet(5, "Box 1")
    wallet.ledger.blocked.add(player.external_id)
    at.deal()
    expect(at.controls).to_contain_text("Your casino did not allow that stake")
    wallet.ledger.blocked.clear()

    asked = len(wallet.calls("bet"))
    wallet.fail(answers(500, after_booking=True), "bet", "balance")
    at.deal()
    expect(at.controls).to_contain_text("wallet is not answering, so that stake was not placed")
    expect(at.group("Balance")).to_have_text("Last known balance€100.00")
    expect(at.button("Ask again")).to_have_count(0)
    assert len(wallet.calls("bet")) == asked + 1

    wallet.mend()
    wallet.fail(answers(400, b'{"meta": {"api_code": "110"}}'), "win")
    at.deal(WIN)
    at.press("Stand")
    expect(at.controls).to_contain_text("€10.00 is on its way to your balance")
    expect(at.group("Balance")).to_have_text("Balance€95.00")


def test_money_that_the_wallet_has_given_is_not_counted_twice(site, wallet, launch):
    player = wallet.new_player(site.admin, "10.00")
    at = launch(BLACKJACK, player)
    ok(player.post("/v1/tables", {}))
    at.page.goto("/play#/table")
    at.page.reload()
    for left in ("€5.00", "€0.00"):
        at.chip(5)
        expect(at.group("Balance")).to_have_text(f"Balance{left}")
    at.chip(1)
    expect(at.controls).to_contain_text("Your balance does not cover that.")
    at.press("Clear Bet")
    expect(at.group("Balance")).to_have_text("Balance€10.00")

    at = launch("poker-caribbean", wallet.new_player(site.admin, "15.00"))
    at.chip(5)
    at.deal("?")
    expect(at.group("Balance")).to_have_text("Balance€0.00")
    at.press("Raise")
    at.expect_verified()
