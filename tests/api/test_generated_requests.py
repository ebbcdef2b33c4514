"""Schemathesis makes requests, valid and not, from the live OpenAPI document.

PITLEDGER_TEST_EXAMPLES asks for a longer run than the suite's.
"""

import os
from collections import Counter

import pytest
import schemathesis
from hypothesis import Phase, given, settings, strategies

from projections.reports.catalogue import REPORTS
from tests.support.client import GAME, ok
from tests.support.proof import play

EXAMPLES = int(os.environ.get("PITLEDGER_TEST_EXAMPLES", 4))


def things_that_exist(site):
    """A player, and for each path parameter some values that lead past the first look-up."""
    admin, player = site.admin, site.admin.new_player()
    rounds = [*play(site, 1, player), ok(player.bet())["id"]]
    payments = [ok(admin.pay(player.id, "deposits", 5, pending=p))["id"] for p in (True, False)]
    return player, {
        "player_id": [player.id],
        "round_id": rounds,
        "payment_id": payments,
        "table_id": [ok(player.post("/v1/tables"))["id"]],
        "game_id": [GAME],
        "name": list(REPORTS),
    }


def try_out(site, operation, role, statuses):
    player, existing = things_that_exist(site)
    secret = (player if role == "player" else site.admin).secret
    cases = strategies.one_of(
        *(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)
    )

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(cases, strategies.integers(0, 99))
    def send(case, pick):
        for name in existing.keys() & case.path_parameters.keys() if pick < 80 else ():
            case.path_parameters[name] = existing[name][pick % len(existing[name])]
        answer = case.call(headers={"Authorization": f"Bearer {secret}"})
        statuses[answer.status_code] += 1
        assert answer.status_code != 500, case.as_curl_command()

    send()


@pytest.mark.parametrize("role", ["admin", "player"])
def test_no_generated_request_is_a_server_error(shared_site, role, monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    schema, statuses = schemathesis.openapi.from_url(f"{shared_site.url}/openapi.json"), Counter()
    for found in schema.get_all_operations():
        operation = found.ok()
        described = operation.definition.raw
        if role in described.get("x-roles", ["admin"]) and "event-stream" not in str(described):
            try_out(shared_site, operation, role, statuses)
            for switch in shared_site.admin.items("/v1/switches"):
                ok(shared_site.admin.send("PUT", "/v1/switches", json=lifted(switch)))
    print(role, sorted(statuses.items()))
    assert statuses[200] and statuses[201] and statuses[422] and not statuses[401]


def lifted(switch):
    return {"scope": switch["scope"], "target": switch["target"], "enabled": True, "reason": "over"}
