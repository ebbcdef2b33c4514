from dataclasses import replace

import pytest

from api.http import refusal_counts
from infra.config.settings import Config, Settings, read_settings
from infra.system.errors import SetupError
from tests.support.client import Staff, ok, refused
from tests.support.desk import LOSS, WHY, baccarat, cases_of, played
from tests.support.processes import Server, pitledger, wait_until
from tests.support.proof import reasons
from tests.support.site import Site


def test_a_case_is_opened_worked_closed_and_erased(site):
    officer, support = map(site.admin.with_role, ("compliance", "support"))
    player, other = site.admin.new_player(), site.admin.new_player()
    round_, words = baccarat(player, banker=100), "Says that <b>the card</b> changed"
    body = {"player": player.id, "kind": "complaint", "text": words}
    refused(support.post("/v1/cases", body | {"evidence": [baccarat(other, tie=100)["id"]]}), 422)
    case = ok(support.post("/v1/cases", body | {"evidence": [round_["id"]]}, "once"), 201)
    assert ok(support.post("/v1/cases", body | {"evidence": [round_["id"]]}, "once")) == case
    assert case["evidence"] == [{"kind": "round", "id": round_["id"], "player": player.id}]
    path, me = f"/v1/cases/{case['id']}", ok(officer.get("/v1/me"))["id"]

    refused(officer.post(f"{path}/assign", {"assignee": case["opened_by"]["id"]}), 422)
    ok(officer.post(f"{path}/assign", {"assignee": me}))
    assert [each["id"] for each in officer.items("/v1/cases", assignee=me)] == [case["id"]]
    ok(officer.post(f"{path}/notes", {"text": "The replay is right"}), 201)
    refused(officer.post(f"{path}/erase", WHY), 409, "case-open")
    assert ok(site.admin.post(f"/v1/players/{player.id}/erase", WHY))["open_cases"] == 1
    refused(officer.post(f"{path}/close", {"outcome": "reported"}), 422)
    site.clock.advance(minutes=5)
    closed = ok(officer.post(f"{path}/close", {"outcome": "not-upheld"}))
    assert (closed["status"], closed["waited_seconds"], closed["summary"]) == ("closed", 300, words)
    refused(officer.post(f"{path}/close", {"outcome": "upheld"}), 409, "case-closed")
    assert officer.items("/v1/cases", status="open") == [] and words not in str(site.log())

    assert ok(site.admin.post(f"/v1/players/{player.id}/erase", WHY))["erased"] == 2
    assert [note["text"] for note in ok(officer.get(path))["notes"]] == [None, None]
    assert reasons(site.config) == []


def test_support_and_the_player_learn_nothing_of_a_laundering_case(shared_site):
    admin = shared_site.admin
    support, player = admin.with_role("support"), admin.new_player()
    ok(admin.pay(player.id, "withdrawals", 90_000))
    timeline = support.items(f"/v1/players/{player.id}/timeline")
    [case] = cases_of(shared_site, player)
    path = f"/v1/cases/{case['id']}"
    ok(admin.post(f"{path}/notes", {"text": "Asked for the source of funds"}))
    ok(admin.post(f"{path}/close", {"outcome": "reported"}))

    assert (
        support.items("/v1/cases", player=player.id) == support.items("/v1/cases", kind="aml") == []
    )
    unknown = refused(support.get(f"/v1/cases/{'f' * 32}"), 404)
    assert (
        support.get(path).json() == support.post(f"{path}/notes", {"text": "x"}).json() == unknown
    )
    refused(support.post("/v1/cases", {"player": player.id, "kind": "aml.suspicion"}), 403)
    refused(support.get("/v1/feed", topics="case."), 403)
    assert ok(support.get("/v1/search", text=case["id"]))["items"] == []
    assert support.items(f"/v1/players/{player.id}/timeline") == timeline
    refused(player.get("/v1/cases"), 403)


def test_compliance_restrains_an_account_and_the_log_verifies(site):
    officer, player = site.admin.with_role("compliance"), site.admin.new_player()
    own = f"/v1/players/{player.id}"
    ok(officer.send("PUT", f"{own}/limits", json={"kind": "loss", "period": "day", "amount": 1}))
    ok(officer.post(f"{own}/exclusions", {"days": 1}))
    ok(officer.send("PUT", f"{own}/status", json=WHY | {"status": "frozen"}))
    assert site.admin.items("/v1/audit")[0]["role"] == "compliance"
    rows = site.pit.casino.read_rows(0, 1000)
    second = [topic for *_, topic, state in rows if state.partition(b",[")[2].startswith(b"2")]
    assert second == ["house.key_created", *["command.recorded"] * 3]
    assert reasons(site.config) == []


