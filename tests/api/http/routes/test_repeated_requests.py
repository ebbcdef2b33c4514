"""Asking for what already holds changes nothing, but the reason given for it is kept."""

from tests.support.client import GAME, ok
from tests.support.proof import reasons


def told(site, kind, **query):
    rows = site.admin.items("/v1/significant-events", kind=kind, **query)
    return [(row["reason"], row["before"], row["after"]) for row in reversed(rows)]


def test_a_limit_that_is_set_again(shared_site):
    site, player = shared_site, shared_site.admin.new_player()

    def put(amount, reason=None):
        body = {"kind": "loss", "period": "day", "amount": amount, "reason": reason}
        return ok(site.admin.send("PUT", f"/v1/players/{player.id}/limits", json=body))

    assert put(None, "none wanted")["amount"] is None
    assert put(500, "first") == put(500, "second") == put(500, "second") == put(500)
    waiting = put(900, "looser")
    site.clock.advance(hours=1)
    assert put(900, "asked twice") == waiting
    rows = told(site, "limit", player=player.id)
    assert [row[0] for row in rows] == ["none wanted", "first", "second", "looser", "asked twice"]
    assert rows[2][1:] == ("5.00 EUR", "5.00 EUR") and rows[3][1:] == rows[4][1:]


def test_an_exclusion_that_is_made_indefinite_again(shared_site):
    site, player = shared_site, shared_site.admin.new_player()
    path = f"/v1/players/{player.id}/exclusions"
    first = ok(player.post(path, {"indefinite": True}))
    site.clock.advance(hours=1)
    assert ok(site.admin.post(path, {"indefinite": True, "reason": "a match"})) == first
    assert ok(site.admin.post(path, {"indefinite": True})) == first
    assert [row[0] for row in told(site, "exclusion", player=player.id)] == [None, "a match"]


def test_a_switch_that_is_set_again(shared_site):
    wishes = [(True, "open"), (False, "a fault"), (False, "a case"), (False, "a case")]
    for enabled, reason in wishes:
        body = {"scope": "game", "target": GAME, "enabled": enabled, "reason": reason}
        ok(shared_site.admin.send("PUT", "/v1/switches", json=body))
    assert shared_site.admin.items("/v1/switches") == [body]
    assert told(shared_site, "switch") == [
        ("open", "on", "on"),
        ("a fault", "on", "off"),
        ("a case", "off", "off"),
    ]
    assert reasons(shared_site.config) == []
