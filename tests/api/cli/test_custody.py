"""Rotating the log's keys, and declaring a restore."""

import json
import os
import shutil

import pytest

from domain.events import Change
from domain.house.custody import LogRestored
from domain.house.house import HOUSE
from domain.text import Grounds
from infra.commands.custody import declare_restore
from infra.config.settings import Config, Settings
from infra.keys.checkpoints import Checkpoint
from infra.keys.master_keys import master_key_file
from infra.keys.signed_notes import VerifierKey
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command
from tests.support.client import ok, refused
from tests.support.processes import pitledger
from tests.support.proof import copy_of, export, key_of, note_of, play, reasons, verdict_on
from tests.support.site import Site, tamper

KINDS = ("master", "signing")


def copy_keys(source, target):
    for kind in KINDS:
        shutil.copy(source.data / f"{kind}.key", target.data)


def run(config, *arguments):
    done = pitledger(*arguments, config=config)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def saved_receipt(site, round_id, path):
    path.write_bytes(site.admin.get(f"/v1/rounds/{round_id}/receipt").content)
    return path


@pytest.fixture
def unsigned_site(config):
    """No signer runs behind it, so a receipt after a rotation always meets the old checkpoint."""
    with Site(config, background=False) as site:
        yield site


def test_the_old_signing_key_vouches_for_the_new_unless_it_was_lost(unsigned_site, tmp_path):
    site = unsigned_site
    (round_id,) = play(site, 1)
    first, kept = key_of(site), note_of(site)
    old_receipt = saved_receipt(site, round_id, tmp_path / "old.json")
    second = VerifierKey.read(run(site.config, "keys", "rotate", "signing"))
    new_receipt = saved_receipt(site, round_id, tmp_path / "new.json")
    assert key_of(site) == second != first

    assert reasons(old_receipt, trusted=[first, second]) == []
    assert reasons(new_receipt, trusted=[first]) == reasons(new_receipt, trusted=[second]) == []
    assert reasons(site.config, trusted=[first], since=kept) == []

    (site.config.data / "signing.key").unlink()
    assert pitledger("keys", "rotate", "signing", config=site.config).returncode == 2
    third = VerifierKey.read(run(site.config, "keys", "rotate", "signing", "--lost"))
    assert reasons(site.config, trusted=[third], since=kept) == []
    assert "replaced with no handover" in reasons(site.config, trusted=[second])[0]


def test_a_new_master_key_retires_commitments_and_lets_open_rounds_end(site):
    playing, idle, seated = (site.admin.new_player() for _ in range(3))
    (old,) = play(site, 1, playing)
    opened, promised = site.deal(playing), idle.account()["commitment"]
    table = ok(seated.post("/v1/tables", {"kind": "public"}))
    ok(seated.post(f"/v1/tables/{table['id']}/bet", {"amount": 1000, "client_seed": "s"}))

    key_id = run(site.config, "keys", "rotate", "master")
    refused(idle.bet(commitment=promised), 409, "stale-commitment")
    assert ok(seated.get(f"/v1/tables/{table['id']}"))["commitment"] != table["commitment"]
    assert playing.finish(opened)["status"] == "settled"
    assert site.pit.casino.load(play(site, 1, idle)[0]).state.opening.seed.key_id == key_id
    assert ok(site.admin.get(f"/v1/rounds/{old}/replay"))["verified"]
    verdict = verdict_on(site.config)
    assert (verdict.failures, verdict.examination.retired_commitments) == ([], 4)


def test_a_key_is_prepared_and_copied_before_other_servers_need_it(postgres, tmp_path):
    one = Config(tmp_path / "one", Settings(), postgres.new_database())
    with Site(one) as first:
        other = Config(tmp_path / "other", one.settings, one.database_url)
        other.data.mkdir()
        copy_keys(one, other)
        with Site(other) as second:
            prepared = [run(one, "keys", "rotate", kind, "--prepare") for kind in KINDS]
            assert key_of(first) != VerifierKey.read(prepared[1])
            copy_keys(one, other)
            assert [run(one, "keys", "rotate", kind) for kind in KINDS] == prepared
            play(second, 2)
            assert note_of(second) == note_of(first)
            assert reasons(other, trusted=[VerifierKey.read(prepared[1])]) == []


