import re

import pytest

from tests.support.client import Client, fresh, ok, refused

MANAGERS = {"admin", "operator"}
PROTECTORS = MANAGERS | {"compliance"}
AUDITORS = {"admin", "auditor", "compliance"}
OVERSEERS = PROTECTORS | {"auditor"}
STAFF = OVERSEERS | {"support"}
EVERYONE = STAFF | {"player", "nobody"}

WHO_MAY = {
    "POST /v1/rounds": {"player"},
    "POST /v1/rounds/{}/actions": {"player"},
    "GET /v1/rounds": STAFF | {"player"},
    "GET /v1/rounds/{}": STAFF | {"player"},
    "GET /v1/rounds/{}/events": STAFF | {"player"},
    "GET /v1/rounds/{}/replay": STAFF | {"player"},
    "GET /v1/rounds/{}/receipt": STAFF | {"player"},
    "GET /v1/rounds/{}/story": STAFF | {"player"},
    "GET /v1/rounds/{}/rules": STAFF | {"player"},
    "GET /v1/search": STAFF,
    "GET /v1/log": STAFF,
    "POST /v1/log/alarms/dismiss": {"admin"},
    "GET /v1/log/key": EVERYONE,
    "GET /v1/log/checkpoint": EVERYONE,
    "GET /v1/log/export": AUDITORS,
    "GET /v1/log/entries": AUDITORS,
    "GET /v1/log/proofs/inclusion": AUDITORS,
    "GET /v1/log/proofs/consistency": EVERYONE,
    "POST /v1/players": MANAGERS,
    "GET /v1/players": STAFF,
    "GET /v1/players/{}": STAFF | {"player"},
    "GET /v1/players/{}/timeline": STAFF,
    "POST /v1/players/{}/sessions": MANAGERS,
    "DELETE /v1/players/{}/sessions/{}": MANAGERS | {"player"},
    "POST /v1/guests": MANAGERS,
    "POST /v1/players/{}/deposits": MANAGERS,
    "POST /v1/players/{}/withdrawals": MANAGERS,
    "POST /v1/payments/{}/confirm": MANAGERS,
    "POST /v1/payments/{}/cancel": MANAGERS,
    "GET /v1/payments": STAFF | {"player"},
    "GET /v1/payments/{}": STAFF | {"player"},
    "POST /v1/tables": {"player"},
    "POST /v1/tables/join": {"player"},
    **{
        f"POST /v1/tables/{{}}/{move}": {"player"}
        for move in ("join", "leave", "bet", "repeat", "clear", "deal")
    },
    "GET /v1/tables": STAFF | {"player"},
    "GET /v1/tables/{}": STAFF | {"player"},
    "GET /v1/tables/{}/invitation": {"player"},
    "GET /v1/tables/{}/stream": STAFF | {"player"},
    "GET /v1/rounds/{}/void": {"admin"},
    "POST /v1/rounds/{}/void": {"admin"},
    "POST /v1/players/{}/adjustments": {"admin"},
    "POST /v1/players/{}/debt": {"admin"},
    "POST /v1/payments/{}/reverse": MANAGERS,
    "PUT /v1/players/{}/limits": PROTECTORS | {"player"},
    "GET /v1/players/{}/limits": STAFF | {"player"},
    "POST /v1/players/{}/exclusions": PROTECTORS | {"player"},
    "GET /v1/players/{}/exclusions": STAFF | {"player"},
    "POST /v1/players/{}/exclusions/end": {"admin"},
    "GET /v1/players/{}/visit": STAFF | {"player"},
    "POST /v1/players/{}/reality-check": {"player"},
    "PUT /v1/players/{}/reality-check": {"operator", "player"},
    "POST /v1/players/{}/limits/confirm": {"operator", "player"},
    "POST /v1/players/{}/exclusions/return": {"operator", "player"},
    "GET /v1/protection-terms": STAFF | {"player"},
    "PUT /v1/switches": {"admin"},
    "GET /v1/switches": OVERSEERS,
    "GET /v1/stops": STAFF | {"player"},
    "GET /v1/reports": OVERSEERS,
    "GET /v1/reports/{}": OVERSEERS,
    "GET /v1/filings/{}": OVERSEERS,
    "GET /v1/currencies": STAFF,
    "GET /v1/figures": OVERSEERS,
    "GET /v1/figures/players": OVERSEERS,
    "GET /v1/games/{}/returns": OVERSEERS,
    "GET /v1/games/{}/versions": STAFF,
    "GET /v1/odds": STAFF,
    "GET /v1/alerts": OVERSEERS,
    "GET /v1/reconciliation": OVERSEERS,
    "GET /v1/feed": STAFF,
    "GET /v1/feed/position": STAFF,
    "GET /v1/days": OVERSEERS,
    "GET /v1/days/{}": OVERSEERS,
    "GET /v1/games": EVERYONE,
    "GET /v1/games/{}": EVERYONE,
    "GET /v1/audit": OVERSEERS,
    "GET /v1/significant-events": OVERSEERS,
    "POST /v1/keys": {"admin"},
    "GET /v1/keys": AUDITORS,
    "DELETE /v1/keys/{}": {"admin"},
    "GET /v1/me": STAFF | {"player"},
    "GET /v1/sign-in": EVERYONE,
    "POST /v1/sign-in": EVERYONE,
    "DELETE /v1/sign-in": EVERYONE,
    "PUT /v1/players/{}/status": PROTECTORS,
    "PUT /v1/players/{}/person": MANAGERS,
    "GET /v1/players/{}/linked": STAFF,
    "GET /v1/players/{}/sessions": STAFF,
    "DELETE /v1/players/{}/sessions": MANAGERS,
    "POST /v1/players/{}/exclusions/withdraw": {"admin"},
    "POST /v1/payments/{}/reinstate": MANAGERS,
    "POST /v1/players/{}/erase": MANAGERS,
    "GET /v1/notices": OVERSEERS,
    "GET /v1/webhooks": OVERSEERS,
    "POST /v1/webhooks/{}/resend": {"admin"},
    "POST /v1/webhooks/{}/resume": {"admin"},
    "GET /v1/wallets": STAFF,
    "POST /v1/wallets/{}/retry": {"admin"},
    "GET /v1/wallet-transfers": STAFF,
    "POST /v1/wallet-transfers/{}/retry": {"admin"},
    "POST /v1/wallet-transfers/{}/settle": {"admin"},
    "GET /v1/clock": OVERSEERS,
    "POST /v1/clock/accept": {"admin"},
    "POST /v1/clock/correct": {"admin"},
    "GET /v1/cases": STAFF,
    "GET /v1/cases/{}": STAFF,
    "POST /v1/cases": STAFF - {"auditor"},
    "POST /v1/cases/{}/notes": STAFF - {"auditor"},
    **{
        f"POST /v1/cases/{{}}/{verb}": {"admin", "compliance"}
        for verb in ("assign", "close", "erase")
    },
    "GET /v1/approvals": OVERSEERS,
    "GET /v1/approvals/{}": OVERSEERS,
    "POST /v1/approvals/{}/approve": {"admin"},
    "POST /v1/approvals/{}/reject": {"admin"},
    "POST /v1/incidents": {"admin"},
    "GET /v1/incidents": OVERSEERS,
    "GET /v1/incidents/{}": OVERSEERS,
    "GET /healthz": EVERYONE,
    "GET /readyz": EVERYONE,
    "GET /metrics": EVERYONE,
}
ONLY_FILES = {
    "GET /v1/filings/{}": "application/zip",
    "GET /metrics": "text/plain",
    "GET /v1/log/export": "application/jsonl",
    "GET /v1/log/key": "text/plain",
    "GET /v1/log/checkpoint": "text/plain",
}


