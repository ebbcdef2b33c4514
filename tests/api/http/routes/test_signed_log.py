"""Checkpoints and proofs over HTTP, and the signer that stands behind them."""

import base64
import errno
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import chain, repeat

import pytest

from domain.house.logbook import LOGBOOK
from domain.proof.merkle import is_consistent, is_included, leaf_hash, root_of
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import Note
from infra.system.errors import SetupError
from projections.tree.reading import rebuild_tree
from tests.support.client import Staff, ok, refused
from tests.support.processes import Server, pitledger, wait_until
from tests.support.proof import key_of, note_of, play, reasons
from tests.support.site import Clock, Site, forge, sql, tamper


def hashes(texts):
    return [base64.b64decode(text) for text in texts]


def change_tree(config, statement):
    if config.database_url:
        sql(config, statement)
    else:
        with closing(sqlite3.connect(config.data / "tree.db")) as tree, tree:
            tree.execute(statement)


def test_checkpoints_and_proofs_agree_with_the_entries_even_across_gaps(site):
    admin, checkpoints = site.admin, []
    for rounds in (0, 1, 20, 25, 12):
        play(site, rounds)
        checkpoints.append(Checkpoint.read(note_of(site)))
        if site.config.database_url:
            sql(
                site.config,
                "SELECT nextval('events_notification_id_seq') FROM generate_series(1, 300)",
            )
    origin, size, root = checkpoints[-1]
    key = key_of(site)
    assert Note.read(note_of(site)).is_signed_by(key)
    assert (origin, size) == (key.name, len(site.log()))

    entries, cursor = [], {}
    while cursor is not None:
        page = ok(admin.get("/v1/log/entries", limit=300, **cursor))
        entries, cursor = entries + page["items"], page["next"] and {"cursor": page["next"]}
    assert [entry["index"] for entry in entries] == list(range(size))
    leaves = hashes(entry["leaf"] for entry in entries)
    assert [json.loads(leaf)[:2] for leaf in leaves] == [[e.stream, e.version] for e in site.log()]
    digests = [leaf_hash(leaf) for leaf in leaves]

    for _, old_size, old_root in checkpoints:
        assert root_of(digests[:old_size]) == old_root
        proof = ok(admin.anonymous().get("/v1/log/proofs/consistency", old_size=old_size))["proof"]
        assert is_consistent(old_size, old_root, size, root, hashes(proof))
    for index, then in ((0, 1), (255, 256), (256, 257), (3, 512), (511, 769), (size - 1, size)):
        proof = ok(admin.get("/v1/log/proofs/inclusion", index=index, size=then))["proof"]
        assert is_included(digests[index], index, then, root_of(digests[:then]), hashes(proof))
    refused(admin.get("/v1/log/proofs/inclusion", index=size), 422)
    refused(admin.get("/v1/log/proofs/consistency", old_size=1, size=size + 1), 422)
    refused(admin.get("/v1/log/proofs/consistency", old_size=2, size=1), 422)


def test_the_log_is_signed_unasked(site):
    play(site, 1)
    state_file = site.services.signer.state_file
    wait_until(
        lambda: (kept := state_file.read().signed) and kept.position == site.pit.casino.head()
    )


def test_the_signer_stops_for_good_when_the_tail_is_cut(config):
    with Site(config) as site:
        play(site, 20)
        cut_at = site.pit.casino.head()
        play(site, 20)
        last = note_of(site)
    tamper(config, f"DELETE FROM events WHERE @position > {cut_at}")

    with Site(config) as site:
        newest = play(site, 30)[-1]
        assert len(site.log()) > Checkpoint.read(last).size
        assert note_of(site) == last
        refused(site.admin.get(f"/v1/rounds/{newest}/receipt"), 503, "signer-stopped")
        assert "no longer extends" in ok(site.admin.get("/v1/log"))["alarm"]
        wait_until(lambda: site.pit.casino.load(LOGBOOK).version)
        kinds = [row["kind"] for row in site.report("significant-events")["rows"]]
        assert kinds.count("signer-stopped") == 1


