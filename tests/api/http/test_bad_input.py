"""Bad input names the field and the cause, and changes nothing."""

import json

import pytest

from tests.support.client import GAME, fresh, refused

BAD_AMOUNTS = [
    -100,
    0,
    100.5,
    100.0,
    True,
    "100",
    None,
    [100],
    10**13,
    2**63,
    10**400,
    float("nan"),
]
BAD_TEXT = ["a\0b", "a\ud800", "", " ", "a\nb", "x" * 129, 5]


@pytest.fixture(scope="module")
def player(shared_site):
    return shared_site.admin.new_player()


@pytest.fixture
def refuses(shared_site):
    def check(client, path, body, field, cause="", status=422, content_type="application/json"):
        content = body if isinstance(body, bytes) else json.dumps(body)
        headers = {"Idempotency-Key": fresh(), "Content-Type": content_type}
        before = shared_site.pit.casino.head()
        problem = refused(client.send("POST", path, headers, content=content), status)
        (error,) = problem["errors"]
        assert field in (None, error["field"]) and cause in error["cause"] and error["cause"]
        assert shared_site.pit.casino.head() == before

    return check


def bet(**changes):
    return {"game": GAME, "bets": [{"spot": "1", "amount": 100}], "client_seed": "s"} | changes


@pytest.mark.parametrize("amount", BAD_AMOUNTS, ids=lambda amount: repr(amount)[:20])
def test_an_amount_must_be_a_sensible_integer(shared_site, player, refuses, amount):
    refuses(player, "/v1/rounds", bet(bets=[{"spot": "1", "amount": amount}]), "bets[0].amount")
    for direction in ("deposits", "withdrawals"):
        path = f"/v1/players/{player.id}/{direction}"
        refuses(shared_site.admin, path, {"amount": amount, "reference": "r"}, "amount")


@pytest.mark.parametrize(
    ("changes", "field", "cause"),
    [
        ({"bets": [{"spot": "1", "amount": 150}]}, "bets[0].amount", "multiple of 100"),
        ({"bets": [{"spot": "1", "amount": 50_100}]}, "bets[0].amount", "100 to 50000"),
        ({"bets": [{"spot": "1", "amount": 100}] * 2}, "bets[1].spot", "twice"),
        ({"bets": [{"spot": "6", "amount": 100}]}, "bets[0].spot", "choose from 1, 2"),
        ({"bets": [{"spot": "\0", "amount": 100}]}, "bets[0].spot", "no spot"),
        ({"bets": [{"spot": 1, "amount": 100}]}, "bets[0].spot", "string"),
        ({"bets": [{"spot": "1", "amount": 100, "seat": 2}]}, "bets[0].seat", "not a known"),
        ({"bets": []}, "bets", "at least 1"),
        ({"game": "roulette"}, "game", "choose from"),
        ({"game": "\ud800"}, "game", "surrogate"),
        ({"client_seed": "a,b"}, "client_seed", "A-Z"),
        ({"client_seed": "abc\n"}, "client_seed", "A-Z"),
        ({"client_seed": "a" * 65}, "client_seed", "1 to 64"),
        ({"client_seed": "\ud800"}, "client_seed", ""),
        ({"commitment": "xyz"}, "commitment", "pattern"),
        ({"cards": ["As"]}, "cards", "not a known"),
        ({"\ud800": 1}, None, ""),
    ],
)
def test_a_bad_bet(player, refuses, changes, field, cause):
    refuses(player, "/v1/rounds", bet(**changes), field, cause)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"action": "cheat"}, "action"),
        ({"step": "8"}, "step"),
        ({"step": True}, "step"),
        ({"step": -1}, "step"),
        ({"amount": 100}, "amount"),
        ({"cards": ["As"]}, "cards"),
        ({"cards": ["Zz"]}, "cards"),
        ({"by": "house"}, "by"),
    ],
)
def test_a_bad_action(shared_site, refuses, changes, field):
    player = shared_site.admin.new_player()
    opened = shared_site.deal(player)
    body = {"action": "hit", "step": opened["step"]} | changes
    refuses(player, f"/v1/rounds/{opened['id']}/actions", body, field)


