"""Slips and mishaps around `backup` and `restore`: each gets one line, and changes nothing."""

import os
import resource
import shutil
import signal
import zipfile
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from api.cli.main import app_for
from domain.refusals import BadInput
from infra.config.settings import Config, Settings
from infra.stores.casino import Casino
from infra.system.errors import SetupError, Unavailable
from projections.backups.create import take_backup
from projections.models.projector import Projector
from tests.support.processes import pitledger
from tests.support.proof import export, note_of, play, unwatched
from tests.support.site import Site

KEYS = {"master.key", "signing.key", "signer.json"}


def command(*arguments):
    words = list(map(str, arguments))
    app_for(words)(words, standalone_mode=False)


def restore(backup, data):
    command("restore", backup, "--reason", "fire", "--data", data)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(autouse=True)
def no_database_url(monkeypatch):
    monkeypatch.delenv("PITLEDGER_DATABASE_URL", raising=False)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    config, backup = Config(folder / "data", Settings()), folder / "backup.zip"
    with Site(config, background=False) as site:
        play(site, 40)
    (config.data / "pitledger.toml").write_text("guests = true")
    with backup.open("wb") as file:
        take_backup(config, file, unwatched)
    return SimpleNamespace(config=config, backup=backup)


@pytest.fixture
def keys(old, tmp_path):
    """A data folder that is ready for a restore."""
    (folder := tmp_path / "keys").mkdir()
    for name in KEYS:
        shutil.copy(old.config.data / name, folder)
    return folder


def test_a_restore_under_a_running_server_creates_no_store(old, keys):
    with closing(Casino.open(Config(keys, Settings()), create=True)) as served:
        assert served.store.hold_lease()
        for path in keys.glob("events.db*"):
            path.unlink()
        before = files_in(keys)
        with pytest.raises(SetupError, match="still running"):
            restore(old.backup, keys)
        assert files_in(keys) == before


def test_forgetting_the_file_does_not_void_a_live_casinos_rounds(config, monkeypatch):
    monkeypatch.setenv("PITLEDGER_DATABASE_URL", config.database_url or "")
    with Site(config, background=False) as site:
        site.deal(site.admin.new_player())
        note_of(site)
        assert site.pit.casino.store.hold_lease()
        before = site.log()
        with pytest.raises(SetupError, match="name the backup"):
            command("restore", "--reason", "fire", "--data", config.data)
        assert site.log() == before


def test_a_store_that_cannot_be_written_to_leaves_no_mark_and_no_settings(old, keys, monkeypatch):
    def refuse(_):
        raise Unavailable("store-unavailable", "permission denied")

    monkeypatch.setattr(Projector, "clear", refuse)
    with pytest.raises(Unavailable):
        restore(old.backup, keys)
    assert not files_in(keys).keys() & {"log.id", "pitledger.toml"}


def test_settings_that_this_release_refuses_are_met_before_anything_is_restored(
    old, keys, tmp_path, capsys
):
    config = replace(old.config, data=shutil.copytree(old.config.data, tmp_path / "copy"))
    (config.data / "pitledger.toml").write_text("withdrawn = true")
    with (backup := tmp_path / "backup.zip").open("wb") as file:
        take_backup(config, file, unwatched)
    with pytest.raises(SetupError, match="cannot be used: withdrawn"):
        command("restore", backup, "--rehearse")
    with pytest.raises(SetupError, match="cannot be used: withdrawn"):
        restore(backup, keys)
    assert files_in(keys).keys() == KEYS

    (keys / "pitledger.toml").write_text("guests = false")
    restore(backup, keys)
    assert "own pitledger.toml was kept" in capsys.readouterr().err


def test_a_restore_from_an_export_says_that_it_brings_no_settings(old, keys, tmp_path, capsys):
    restore(export(old.config, tmp_path / "log.jsonl"), keys)
    assert "holds no settings" in capsys.readouterr().err


def test_a_later_releases_backup_is_not_called_a_forgery(old, tmp_path):
    with zipfile.ZipFile(old.backup) as archive:
        note = archive.read("backup.note").replace(b"version 1\n", b"version 2\n")
    with zipfile.ZipFile(later := tmp_path / "later.zip", "w") as archive:
        archive.writestr("backup.note", note)
    with pytest.raises(BadInput, match=r"of version 2.*use a newer Pitledger"):
        command("restore", later, "--rehearse")


def test_a_backup_of_an_empty_database_raises_no_alarm(keys, postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("PITLEDGER_DATABASE_URL", postgres.new_database())
    before = files_in(keys)
    with pytest.raises(SetupError, match="there is no casino"):
        command("backup", "--out", tmp_path / "backup.zip", "--data", keys)
    assert files_in(keys) == before


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("restore b.zip --rehearse --last-checkpoint last.txt", "cannot go with --rehearse"),
        ("backup --json --out /dev/stdout", "is standard output"),
        ("export --json --out /dev/stdout", "is standard output"),
        ("verify {backup}", "restore --rehearse"),
        ("init-database --data anywhere", "set PITLEDGER_DATABASE_URL"),
    ],
)
def test_what_does_not_go_together_is_refused(arguments, says, old, monkeypatch):
    with open(1, "w", closefd=False) as real, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", real)
        with pytest.raises((BadInput, SetupError), match=says):
            command(*arguments.format(backup=old.backup).split())


@pytest.mark.parametrize("name", ["backup", "export"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_command_leaves_no_part_of_a_file(name, number, old, tmp_path, monkeypatch):
    def stop(*_):
        assert list(tmp_path.iterdir()) and callable(signal.getsignal(number))
        signal.raise_signal(number)

    monkeypatch.setattr("projections.verifier.signed_tree.SignedTreeCheck.watch", stop)
    before = signal.signal(number, signal.SIG_DFL)
    try:
        with pytest.raises(SystemExit, match=str(128 + number)):
            command(name, "--out", tmp_path / "out", "--data", old.config.data)
    finally:
        signal.signal(number, before)
    assert not list(tmp_path.iterdir())


def test_no_room_for_temporary_files_is_not_blamed_on_the_backup(old):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64_000, 64_000))

    done = pitledger("restore", old.backup, "--rehearse", preexec_fn=little_room)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "TMPDIR" in done.stderr


def test_a_folder_that_cannot_be_written_to_is_named_with_the_remedy(old, tmp_path, monkeypatch):
    data = shutil.copytree(old.config.data, tmp_path / "data")
    # Permissions would not stop root, so SQLite is kept from making its journal in another way.
    (data / "events.db-wal").unlink(missing_ok=True)
    (data / "events.db-wal").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with pytest.raises(SetupError, match=f"cannot write to {data}, .* the data folder's owner"):
        command("replay", "0" * 32, "--data", data)
