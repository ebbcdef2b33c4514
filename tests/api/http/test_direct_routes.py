import json

from api.http.routing import Routes
from tests.support.client import fresh
from tests.support.site import Site

BET = {"game": "baccarat", "bets": [{"spot": "tie", "amount": 100}], "client_seed": "s"}
BAD_BODIES = [
    *(b"", b"null", b"[]", b"7", b'"bet"', b"{}", b"{", b"\xff", b'{"step":1,"step":2}'),
    *(
        json.dumps(BET | fault).encode()
        for fault in (
            {"bets": []},
            {"bets": [None, {"spot": 1, "amount": 1.5}]},
            {"commitment": "x", "more": 1},
            {"action": "hit", "step": "1", "cards": ["", 2]},
        )
    ),
    b'{"action":"hit","step":1}',
]


def answers(site):
    player, found = site.admin.new_player(), []
    for path in ("/v1/rounds", f"/v1/rounds/{'0' * 32}/actions", "/v1/rounds/%41 b/actions"):
        for caller, query in ((player, ""), (player, "?limit=1"), (site.admin, "")):
            for body in BAD_BODIES:
                headers = {"Idempotency-Key": fresh(), "Content-Type": "application/json"}
                answer = caller.send("POST", path + query, headers, content=body)
                found.append(
                    (path, body, answer.status_code, answer.json(), sorted(answer.headers))
                )
    return found


def test_a_direct_route_refuses_exactly_as_fastapi_would(shared_site, monkeypatch):
    direct = answers(shared_site)
    assert {status for _, _, status, *_ in direct} == {403, 404, 422}
    monkeypatch.setattr(Routes, "direct_routes", lambda self: [])
    with Site(shared_site.config, background=False) as plain:
        assert answers(plain) == direct
