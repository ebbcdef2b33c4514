"""Where sessions and sign-ins came from."""

from dataclasses import replace

import pytest

from infra.config.proxies import read_proxies
from infra.config.settings import Settings, read_settings
from infra.system.errors import SetupError
from tests.support.client import ok, refused
from tests.support.proof import reasons
from tests.support.site import Site
from tests.support.texts import ADDRESS, erase

FORWARDED = {"X-Forwarded-For": f"192.0.2.1, {ADDRESS}"}


def addresses(admin, player_id):
    sessions = admin.items(f"/v1/players/{player_id}/sessions")
    timeline = admin.items(f"/v1/players/{player_id}/timeline")
    found = [each["address"] for each in sessions[::-1]]
    assert [each["address"] for each in timeline[::-1] if each["address"]] == [*filter(None, found)]
    return found


def test_sessions_guests_and_sign_ins_keep_the_address_that_a_trusted_proxy_names(config):
    settings = Settings(address_header="X-Forwarded-For", trusted_proxies=("127.0.0.1",))
    with Site(replace(config, settings=settings)) as site:
        admin, player = site.admin, site.admin.new_player()
        for body in ({}, {"address": "2001:DB8:0::1"}):
            opened = admin.send("POST", f"/v1/players/{player.id}/sessions", FORWARDED, json=body)
            assert "address" not in ok(opened)
        guest = ok(admin.send("POST", "/v1/guests", FORWARDED))["player"]["id"]
        assert addresses(admin, player.id) == ["127.0.0.1", ADDRESS, "2001:db8::1"]
        assert addresses(admin, guest) == [ADDRESS]
        refused(player.get(f"/v1/players/{player.id}/sessions"), 403)

        ok(admin.anonymous().send("POST", "/v1/sign-in", FORWARDED, json={"key": admin.secret}))
        ok(erase(admin, player))
        assert addresses(admin, player.id) == [None] * 3
        (signed_in,) = admin.items("/v1/significant-events", kind="sign-in")
        assert signed_in["reason"] == f"from {ADDRESS}" and ADDRESS not in str(site.log())
    assert reasons(config) == []


def test_a_header_counts_for_nothing_by_default_and_a_wrong_address_is_refused(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player()
    path = f"/v1/players/{player.id}/sessions"
    ok(admin.send("POST", path, FORWARDED))
    assert addresses(admin, player.id) == ["127.0.0.1"] * 2
    for wrong in ("10 High Street", "1.2.3", "1.2.3.4, 5.6.7.8", 7):
        assert "address" in str(refused(admin.post(path, {"address": wrong}), 422))


@pytest.mark.parametrize(
    ("header", "peer", "lines", "kept"),
    [
        ("X-Forwarded-For", "192.0.2.9", ["192.0.2.1"], "192.0.2.9"),
        ("X-Forwarded-For", "10.0.0.1", [], "10.0.0.1"),
        ("X-Forwarded-For", "10.0.0.1", ["192.0.2.1, 192.0.2.2 ,10.0.0.2"], "192.0.2.2"),
        ("X-Forwarded-For", "10.0.0.1", ["192.0.2.1", "192.0.2.2:443"], "192.0.2.2"),
        ("X-Forwarded-For", "10.0.0.1", ["192.0.2.1, unknown, 10.0.0.2"], "10.0.0.2"),
        ("X-Forwarded-For", "::ffff:10.0.0.1", ["[2001:db8::1]:80"], "2001:db8::1"),
        ("X-Real-IP", "10.0.0.1", ["2001:db8::1%any words"], "2001:db8::1"),
        ("forwarded", "10.0.0.1", ['for=192.0.2.1, by=x;For="[2001:db8::2]:1"'], "2001:db8::2"),
        ("Forwarded", "10.0.0.1", ["for=192.0.2.1, for=_hidden"], "10.0.0.1"),
        ("X-Real-IP", None, ["192.0.2.1"], "None"),
    ],
)
def test_a_header_is_followed_only_through_trusted_proxies(header, peer, lines, kept):
    assert str(read_proxies(header, ["10.0.0.0/8"]).caller(peer, lines)) == kept


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ('address_header = "X-Real-IP"', "trusted_proxies"),
        ('trusted_proxies = ["10.0.0.1"]', "address_header"),
        ('address_header = "X-Real-IP"\ntrusted_proxies = ["nginx"]', "trusted_proxies"),
        ('address_header = "X Real"\ntrusted_proxies = ["::1"]', "address_header"),
    ],
)
def test_a_mistake_in_the_proxy_settings_names_its_key(settings, key, tmp_path):
    (tmp_path / "pitledger.toml").write_text(settings)
    with pytest.raises(SetupError, match=f"toml: {key}: "):
        read_settings(tmp_path)
