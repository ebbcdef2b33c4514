"""A server gets its checkpoints cosigned, and receipts and exports carry the lines."""

import asyncio
import json
import shutil
from dataclasses import replace

import pytest

from api.child_processes import alert_watch_for
from infra.keys.checkpoints import Checkpoint
from infra.system.errors import SetupError
from projections.processes.witnessing import checkpoint_for_export
from projections.tree import witness_records
from projections.verifier.quorum import apply_policy, read_policy_file
from tests.support.client import ok, refused
from tests.support.metrics import scrape
from tests.support.processes import pitledger, wait_until
from tests.support.proof import note_of, play, signer_of, verdict_on
from tests.support.site import Site
from tests.support.witnesses import cosigned_note, naming, policy_file, states, witnessed


def witness_alerts(site):
    alerts = site.admin.items("/v1/alerts")
    return [(a["kind"], a["subject"]) for a in alerts if a["kind"].startswith("witness-")]


def receipt_of(site, round_id):
    return ok(site.admin.get(f"/v1/rounds/{round_id}/receipt"))


def failures_under(policy, receipt, tmp_path):
    (path := tmp_path / "receipt.json").write_text(json.dumps(receipt))
    verdict, _ = apply_policy(verdict_on(path), read_policy_file(policy))
    return [failure.reason for failure in verdict.failures]


def for_export(config, **options):
    with signer_of(config) as signer:
        return asyncio.run(checkpoint_for_export(signer, **options))


def test_a_receipt_carries_the_earliest_checkpoint_that_all_cosigned(
    config, first, second, tmp_path
):
    config, key = witnessed(config, first, second)
    with Site(config) as site:
        round_id = play(site, 25)[-1]
        early = cosigned_note(site, first, second)
        play(site, 1)
        late = cosigned_note(site, first, second)
        receipt, log = receipt_of(site, round_id), ok(site.admin.get("/v1/log"))
        assert "witness.example" not in note_of(site)
        assert witness_alerts(site) == []
    sizes = [Checkpoint.read(note).size for note in (receipt["checkpoint"], early, late)]
    assert 256 < sizes[0] <= sizes[1] < sizes[2]
    assert [(w["name"], w["key"], w["size"], w["state"]) for w in log["witnesses"]] == [
        (each.name, each.key, sizes[2], "current") for each in (first, second)
    ]
    policy = policy_file(tmp_path / "policy", key, first, second)
    assert failures_under(policy, receipt, tmp_path) == []


def test_without_witnesses_nothing_is_kept_and_nothing_is_cosigned(on_sqlite):
    with Site(on_sqlite) as site:
        receipt_of(site, *play(site, 1))
        assert ok(site.admin.get("/v1/log"))["witnesses"] == []
        refused(site.admin.get("/v1/log/checkpoint", cosigned="true"), 404, "not-found")
        assert site.admin.get("/v1/log/checkpoint", nonce="1").text == note_of(site)
    assert for_export(on_sqlite).warning is None
    assert not list(on_sqlite.data.glob("witnesses*"))


def test_a_silent_witness_holds_up_no_bet_no_receipt_and_no_other(on_sqlite, first, second):
    config, _ = witnessed(on_sqlite, first, second)
    second.may_answer.clear()
    with Site(config) as site:
        wait_until(lambda: second.requests)
        receipt_of(site, *play(site, 1))
        assert "/second" not in cosigned_note(site, first)
        second.may_answer.set()
        cosigned_note(site, first, second)


def test_a_witness_that_is_down_raises_an_alert_until_it_has_caught_up(on_sqlite, first):
    config, _ = witnessed(on_sqlite, first)
    first.answer = 503, "down"
    with Site(config) as site:
        wait_until(lambda: states(site) == {"first": "unreachable"})
        assert witness_alerts(site) == []
        site.clock.advance(seconds=20)
        assert witness_alerts(site) == [("witness-lag", "first")]
        gauges = scrape(site.admin.http)
        assert (gauges["witness_up", "first"], gauges["witness_lag_seconds", "first"]) == (0, 20)
        first.answer = None
        wait_until(lambda: states(site) == {"first": "current"})
        assert witness_alerts(site) == []