def test_a_pattern_opens_one_case_and_a_rebuild_opens_no_more(site):
    player = site.admin.new_player(190_000)
    rounds = [baccarat(player, banker=10_000, player=10_000)["id"] for _ in range(9)]
    [case] = cases_of(site, player)
    assert (case["kind"], case["finding_count"]) == ("aml.offsetting-bets", 1)
    assert "600.00 EUR in 7 days. The threshold is 500.00 EUR" in case["summary"]
    assert [each["id"] for each in case["evidence"]] == rounds[:3]
    site.services.projector.rebuild()
    assert cases_of(site, player) == [case]

    site.clock.advance(hours=25)
    baccarat(player := site.admin.sign_in(player.id), banker=30_000, player=30_000)
    assert [each["finding_count"] for each in cases_of(site, player)] == [2]
    ok(site.admin.post(f"/v1/cases/{case['id']}/close", {"outcome": "no-action"}))
    baccarat(player, banker=30_000, player=30_000)
    assert [each["status"] for each in cases_of(site, player)] == ["closed", "open"]
    assert reasons(site.config) == []


def test_bets_offset_each_other_across_a_persons_accounts(shared_site):
    admin = shared_site.admin
    first, second, stranger = (
        admin.new_player(),
        admin.new_player(currency="GBP"),
        admin.new_player(),
    )
    for each in (first, second):
        ok(admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": first.id}))
    rounds = [
        baccarat(each, **{spot: 30_000})["id"]
        for each, spot in ((first, "banker"), (stranger, "player"), (second, "player"))
    ]
    [case] = cases_of(shared_site, second)
    assert "across this person's accounts" in case["summary"]
    assert [each["id"] for each in case["evidence"]] == [rounds[0], rounds[2]]
    assert (cases_of(shared_site, first), cases_of(shared_site, stranger)) == ([case], [])


def test_payments_and_chasing_are_shown_with_their_evidence(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player(0)
    deposit = ok(admin.pay(player.id, "deposits", 100_000, method="Card"))
    rounds = [played(shared_site, player, LOSS, 100 * 2**step)["id"] for step in range(5)]
    withdrawal = ok(admin.pay(player.id, "withdrawals", 50_000, method="bank", pending=True))
    found = {each["kind"]: each for each in cases_of(shared_site, player)}
    shown = {kind: [each["id"] for each in case["evidence"]] for kind, case in found.items()}
    assert shown == {
        "harm.chasing-losses": rounds[1:],
        "aml.little-play": [deposit["id"], withdrawal["id"], *rounds],
        "aml.other-method": [deposit["id"], withdrawal["id"]],
    }
    assert "31.00 EUR had been staked, where 500.00 EUR was" in found["aml.little-play"]["summary"]


def test_history_from_before_the_rules_were_published_opens_nothing(tmp_path, monkeypatch):
    config = Config(tmp_path, Settings())
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Settings, "desk_rules", lambda *_: None)
        with Site(config) as site:
            player = site.admin.new_player()
            ok(site.admin.pay(player.id, "withdrawals", 10_000))
    with Site(config) as site:
        site.services.projector.rebuild()
        assert cases_of(site, player) == []
        ok(site.admin.pay(player.id, "withdrawals", 10_000))
        assert [each["kind"] for each in cases_of(site, player)] == ["aml.little-play"]


def test_a_flood_of_refusals_is_counted_in_few_events(config, monkeypatch):
    monkeypatch.setattr(refusal_counts, "PAUSES_SECONDS", (600,))
    with Site(config) as site:
        player = site.admin.new_player()
        ok(player.post(f"/v1/players/{player.id}/exclusions", {"days": 1}))
        for _ in range(40):
            refused(player.bet(), 409, "excluded")
        refused(site.admin.pay(player.id, "deposits", 500), 409, "excluded")
        refused(site.admin.pay(player.id, "withdrawals", 10**9), 409, "insufficient-funds")
        assert cases_of(site, player) == []
    with Site(config) as site:
        told = [
            each["after"] for each in site.admin.items("/v1/significant-events", kind="refusal")
        ]
        assert told == [
            f"{each} refused by an exclusion" for each in ("39 bets", "1 deposit", "1 bet")
        ]
        assert [each["kind"] for each in cases_of(site, player)] == ["harm.repeated-refusals"]
        assert reasons(config) == []


def test_a_server_opens_cases_by_itself(tmp_path):
    config = Config(tmp_path / "data", Settings())
    key = pitledger("keys", "create", "--role", "admin", "--name", "a", config=config).stdout
    with Server(config, tmp_path / "log") as server:
        admin = Staff.at(server.url, key.strip())
        admin.new_player(200_000)
        [case] = wait_until(lambda: admin.get("/v1/cases").json().get("items"))
    assert (case["kind"], case["opened_by"]) == ("aml.cumulative-sums", None)


def test_the_settings_are_published_and_a_rule_can_be_turned_off(config):
    settings = Settings(jurisdiction="great-britain", cases={"off": ["aml.cumulative-sums"]})
    with Site(replace(config, settings=settings)) as site:
        [published] = site.admin.items("/v1/significant-events", kind="desk-rules")
        assert "cases.net_deposits.GBP = 15000" in published["after"]
        player = site.admin.new_player(300_000, "GBP")
        assert [each["kind"] for each in cases_of(site, player)] == ["harm.net-deposits"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("[cases]\nnights = 8", "cases.nights"),
        ('[cases]\noff = ["aml"]', "cases.off"),
        ("[cases.weekly_loss]\nEURO = 1", "cases.weekly_loss.EURO"),
        ("[approvals]\nvoid = true", "approvals.void"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, text, key):
    (tmp_path / "pitledger.toml").write_text(text)
    with pytest.raises(SetupError, match=key):
        read_settings(tmp_path)


def test_a_rule_adds_to_a_case_of_its_kind_that_a_person_opened(site):
    player = site.admin.new_player()
    body = {"player": player.id, "kind": "aml.little-play", "text": "A tip from the bank"}
    ok(site.admin.post("/v1/cases", body), 201)
    refused(site.admin.with_role("support").post("/v1/cases", body), 403)
    ok(site.admin.pay(player.id, "withdrawals", 100))
    [case] = cases_of(site, player)
    assert (case["summary"], case["finding_count"]) == (body["text"], 1)
    assert reasons(site.config) == []


def test_only_an_admins_erasure_touches_or_counts_laundering_cases(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player()
    ok(admin.post(f"/v1/players/{player.id}/erase", WHY))
    for kind in ("aml.suspicion", "note"):
        body = {"player": player.id, "kind": kind, "text": "words"}
        closed, _ = (ok(admin.post("/v1/cases", body), 201) for _ in range(2))
        ok(admin.post(f"/v1/cases/{closed['id']}/close", {"outcome": "resolved"}))
    for staff, open_cases, kept in ((admin.with_role("operator"), 1, "words"), (admin, 2, None)):
        done = ok(staff.post(f"/v1/players/{player.id}/erase", WHY))
        assert (done["erased"], done["open_cases"]) == (1, open_cases)
        [case] = admin.items("/v1/cases", player=player.id, kind="aml.", status="closed")
        assert case["summary"] == kept


def test_a_refused_request_counts_once_however_often_it_is_sent(config):
    with Site(config) as site:
        player = site.admin.new_player()
        ok(player.post(f"/v1/players/{player.id}/exclusions", {"days": 1}))
    # The second start stands for another worker, which has not seen the key.
    for _ in range(2):
        with Site(config) as site:
            for _ in range(3):
                refused(site.admin.pay(player.id, "deposits", 500, "again"), 409, "excluded")
    with Site(config) as site:
        [told] = site.admin.items("/v1/significant-events", kind="refusal")
        assert told["after"] == "1 deposit refused by an exclusion"


def test_a_table_bet_that_is_refused_at_the_deal_is_a_refusal(config):
    with Site(replace(config, settings=Settings(cases={"refusals": 1}))) as site:
        limited, other = players = [site.admin.new_player() for _ in range(2)]
        table = ok(limited.post("/v1/tables", {"game": "blackjack-four-deck", "kind": "public"}))
        path = f"/v1/tables/{table['id']}"
        ok(other.post(f"{path}/join"))
        for each in players:
            ok(each.post(f"{path}/bet", {"amount": 1000, "client_seed": "s"}))
        limit = {"kind": "loss", "period": "day", "amount": 1}
        ok(limited.send("PUT", f"/v1/players/{limited.id}/limits", json=limit))
        ok(other.post(f"{path}/deal"))
        [case] = cases_of(site, limited)
        assert "a bet of 10.00 EUR, refused by a limit" in case["summary"]
        told = "1 bet refused by a limit"
        timelines = (site.admin.items(f"/v1/players/{each.id}/timeline") for each in players)
        assert [told in str(each) for each in timelines] == [True, False]
        assert cases_of(site, other) == [] and reasons(site.config) == []