@pytest.fixture(scope="module")
def spec(shared_site):
    return ok(shared_site.admin.anonymous().get("/openapi.json"))


def operations(spec):
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {re.sub('{.*?}', '{}', path)}", operation


def test_every_route_is_open_to_exactly_its_roles(shared_site, spec):
    admin = shared_site.admin
    clients = {role: admin.with_role(role) for role in STAFF}
    clients |= {"player": admin.new_player(), "nobody": admin.anonymous()}
    assert {route for route, _ in operations(spec)} == set(WHO_MAY)
    for route, allowed in WHO_MAY.items():
        method, path = route.replace("{}", "f" * 32).split()
        for role, client in clients.items():
            # A feed would never end, so it is asked for something that it refuses.
            query = "?after=x" if path.startswith("/v1/feed") else ""
            status = client.send(method, path + query).status_code
            # The clients share a jar, and one's sign-in must not speak for the next.
            client.http.cookies.clear()
            if role in allowed:
                assert status not in (401, 403) and status < 500, (route, role)
            else:
                assert status == (401 if role == "nobody" else 403), (route, role)


def test_a_player_sees_and_plays_only_their_own(shared_site):
    admin = shared_site.admin
    player, other = admin.new_player(), admin.new_player(0)
    opened, payment = shared_site.deal(player), player.items("/v1/payments")[0]
    for path in ("", "/events", "/replay", "/receipt", "/rules", "/story"):
        refused(other.get(f"/v1/rounds/{opened['id']}{path}"), 404)
    refused(other.get(f"/v1/players/{player.id}"), 404)
    refused(other.get(f"/v1/payments/{payment['id']}"), 404)
    refused(other.act(opened, "hit"), 404)
    refused(other.send("DELETE", f"/v1/players/{player.id}/sessions/{player.session}"), 404)
    for path in ("/v1/rounds", "/v1/payments"):
        assert other.items(path) == other.items(path, player=player.id) == []