def test_the_signer_notices_an_old_change_and_goes_on_once_it_is_undone(site):
    oldest = play(site, 50)[0]
    before = note_of(site)
    forge(site.config, oldest, 1, lambda was: was.replace('"s"', '"t"'))
    wait_until(lambda: ok(site.admin.get("/v1/log"))["alarm"])
    play(site, 1)
    assert note_of(site) == before

    forge(site.config, oldest, 1, lambda was: was.replace('"t"', '"s"'))
    assert note_of(site) != before
    assert reasons(site.config, since=before) == []


@pytest.mark.parametrize(
    "damage", ["DELETE FROM tree_nodes", "UPDATE tree_sections SET root = marks WHERE number = 0"]
)
def test_a_damaged_tree_is_never_signed_and_can_be_mended(config, damage):
    with Site(config, background=False) as site:
        play(site, 40)
        before, signer = note_of(site), site.services.signer
        change_tree(config, damage)
        signer.recheck_old_sections()
        play(site, 1)
        assert note_of(site) == before
        assert "run `pitledger rebuild`" in reasons(config)[-1]
        assert rebuild_tree(signer)
        assert note_of(site) != before
        assert reasons(config, since=before) == []


def test_a_server_does_not_start_without_its_signing_key(config):
    with Site(config):
        (config.data / "signing.key").unlink()
    with pytest.raises(SetupError, match=r"signing\.key is missing"), Site(config):
        pass


def test_a_server_verifies_itself_once_a_day_has_closed(config, tmp_path):
    with Site(config, Clock((datetime.now(UTC) - timedelta(days=1)).isoformat())) as site:
        play(site, 2)
    with Server(config, tmp_path / "log") as server:
        key = pitledger("keys", "create", "--role", "auditor", "--name", "a", config=config).stdout
        auditor = Staff.at(server.url, key.strip())
        found = wait_until(lambda: ok(auditor.get("/v1/log"))["verification"])
    assert (found["passed"], found["rounds"]) == (True, 2)


def test_losing_the_stored_tree_raises_no_alarm(config):
    with Site(config, background=False) as site:
        play(site, 40)
        before = note_of(site)
    change_tree(config, "DELETE FROM tree_sections")
    with Site(config) as site:
        assert ok(site.admin.get("/v1/log"))["alarm"] is None
    assert reasons(config, since=before) == []


def test_an_old_change_is_noticed_even_if_its_section_is_hashed_again(config):
    with Site(config, background=False) as site:
        oldest = play(site, 75)[0]
        before, signer = note_of(site), site.services.signer
        assert Checkpoint.read(before).size // 256 >= 4
        forge(config, oldest, 1, lambda was: was.replace('"s"', '"t"'))
        leaves = signer.tree.section(0, site.pit.casino.head()).leaves
        root = root_of([leaf_hash(leaf) for leaf in leaves]).hex()
        value = f"'\\x{root}'" if config.database_url else f"x'{root}'"
        change_tree(config, f"UPDATE tree_sections SET root = {value} WHERE number = 0")
        signer.recheck_old_sections()
        play(site, 1)
        assert note_of(site) == before


def test_mending_a_sound_tree_keeps_what_a_server_adds_meanwhile(config, monkeypatch):
    with Site(config, background=False) as site:
        play(site, 20)
        tree, early = site.services.signer.tree, site.pit.casino.head()
        play(site, 20)
        size = Checkpoint.read(note_of(site)).size
        heads = chain([early], repeat(late := site.pit.casino.head()))
        monkeypatch.setattr(tree.casino, "head", lambda: next(heads))
        tree.repair()
        with tree.at(late) as view:
            assert view.full_sections == size // 256


def test_a_signer_that_cannot_keep_its_checkpoint_stops_and_says_why(config, monkeypatch):
    def disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with Site(config, background=False) as site:
        before = note_of(site)
        monkeypatch.setattr("projections.tree.signer_state.write_durably", disk_full)
        (round_id,) = play(site, 1)
        assert note_of(site) == before
        refused(site.admin.get(f"/v1/rounds/{round_id}/receipt"), 503, "signer-stopped")
        assert "No space left" in ok(site.admin.get("/v1/log"))["alarm"]
        with pytest.raises(SetupError, match="No space left"):
            reasons(config)
        monkeypatch.undo()
        assert note_of(site) != before
