"""Schemathesis makes requests, valid and not, from the live OpenAPI document.

PITLEDGER_TEST_EXAMPLES asks for a longer run than the suite's.
"""

import os
from collections import Counter

import pytest
import schemathesis
from hypothesis import Phase, given, settings, strategies

from domain.games.catalogue import CATALOGUE
from projections.reports.catalogue import REPORTS
from tests.support.client import GAME, ok
from tests.support.proof import play

EXAMPLES = int(os.environ.get("PITLEDGER_TEST_EXAMPLES", 3))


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


def answers_to(operation, secret, existing):
    answers = []
    cases = strategies.one_of(
        *(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)
    )

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(cases, strategies.integers(0, 99))
    def send(case, pick):
        for name in existing.keys() & case.path_parameters.keys() if pick < 80 else ():
            case.path_parameters[name] = existing[name][pick % len(existing[name])]
        if pick < 80 and isinstance(case.body, dict) and "game" in case.body:
            case.body["game"] = list(CATALOGUE)[pick % len(CATALOGUE)]
        answers.append((case.call(headers={"Authorization": f"Bearer {secret}"}).status_code, case))

    send()
    return answers


@pytest.mark.parametrize("role", ["admin", "player"])
def test_no_generated_request_is_a_server_error(shared_site, role, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    admin, answers = shared_site.admin, []
    schema = schemathesis.openapi.from_url(f"{shared_site.url}/openapi.json")
    # Or it would make up tokens of its own, and get no further than 401.
    schema.config.generation.update(with_security_parameters=False)
    player, existing = things_that_exist(shared_site)
    for operation in (found.ok() for found in schema.get_all_operations()):
        described = operation.definition.raw
        if role not in described.get("x-roles", ["admin"]) or "event-stream" in str(described):
            continue
        found = answers_to(operation, (player if role == "player" else admin).secret, existing)
        answers += found
        if operation.method != "get" and any(status < 300 for status, _ in found):
            for switch in admin.items("/v1/switches"):
                ok(admin.send("PUT", "/v1/switches", json=lifted(switch)))
            player, existing = things_that_exist(shared_site)
    statuses = Counter(status for status, _ in answers)
    print(role, sorted(statuses.items()))
    assert [case.as_curl_command() for status, case in answers if status == 500] == []
    # The requests got past the door, both the sound and the unsound.
    assert min(statuses[200], statuses[422]) > 10 * statuses[401] + 10


def lifted(switch):
    return {"scope": switch["scope"], "target": switch["target"], "enabled": True, "reason": "over"}