@pytest.mark.parametrize("text", BAD_TEXT, ids=lambda text: ascii(text)[:12])
def test_bad_text(shared_site, player, refuses, text):
    admin, own = shared_site.admin, f"/v1/players/{player.id}"
    refuses(admin, "/v1/players", {"external_id": text, "currency": "EUR"}, "external_id")
    refuses(admin, f"{own}/deposits", {"amount": 1, "reference": text}, "reference")
    refuses(admin, f"{own}/deposits", {"amount": 1, "reference": "r", "method": text}, "method")
    refuses(admin, f"{own}/sessions", {"channel": text}, "channel")
    refuses(admin, "/v1/keys", {"role": "admin", "name": text}, "name")


@pytest.mark.parametrize("external_id", ["a@example.com", "two words", "no\u00a0break"])
def test_an_external_id_is_opaque(shared_site, refuses, external_id):
    body = {"external_id": external_id, "currency": "EUR"}
    refuses(shared_site.admin, "/v1/players", body, "external_id", "opaque")


@pytest.mark.parametrize("currency", ["eur", "EURO", "FUN", "XAU", "XXX", "BTC"])
def test_a_currency_is_iso_4217_with_a_minor_unit(shared_site, refuses, currency):
    body = {"external_id": "x", "currency": currency}
    refuses(shared_site.admin, "/v1/players", body, "currency", "ISO 4217")


@pytest.mark.parametrize(
    ("content", "field", "cause"),
    [
        (b"", "body", "required"),
        (b"null", "body", "JSON object"),
        (b"{", "body", "not JSON"),
        (b"[]", "body", "JSON object"),
        (b"\xff\xfe{}", "body", "UTF-8"),
        (b"[" * 60_000, "body", "nested"),
        (b'{"amount": 1, "reference": "r", "amount": 999}', "amount", "twice"),
        (b'{"reference": "r", "amount": ' + b"9" * 9000 + b"}", "amount", "less than"),
    ],
    ids=lambda value: repr(value)[:16],
)
def test_a_bad_body(shared_site, player, refuses, content, field, cause):
    refuses(shared_site.admin, f"/v1/players/{player.id}/deposits", content, field, cause)


def test_a_body_must_say_that_it_is_json(player, refuses):
    refuses(player, "/v1/rounds", bet(), "Content-Type", content_type="text/plain")


def test_a_route_without_a_body_takes_no_fields(shared_site, refuses):
    refuses(shared_site.admin, "/v1/guests", {"balance": 1}, "balance", "not a known")


def test_a_body_may_be_64_kib_and_no_more_however_it_is_sent(shared_site, refuses):
    player, content = shared_site.admin.new_player(), json.dumps(bet()).encode().ljust(65_536)
    refuses(player, "/v1/rounds", content + b" ", "body", "65536", status=413)
    headers = {"Idempotency-Key": "k", "Content-Type": "application/json"}
    refused(player.send("POST", "/v1/rounds", headers, content=iter([content, b" "])), 413)
    assert player.send("POST", "/v1/rounds", headers, content=content).status_code == 201


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("limit", "0"),
        ("limit", "1001"),
        ("cursor", "9" * 30),
        ("status", "won"),
        ("player", "x"),
        ("game", "a\0"),
        ("min_win", "1.5"),
        ("min_win", "9" * 30),
        ("from", "01/02/2026"),
        ("to", "2026-01-02T10:00:00"),
        ("palyer", "x"),
        ("status", ["open", "settled"]),
    ],
)
def test_a_bad_query(shared_site, name, value):
    problem = refused(shared_site.admin.get("/v1/rounds", **{name: value}), 422)
    assert problem["errors"][0]["field"] == name


@pytest.mark.parametrize("name", ["nope", "%00", "%ED%A0%80", "f" * 32, "0" * 32, "x" * 99])
def test_an_id_that_names_nothing_of_that_kind_is_not_found(shared_site, name):
    admin = shared_site.admin
    for path in ("players", "rounds", "payments", "games"):
        refused(admin.get(f"/v1/{path}/{name}"), 404, "not-found")
    refused(admin.pay(name, "deposits", 1), 404)
    refused(admin.post(f"/v1/payments/{name}/confirm"), 404)


def test_an_unknown_route_or_method_is_a_problem_too(shared_site):
    refused(shared_site.admin.get("/v1/nothing"), 404, "not-found")
    wrong_method = shared_site.admin.send("DELETE", "/v1/rounds")
    refused(wrong_method, 405, "method-not-allowed")
    assert wrong_method.headers["Allow"] == "GET, POST"
