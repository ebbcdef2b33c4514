"""A server's cache may not know of a revocation, and no route has to remember that."""

import re

import pytest

from api.http import app
from api.http.ask import Ask, EventStream, answer
from api.http.routing import STAFF_OR_PLAYER, Routes
from domain.refusals import NotFound
from infra.config.settings import Config, Settings
from tests.api.http.test_access import WHO_MAY
from tests.api.http.test_sign_out import sign_in, sign_out
from tests.support.client import Client, fresh, ok, refused
from tests.support.site import Site

forgetful = Routes("Forgetful")
ended_streams = []


@forgetful("GET", "/forgetful/{how}", who=STAFF_OR_PLAYER, returns=None)
async def forget(ask: Ask, how: str):
    async def events():
        yield b"data: secret\n\n"

    if how == "refusal":
        raise NotFound("secret")
    if how == "stream":
        return EventStream(events(), on_end=lambda: ended_streams.append(how))
    return answer({"secret": True})


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """With no background work, only a request can bring a server's cache up to date."""
    config = Config(tmp_path_factory.mktemp("data"), Settings())
    with pytest.MonkeyPatch.context() as patch, Site(config, background=False) as other:
        patch.setattr(app, "_ROUTES", (*app._ROUTES, forgetful))
        with Site(config, other.clock, background=False) as site:
            patch.undo()
            yield site, other


def revoked_key(site, other):
    key = ok(other.admin.post("/v1/keys", {"role": "admin", "name": "leaving"}))
    ok(Client(site.admin.http, key["key"]).get("/v1/me"))
    ok(other.admin.send("DELETE", f"/v1/keys/{key['id']}"))
    return {"Authorization": f"Bearer {key['key']}"}


def ended_session(site, other):
    player = other.admin.new_player(0)
    ok(Client(site.admin.http, player.secret).get("/v1/me"))
    ok(other.admin.send("DELETE", f"/v1/players/{player.id}/sessions/{player.session}"))
    return {"Authorization": f"Bearer {player.secret}"}


def ended_sign_in(site, other):
    cookie = sign_in(site)
    sign_out(other, cookie)
    return cookie


@pytest.mark.parametrize("how", ["answer", "refusal", "stream"])
@pytest.mark.parametrize("revoked", [revoked_key, ended_session, ended_sign_in])
def test_a_route_that_forgets_still_refuses_what_another_server_revoked(servers, revoked, how):
    site, path = servers[0], f"/forgetful/{how}"
    assert "secret" in site.admin.get(path).text
    headers = revoked(*servers)
    refused(site.admin.http.get(path, headers=headers), 401)


def test_a_stream_that_is_refused_gives_up_its_place(servers):
    headers, before = revoked_key(*servers), len(ended_streams)
    refused(servers[0].admin.http.get("/forgetful/stream", headers=headers), 401)
    assert len(ended_streams) == before + 1


@pytest.mark.parametrize("revoked", [revoked_key, ended_session])
def test_every_route_refuses_what_another_server_has_just_revoked(servers, revoked):
    for route in (route for route, who in WHO_MAY.items() if "nobody" not in who):
        method, path = re.sub("{}", "f" * 32, route).split()
        headers = revoked(*servers) | {"Idempotency-Key": fresh()}
        assert servers[0].admin.http.request(method, path, headers=headers).status_code == 401, (
            route
        )


def test_a_route_that_confirms_its_caller_is_not_confirmed_again(servers, monkeypatch):
    site = servers[0]
    player, looks = site.admin.new_player(), []
    stale = site.pit.casino.stale
    monkeypatch.setattr(site.pit.casino, "stale", lambda seen: looks.append(seen) or stale(seen))
    site.deal(player)
    assert len(looks) == 0
    refused(player.bet(), 409, "round-open")
    assert len(looks) == 1
    player.account()
    assert len(looks) == 2