def test_a_refusal_is_recorded_as_an_alert_and_never_stops_the_signer(on_sqlite, first):
    config, _ = witnessed(on_sqlite, first)
    with Site(config) as site:
        line = cosigned_note(site, first).splitlines(keepends=True)[-1]
        first.answer = 200, line
        receipt_of(site, *play(site, 1))
        wait_until(lambda: witness_alerts(site) == [("witness-refused", "first")])
        site.run(alert_watch_for(site.services).look())
        raised = [each.event for each in site.log() if each.event.topic == "alert.raised"]
        assert "witness-refused" in [each.facts.kind for each in raised]
        assert ok(site.admin.get("/v1/log"))["alarm"] is None


def test_an_export_keeps_nothing_of_an_answer_that_is_no_cosignature(on_sqlite, first, second):
    config, _ = witnessed(on_sqlite, first, second)
    others = for_export(config).signed.note.splitlines(keepends=True)
    with Site(config, background=False):
        pass
    (others_line,) = (line for line in others if "/first" in line)
    for answer in [
        (200, ""),
        (200, "<html>"),
        (200, others_line),
        (200, f"\n{others_line}"),
        (302, ""),
        (409, "many"),
        (422, ""),
    ]:
        second.answer, second.requests = answer, []
        signed, alarm, cosigned_by, warning = for_export(config)
        assert (alarm, cosigned_by, len(second.requests)) == (None, ("first",), 1), answer
        assert "second" in warning and "/second" not in signed.note


def test_an_export_gives_up_on_a_silent_witness_and_warns(on_sqlite, first):
    config, _ = witnessed(on_sqlite, first)
    first.may_answer.clear()
    assert "first (no answer in time)" in for_export(config, wait_seconds=0.2).warning


def test_an_export_and_the_store_meet_a_policy_with_no_server(on_sqlite, first, second, tmp_path):
    config, key = witnessed(on_sqlite, first, second)
    out, policy = tmp_path / "log.jsonl", policy_file(tmp_path / "policy", key, first, second)
    second.answer = 403, ""
    exported = pitledger("export", "--out", out, config=config)
    assert exported.returncode == 0 and "warning" in exported.stderr, exported.stderr
    failed = pitledger("verify", out, "--policy", policy)
    assert failed.returncode == 1 and "1 of its 2 witnesses cosigned" in failed.stdout
    assert "Witness first (witness.example/first) saw this checkpoint at 20" in failed.stdout

    second.answer = None
    passed = pitledger("verify", "--policy", policy, "--json", "--jobs", 1, config=config)
    said = json.loads(passed.stdout)
    assert (passed.returncode, said["signer_confirmed"], said["policy"]["met"]) == (0, True, True)
    assert said["policy"]["witnessed_at"] == max(each["time"] for each in said["witnesses"])


def test_two_servers_serve_the_same_cosignatures(postgres, on_sqlite, first, tmp_path):
    one, _ = witnessed(replace(on_sqlite, database_url=postgres.new_database()), first)
    other = replace(one, data=tmp_path / "other")
    other.data.mkdir()
    for name in ("master.key", "signing.key"):
        shutil.copy(one.data / name, other.data)
    with Site(other, background=False) as follower, Site(one) as leader:
        (round_id,) = play(follower, 1)
        assert cosigned_note(follower, first) == cosigned_note(leader, first)
        assert "/first" in receipt_of(follower, round_id)["checkpoint"]


def test_old_checkpoints_are_thinned_to_one_a_minute(on_sqlite, first, monkeypatch):
    monkeypatch.setattr(witness_records, "NEWEST_KEPT", 2)
    monkeypatch.setattr("projections.processes.witnessing.EXPORT_PAUSE_SECONDS", 0.01)
    config, _ = witnessed(on_sqlite, first)
    service, sizes = first.service, []

    class AtSetTimes:
        def handle_add_checkpoint(self, body):
            return service.handle_add_checkpoint(body, 6000 + 20 * len(sizes))

    first.service = AtSetTimes()
    with Site(config, background=False) as site:
        for _ in range(8):
            site.admin.new_player()
            sizes.append(for_export(config).signed.checkpoint.size)
        kept = [
            Checkpoint.read(each.note).size for each in site.services.signer.records.everything()
        ]
    assert kept == [sizes[n] for n in (2, 5, 6, 7)]


def test_a_wrong_key_in_the_settings_is_named(on_sqlite, first, second):
    config, log_key = witnessed(on_sqlite, first)
    for second.key, cause in [
        ("w+1", "a name"),
        (str(log_key), "0x04"),
        (first.key, "the same key"),
    ]:
        with pytest.raises(SetupError, match=rf"witnesses\.second\.key: .*{cause}"):
            for_export(naming(config, first, second))
