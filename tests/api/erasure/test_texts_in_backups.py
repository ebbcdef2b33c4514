"""Backups hold the texts as of their last entry, and exports hold none."""

import shutil
import zipfile

import pytest

from infra.config.settings import Config, Settings
from projections.backups import create
from projections.backups.rehearsal import rehearse
from projections.backups.staging import stage
from projections.verifier.verdict import VerifyOptions
from tests.support.client import ok
from tests.support.processes import pitledger
from tests.support.proof import export, reasons, unwatched
from tests.support.site import Clock, Site
from tests.support.texts import erase, limit, told, unburden


def back_up(config, path):
    with path.open("wb") as file:
        create.take_backup(config, file, unwatched)
    return path


def rehearsal_failures(path):
    verdict = rehearse(path, VerifyOptions(), lambda _: unwatched).verdict
    return [failure.reason for failure in verdict.failures]


def restore(file, source, target):
    target.data.mkdir()
    for name in ("master.key", "signing.key"):
        shutil.copy(source.data / name, target.data)
    done = pitledger("restore", file, "--reason", "a test", config=target)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture
def source(tmp_path):
    with Site(Config(tmp_path / "source", Settings()), Clock("2999-01-01T12:00:00Z")) as site:
        yield site


def test_a_restore_brings_the_texts_back_and_warns_of_later_erasures(source, config, tmp_path):
    early, late = source.admin.new_player(), source.admin.new_player()
    ok(limit(early, "gone before the backup"))
    said = unburden(source, late)
    ok(erase(source.admin, early))
    backup = back_up(source.config, tmp_path / "backup.zip")
    ok(erase(source.admin, late))
    assert b"gone before" not in zipfile.ZipFile(backup).read("texts.jsonl")
    assert "repeat every later erasure" in restore(backup, source.config, config)
    with Site(config, source.clock) as site:
        assert (told(site, early), told(site, late)) == (["(erased)", "request 7"], said)
        assert ok(erase(site.admin, late))["erased"] == len(said) + 2
    assert reasons(config) == []


@pytest.mark.parametrize("erases", [False, True])
def test_commands_during_a_backup_leave_it_consistent(site, erases, tmp_path, monkeypatch):
    player, sign = site.admin.new_player(), create.latest_signed

    def sign_and_go_on(signer):
        monkeypatch.undo()
        signed = sign(signer)
        ok(erase(site.admin, player) if erases else limit(player, "meanwhile"))
        return signed

    monkeypatch.setattr(create, "latest_signed", sign_and_go_on)
    backup = back_up(site.config, tmp_path / "backup.zip")
    assert rehearsal_failures(backup) == []
    with stage(backup, (), unwatched) as staged, staged.casino.texts_snapshot() as snapshot:
        assert [each.text for each in snapshot.texts] == ([] if erases else ["127.0.0.1"])


def test_an_altered_text_fails_a_rehearsal_and_is_not_restored(source, tmp_path):
    ok(limit(source.admin.new_player(), "true words"))
    backup, spoilt = back_up(source.config, tmp_path / "backup.zip"), tmp_path / "spoilt.zip"
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(spoilt, "w") as new:
        for name in old.namelist():
            junk = b"[junk\n\xff\n" if name == "texts.jsonl" else b""
            new.writestr(name, old.read(name).replace(b"true words", b"other words") + junk)
    (failure,) = rehearsal_failures(spoilt)
    target = Config(tmp_path / "target", Settings())
    assert "1 of the backup's reasons" in restore(spoilt, source.config, target)
    assert reasons(target) == [failure] and "is missing" in failure


def test_a_restore_from_an_export_records_that_the_texts_are_gone(source, tmp_path):
    player, target = source.admin.new_player(), Config(tmp_path / "target", Settings())
    ok(limit(player, "not in an export"))
    ok(source.admin.anonymous().post("/v1/sign-in", {"key": source.admin.secret}))
    log = export(source.config, tmp_path / "log.jsonl")
    assert rehearsal_failures(log) == []
    assert "3 are recorded as erased" in restore(log, source.config, target)
    assert reasons(target) == []
    with Site(target, source.clock) as site:
        assert told(site, player)[0] == "(erased)"
