"""Launching with the `beexar` package's own client."""

from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

import beexar
import pytest

from domain.games.catalogue import CATALOGUE
from infra.config.settings import Config, Settings
from tests.support.client import Player, ok
from tests.support.site import Site
from tests.support.wallet import SECRET

SESSION = "7b115688-3849-490a-95bd-7c281d81c64c"
PERSONAL = {
    "firstname": "Zebulon",
    "email": "z@example.com",
    "date_of_birth": "1971-02-03T00:00:00Z",
}
LAUNCH = {"game": "baccarat", "account": {"id": "41", "currency": "EUR"} | PERSONAL}


def client(site, name="site", secret=SECRET):
    return beexar.Client(name, secret, base_url=site.url)


def follow(site, link):
    parts = dict(parse_qsl(urlsplit(link).fragment))
    player = Player(site.admin.http, parts["token"], None, None)
    player.id = ok(player.get("/v1/me"))["id"]
    return player, parts


def test_a_launch_opens_the_account_and_the_wallet_gets_its_session_back(site, wallet):
    wallet.ledger.balances["41"] = Decimal(50)
    urls = {"return_url": "https://site.example/lobby?a=1&b=2#games"}
    launch = LAUNCH | {"session_id": SESSION, "urls": urls, "ip": "192.0.2.7", "gender": "x"}
    blank = {"session_id": "", "urls": {"deposit_url": ""}}
    link = client(site).launch_real(launch)
    player, parts = follow(site, link)
    assert link.startswith(f"{site.url}/play#")
    assert (parts["game"], parts["return"]) == ("baccarat", urls["return_url"])
    assert player.account()["balance"] == 5000
    player.finish(ok(player.bet()))
    assert {call["session_id"] for _, call in wallet.received} == {SESSION}
    assert follow(site, client(site).launch_real(LAUNCH | blank))[0].id == player.id
    for private in (*PERSONAL.values(), "192.0.2.7", "site.example", SECRET):
        assert private not in str(site.log())


@pytest.mark.parametrize(
    ("who", "changes", "status", "api_code"),
    [
        ({"secret": "wrong"}, {}, 403, "403"),
        ({"name": "nobody"}, {}, 400, "404"),
        ({}, {"game": "roulette"}, 400, "405"),
        ({}, {"account": {"id": "41", "currency": "USDT"}}, 400, "154"),
        ({}, {"account": {"id": "z@example.com", "currency": "EUR"}}, 400, "400"),
        ({}, {"account": {"id": 41, "currency": "EUR"}}, 400, "400"),
        ({}, {"account": {"id": "41", "currency": "E\nR"}}, 400, "154"),
        ({}, {"account": None}, 400, "400"),
        ({}, {"urls": {"return_url": "javascript://%0aalert(1)"}}, 400, "400"),
        ({}, {"session_id": "x" * 200}, 400, "400"),
    ],
)
def test_a_bad_launch_is_refused_in_the_protocols_own_words(site, who, changes, status, api_code):
    with pytest.raises(beexar.ApiError) as refusal:
        client(site, **who).launch_real(LAUNCH | changes)
    assert (refusal.value.http_status, refusal.value.api_code) == (status, api_code)
    assert site.admin.items("/v1/players") == []


@pytest.mark.parametrize("guests", [False, True])
def test_a_demo_needs_a_signature_unless_guests_are_open_to_all(tmp_path, wallet, guests):
    settings = Settings(guests=guests, wallets=wallet.settings(), public_url="https://g.example/")
    with Site(Config(tmp_path, settings)) as site:
        link = client(site).launch_demo({"game": "baccarat", "balance": "250.5"})
        account = follow(site, link)[0].account()
        assert link.startswith("https://g.example/play#")
        assert (account["mode"], account["balance"], wallet.received) == ("fun", 25_050, [])

        def unsigned(kind, **body):
            path, headers = f"/api/v1/softswiss/launcher/{kind}", {"X-REQUEST-SIGN": "0" * 64}
            return site.admin.http.post(path, headers=headers, **body)

        body = LAUNCH | {"casino_id": "site"}
        assert unsigned("demo", json=body).status_code == (200 if guests else 403)
        assert unsigned("real", json=body).status_code == 403
        assert unsigned("real", content=b"{").json()["meta"]["api_code"] == "400"


def test_the_catalogue_lists_the_games_that_are_dealt(site):
    stop = {"scope": "game", "target": "poker-oasis", "enabled": False, "reason": "a drill"}
    ok(site.admin.send("PUT", "/v1/switches", json=stop))
    games = {game["identifier"]: game for game in client(site).list_games()}
    assert games.keys() == CATALOGUE.keys() - {"poker-oasis"}
    assert games["baccarat"]["payout"] == 98.94
    assert len(client(site).list_games(active=False)) == len(CATALOGUE)
    with pytest.raises(beexar.ApiError) as refusal:
        client(site).list_games("nobody")
    assert refusal.value.http_status == 404


def test_a_launch_keeps_the_players_address_or_else_the_callers(site):
    for ip in ("192.0.2.7", "unknown", 7, None):
        player, _ = follow(site, client(site).launch_real(LAUNCH | {"ip": ip}))
    sessions = site.admin.items(f"/v1/players/{player.id}/sessions")
    assert [each["address"] for each in sessions] == ["127.0.0.1"] * 3 + ["192.0.2.7"]