# A valid body for each, so that nothing but ownership stands in a stranger's way.
BODIES = {
    "PUT /v1/players/{}/limits": {"kind": "loss", "period": "day", "amount": 1},
    "POST /v1/players/{}/limits/confirm": {"kind": "loss", "period": "day", "amount": 1},
    "PUT /v1/players/{}/reality-check": {"minutes": 30},
    "POST /v1/players/{}/exclusions": {"days": 400},
    "POST /v1/tables/{}/bet": {"amount": 100, "client_seed": "s"},
    "POST /v1/tables/{}/repeat": {"client_seed": "s"},
}


def test_no_route_gives_a_player_what_is_anothers(shared_site, spec):
    owner, stranger = shared_site.admin.new_player(), shared_site.admin.new_player(0)
    opened = shared_site.deal(owner)
    owned = {
        "player_id": owner.id,
        "session_id": owner.session,
        "round_id": opened["id"],
        "payment_id": owner.items("/v1/payments")[0]["id"],
        "table_id": ok(owner.post("/v1/tables", {"kind": "group"}))["id"],
    }
    bodies = BODIES | {"POST /v1/rounds/{}/actions": {"action": "stand", "step": opened["step"]}}
    before, walked = shared_site.pit.casino.head(), 0
    for template, methods in spec["paths"].items():
        for method, operation in methods.items():
            if "player" not in operation.get("x-roles", ()):
                continue
            route = f"{method.upper()} {re.sub('{.*?}', '{}', template)}"
            if "{" in template:
                headers = {"Idempotency-Key": fresh()}
                path = template.format(**owned, name=f"statement?player={owner.id}")
                answer = stranger.send(method, path, headers, json=bodies.get(route))
                assert (answer.status_code, answer.json()["code"]) == (404, "not-found"), route
                walked += 1
            elif method == "get":
                filters = {each["name"] for each in operation.get("parameters", ())} & {"player"}
                for query in ({}, dict.fromkeys(filters, owner.id)):
                    found = str(ok(stranger.get(template, **query)))
                    assert not [each for each in owned.values() if each in found], route
    assert walked >= 20 and shared_site.pit.casino.head() == before
    mixed = f"/v1/players/{stranger.id}/sessions/{owner.session}"
    refused(stranger.send("DELETE", mixed), 404)


@pytest.mark.parametrize("secret", ["x", "plk_" + "0" * 64, "plt_" + "0" * 64])
def test_an_unknown_secret_is_refused(shared_site, secret):
    answer = Client(shared_site.admin.http, secret).get("/v1/rounds")
    refused(answer, 401, "unauthenticated")
    assert answer.headers["WWW-Authenticate"] == "Bearer"


def test_the_openapi_document_describes_every_route_in_full(spec):
    schemas = spec["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/([^']+)", str(spec))) == set(schemas)
    for route, operation in operations(spec):
        assert operation["description"], route
        assert ("security" in operation) is ("nobody" not in WHO_MAY[route]), route
        for status, response in operation["responses"].items():
            kind = "application/json" if status < "300" else "application/problem+json"
            if route.endswith(("/stream", "/feed", "/feed/position")) and status == "200":
                kind = "text/event-stream"
            files = [
                t for t, c in response["content"].items() if c["schema"].get("format") == "binary"
            ]
            if route in ONLY_FILES and status == "200":
                assert list(response["content"]) == files == [ONLY_FILES[route]]
                continue
            assert [each for each in response["content"] if each not in files] == [kind], route
            assert "$ref" in response["content"][kind]["schema"], (route, status)


def test_answers_have_exactly_their_documented_fields(shared_site, spec):
    admin = shared_site.admin
    player = admin.new_player()
    round_ = player.finish(shared_site.deal(player))
    answers = {
        "RoundView": round_,
        "HandView": round_["hands"][0],
        "ReplayView": ok(admin.get(f"/v1/rounds/{round_['id']}/replay")),
        "RoundSummary": player.items("/v1/rounds")[0],
        "PlayerView": player.account(),
        "PaymentView": ok(admin.pay(player.id, "deposits", 1)),
        "NewGuest": ok(admin.post("/v1/guests")),
        "NewSession": ok(admin.post(f"/v1/players/{player.id}/sessions")),
        "NewKey": ok(admin.post("/v1/keys", {"role": "support", "name": "desk"})),
        "GameView": admin.items("/v1/games")[0],
        "NewTable": ok(admin.new_player().post("/v1/tables", {})),
        "AuditView": admin.items("/v1/audit")[0],
    }
    for name, answer in answers.items():
        assert set(answer) == set(spec["components"]["schemas"][name]["required"]), name
