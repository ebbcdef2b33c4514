"""A query is obeyed or refused, and both stores answer it alike."""

import re
from collections import Counter

import pytest

from infra.commands.opening import USED_MARK
from infra.config import currencies
from projections.reading.search_values import AUDITED_COMMANDS, SIGNIFICANT_KINDS
from tests.support.client import fresh, ok, refused
from tests.support.paths import ROOT


def test_every_route_refuses_a_format_that_it_does_not_have(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player()
    for path, operations in ok(admin.get("/openapi.json"))["paths"].items():
        for method, described in operations.items() if path.startswith("/v1/") else ():
            caller = admin if "admin" in described.get("x-roles", ["admin"]) else player
            url = re.sub(r"{\w+}", fresh(), path) + "?format=docx"
            answer = caller.send(method, url, {"Idempotency-Key": fresh()})
            assert refused(answer, 422)["errors"][0]["field"] == "format", (method, path)


def test_a_parameter_that_means_nothing_anywhere_is_still_ignored(shared_site):
    for path in ("/healthz", "/v1/me", "/v1/games/baccarat"):
        ok(shared_site.admin.get(path, _="1700000000", format="json"))


@pytest.mark.parametrize(
    ("path", "field", "wrong", "right"),
    [
        ("significant-events", "kind", "exclusions", "exclusion"),
        ("significant-events", "kind", "%", "Large"),
        ("audit", "command", "round.bets", "round.void"),
        ("rounds", "game", "blackjack", "baccarat"),
        ("rounds", "currency", "eur", "JPY"),
        ("tables", "game", "Baccarat", "baccarat"),
        ("tables", "currency", "EURO", "JPY"),
        ("players", "currency", "eur", "JPY"),
        ("switches", "target", "all", "baccarat"),
    ],
)
def test_a_value_that_nothing_could_match_is_refused(shared_site, path, field, wrong, right):
    problem = refused(shared_site.admin.get(f"/v1/{path}", **{field: wrong}), 422)
    assert problem["errors"][0]["field"] == field
    assert shared_site.admin.items(f"/v1/{path}", **{field: right}) == []


def test_a_currency_that_iso_has_dropped_can_still_be_searched_for(shared_site, monkeypatch):
    player = shared_site.admin.new_player(0, "DKK")
    monkeypatch.delitem(currencies._EXPONENTS, "DKK")
    assert shared_site.admin.items("/v1/players", currency="DKK")[0]["id"] == player.id
    assert shared_site.admin.items("/v1/rounds", currency="DKK") == []


def test_every_command_and_kind_that_the_source_names_can_be_searched_for():
    commands = "".join(path.read_text() for path in ROOT.glob("infra/commands/*.py"))
    assert set(re.findall(r'"([a-z_]+\.[a-z_]+)"', commands)) <= {*AUDITED_COMMANDS, USED_MARK}
    kinds = re.findall(
        r'"kind": "([a-z-]+)"', (ROOT / "projections/models/significant_events.py").read_text()
    )
    assert kinds and set(kinds) <= set(SIGNIFICANT_KINDS)


def test_a_search_ignores_case_in_every_alphabet_on_both_stores(site):
    searches = {
        "KØB-2": ("køb-2", "KØB", "øB"),
        "straße-1": ("STRASSE", "ß"),
        "ΟΔΟΣ-7": ("οδος", "οδοσ"),
        "CAFE\u0301-3": ("café",),
        "ID_100%": ("id_", "%"),
    }
    for external_id in searches:
        ok(site.admin.post("/v1/players", {"external_id": external_id, "currency": "EUR"}))
    for external_id, texts in searches.items():
        for text in texts:
            found = site.admin.items("/v1/players", search=text)
            assert [each["external_id"] for each in found] == [external_id], text


def test_a_reference_that_many_payments_share_finds_the_newest(site):
    players = [site.admin.new_player(0).id for _ in range(11)]
    for player in players:
        ok(site.admin.pay(player, "deposits", 100, reference="shared"))
    found = ok(site.admin.get("/v1/search", text="shared"))["items"]
    assert [each["player"] for each in found] == players[:0:-1]


def test_no_two_schemas_share_a_title_from_which_a_generator_would_name_a_class(shared_site):
    schemas = ok(shared_site.admin.get("/openapi.json"))["components"]["schemas"]
    assert max(Counter(schema["title"] for schema in schemas.values()).values()) == 1