def lose_some_rounds(config):
    """Gives a player whose next seed has been revealed, their open round, and the checkpoints."""
    with Site(config) as site:
        player, other = site.admin.new_player(), site.admin.new_player()
        play(site, 20, player)
        left_open, early, cut_at = site.deal(other), note_of(site), site.pit.casino.head()
        revealed = player.account()["commitment"]
        play(site, 20, player)
        last = note_of(site)
    tamper(config, f"DELETE FROM events WHERE @position > {cut_at}")
    return player.id, revealed, left_open["id"], early, last


def test_a_declared_restore_goes_on_under_a_new_origin_and_is_always_reported(config, tmp_path):
    player_id, revealed, left_open, early, last = lose_some_rounds(config)
    assert pitledger("verify", config=config).returncode == 1
    declared = json.loads(run(config, "restore", "--reason", "the disk failed", "--json"))
    lost = Checkpoint.read(last).size - Checkpoint.read(early).size
    assert (declared["last_checkpoint"], declared["entries_lost"]) == (last, lost)

    with Site(config) as site:
        player = site.admin.sign_in(player_id)
        assert player.account()["commitment"] != revealed
        assert ok(site.admin.get(f"/v1/rounds/{left_open}"))["status"] == "voided"
        receipt = saved_receipt(site, play(site, 25, player)[0], tmp_path / "receipt.json")
        assert Checkpoint.read(note_of(site)).origin == declared["origin"] != key_of(site).name
        key = key_of(site)
    exported = export(config, tmp_path / "log.jsonl")
    assert f"it lost at least {lost}: the disk failed" in run(
        None, "verify", exported, "--key", key
    )
    assert "RESTORED" in run(None, "verify", receipt)
    assert reasons(config, since=early) == []
    assert "does not extend" in reasons(exported, since=last)[0]


def test_a_restore_cannot_be_declared_with_the_database_alone(config):
    *_, last = lose_some_rounds(config)

    async def declare(work):
        house = await work.house()
        forged = LogRestored(f"{house.origin}/1", last, 0, 0, house.key_id, Grounds("x"), last)
        work.record(Change(HOUSE, [forged]))

    with Site(config) as site:
        site.run(site.pit.execute(Call(THE_HOUSE), Command("log.restore", HOUSE), declare))
        play(site, 1)
        assert note_of(site) == last
        assert "no restore was declared" in ok(site.admin.get("/v1/log"))["alarm"]


def test_a_restore_with_no_checkpoint_at_hand_says_that_the_loss_is_unknown(config):
    with Site(config) as site:
        play(site, 1)
    (config.data / "signer.json").unlink(missing_ok=True)
    assert "the loss is unknown" in run(config, "restore", "--reason", "the disk failed")


def test_the_log_of_an_earlier_restore_cannot_be_put_back_after_a_later_one(
    config, tmp_path, request
):
    with Site(config) as site:
        play(site, 1)
    run(config, "restore", "--reason", "the first")
    earlier = copy_of(config, tmp_path / "earlier", request)
    run(config, "restore", "--reason", "the second")
    shutil.copy(config.data / "signer.json", earlier.data)
    assert any("no restore was declared" in reason for reason in reasons(earlier))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write for another user")
def test_a_key_that_root_adds_stays_readable_by_the_server(tmp_path):
    file = master_key_file(tmp_path)
    os.chown(tmp_path, 1234, 1234)
    file.create()
    file.add()
    assert file.path.stat().st_uid == 1234


def test_no_bet_is_taken_on_a_seed_from_before_a_restore(config):
    player_id, *_ = lose_some_rounds(config)
    with Site(config, background=False) as site:
        keys, loss = site.services.signer.keys, {"kept": 0, "lost": 0, "last_keys": ()}
        call, grounds = Call(THE_HOUSE), Grounds("a crash comes before any seed is retired")
        site.run(declare_restore(site.pit, call, keys, grounds, last_checkpoint=None, **loss))
        refused(site.admin.sign_in(player_id).bet(), 409, "stale-commitment")
    with Site(config, background=False) as site:
        ok(site.admin.sign_in(player_id).bet(), 201)
