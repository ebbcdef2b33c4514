"""Rollbacks, rotations, rebuilds and restores of a log that has witnesses."""

import json
import shutil
from dataclasses import replace

import pytest

from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import VerifierKey
from tests.support.client import ok, refused
from tests.support.processes import pitledger, wait_until
from tests.support.proof import note_of, play
from tests.support.site import Site, tamper
from tests.support.witnesses import cosigned_note, naming, policy_file, states, witnessed


def run(config, *arguments):
    done = pitledger(*arguments, config=config)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def check_a_receipt(site, round_id, policy):
    path = policy.with_name("receipt.json")
    path.write_bytes(site.admin.get(f"/v1/rounds/{round_id}/receipt").content)
    return run(None, "verify", path, "--policy", policy)


def check_that_the_signer_stops(site):
    alarm = wait_until(lambda: ok(site.admin.get("/v1/log"))["alarm"], 60)
    assert "the witness first has seen another log" in alarm
    assert {"witness-conflict", "signer-stopped"} <= {
        a["kind"] for a in site.admin.items("/v1/alerts")
    }
    (round_id,) = play(site, 1)
    refused(site.admin.get(f"/v1/rounds/{round_id}/receipt"), 503, "signer-stopped")


@pytest.mark.parametrize("rounds_since", [0, 8])
def test_a_signer_rolled_back_with_its_whole_folder_learns_of_it(on_sqlite, first, rounds_since):
    config, _ = witnessed(on_sqlite, first)
    old = replace(config, data=shutil.copytree(config.data, config.data.with_name("old")))
    with Site(config) as site:
        play(site, 3)
        cosigned_note(site, first)
    with Site(old, background=False) as site:
        play(site, rounds_since)
    with Site(old) as site:
        check_that_the_signer_stops(site)
        # Growing past the witness's size does not make the fork good.
        play(site, 5)
        asked = len(first.requests)
        wait_until(lambda: len(first.requests) > asked)
        assert states(site) == {"first": "conflict"}


def test_verify_asks_the_witnesses_of_a_store_that_was_rolled_back(on_sqlite, first, tmp_path):
    config, key = witnessed(on_sqlite, first)
    check = ("verify", "--policy", policy_file(tmp_path / "policy", key, first))
    run(config, *check)
    old = replace(config, data=shutil.copytree(config.data, config.data.with_name("old")))
    with Site(config) as site:
        play(site, 1)
        cosigned_note(site, first)
    done = pitledger(*check, config=old)
    assert done.returncode == 1 and "has seen another log" in done.stdout
    assert "none of these entries" not in done.stdout


def test_a_signer_resumes_once_a_mistaken_witness_cosigns(on_sqlite, first):
    config, _ = witnessed(on_sqlite, first)
    first.answer = 409, "999999\n"
    with Site(config) as site:
        wait_until(lambda: ok(site.admin.get("/v1/log"))["alarm"], 60)
        first.answer = None
        wait_until(lambda: not ok(site.admin.get("/v1/log"))["alarm"], 60)
        cosigned_note(site, first)


def test_a_signer_without_memory_stops_until_the_loss_is_declared(config, first, tmp_path):
    config, key = witnessed(config, first)
    with Site(config) as site:
        (old_round,) = play(site, 1)
        early, cut_at = cosigned_note(site, first), site.pit.casino.head()
        play(site, 5)
        (last := tmp_path / "last.txt").write_text(cosigned_note(site, first))
    tamper(config, f"DELETE FROM events WHERE @position > {cut_at}")
    (config.data / "signer.json").unlink()
    with Site(config) as site:
        check_that_the_signer_stops(site)

    (config.data / "signer.json").unlink()
    declared = json.loads(
        run(config, "restore", "--reason", "x", "--last-checkpoint", last, "--json")
    )
    assert declared["entries_lost"] > 0
    with Site(config) as site:
        wait_until(lambda: states(site) == {"first": "refused"})
        log = ok(site.admin.get("/v1/log"))
        assert log["alarm"] is None and "origin" in log["witnesses"][0]["failure"]
        assert site.admin.get("/v1/log/checkpoint", cosigned="true").text == early
        first.trust(key, declared["origin"])
        cosigned_note(site, first)
        said = check_a_receipt(site, old_round, policy_file(tmp_path / "policy", key, first))
    assert "RESTORED" in said and "quorum is met" in said


def test_a_witness_is_told_of_a_new_key_and_the_old_policy_holds(on_sqlite, first, tmp_path):
    config, key = witnessed(on_sqlite, first)
    with Site(config) as site:
        (round_id,) = play(site, 1)
        cosigned_note(site, first)
        new_key = VerifierKey.read(run(config, "keys", "rotate", "signing"))
        wait_until(lambda: states(site) == {"first": "refused"})
        assert ok(site.admin.get(f"/v1/rounds/{round_id}/receipt"))["checkpoint"] == note_of(site)
        first.replace_key(key, new_key)
        cosigned_note(site, first)
        said = check_a_receipt(site, round_id, policy_file(tmp_path / "policy", key, first))
    assert "handed over" in said


def test_an_export_without_its_quorum_does_not_move_the_state(on_sqlite, first, second, tmp_path):
    config, key = witnessed(on_sqlite, first)
    run(config, "export", "--out", log := tmp_path / "log.jsonl")
    check = ("verify", log, "--state", tmp_path / "state", "--policy")
    assert pitledger(*check, policy_file(tmp_path / "both", key, first, second)).returncode == 1
    policy = policy_file(tmp_path / "one", key, first)
    assert "verified before" not in run(None, *check, policy)
    assert "verified before" in run(None, *check, policy)


def test_cosignatures_outlive_a_rebuild_and_a_restore(config, first, tmp_path, request):
    config, _ = witnessed(config, first)
    with Site(config) as site:
        play(site, 1)
        note = cosigned_note(site, first)
    first.answer = 503, ""
    run(config, "rebuild")
    run(config, "backup", "--out", tmp_path / "casino.zip")

    url = config.database_url and request.getfixturevalue("postgres").new_database()
    fresh = replace(config, data=tmp_path / "fresh", database_url=url)
    fresh.data.mkdir()
    for name in ("master.key", "signing.key"):
        shutil.copy(config.data / name, fresh.data)
    run(fresh, "restore", tmp_path / "casino.zip", "--reason", "the disk failed")
    with Site(naming(fresh, first), background=False) as site:
        assert Checkpoint.read(note_of(site)).origin != Checkpoint.read(note).origin
        assert site.admin.get("/v1/log/checkpoint", cosigned="true").text == note
