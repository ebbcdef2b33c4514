"""Backups, rehearsals and restores, by the real command."""

import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from infra.config.settings import Config, Settings
from infra.keys.checkpoints import Checkpoint
from infra.stores.codec import SNAPSHOT_LAYOUT
from infra.stores.filling import fill, require_no_log
from infra.system.errors import SetupError
from tests.support.client import ok, refused
from tests.support.processes import environment, pitledger
from tests.support.proof import key_of, note_of, play, reasons
from tests.support.site import Clock, Site, forge, sql

SETTINGS = 'operator = "Kept in the backup"\n'
KEYS = ("master.key", "signing.key")


def run(config, *arguments, status=0):
    done = pitledger(*arguments, config=config)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr if status else done.stdout


def live_and_lose(config, folder):
    """A casino is backed up under load, and then reveals every seed that the backup holds."""
    config.data.mkdir()
    (config.data / "pitledger.toml").write_text(SETTINGS)
    backup = folder / "backup.zip"
    with Site(config, Clock("2999-01-01T12:00:00Z")) as site, ThreadPoolExecutor(1) as aside:
        idle, seated, host, busy = (site.admin.new_player() for _ in range(4))
        play(site, 90, idle)
        opened, table = site.deal(seated), ok(host.post("/v1/tables"))
        if config.database_url:
            sql(config, "SELECT nextval('events_notification_id_seq')")
        early = note_of(site)
        play(site, 1, busy)
        balance, pending = idle.account()["balance"], idle.account()["commitment"]
        seeds = [site.next_seed(each) for each in (idle, seated, SimpleNamespace(id=table["id"]))]
        taking = aside.submit(run, config, "backup", "--out", backup, "--json")
        for _ in range(20):
            play(site, 1, busy)
        entries = json.loads(taking.result())["entries"]
        seeds.append(bytes.fromhex(seated.finish(opened)["fairness"]["server_seed"]))
        (lost_round,) = play(site, 1, idle)
        assert ok(idle.get(f"/v1/rounds/{lost_round}"))["fairness"]["server_seed"] == seeds[0].hex()
        last, key = note_of(site), key_of(site)
    return SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def on_sqlite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lost")
    return live_and_lose(Config(folder / "data", Settings()), folder)


@pytest.fixture(scope="module")
def on_postgres(tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("lost")
    return live_and_lose(Config(folder / "data", Settings(), postgres.new_database()), folder)


def bring(lost, config, *names):
    config.data.mkdir(exist_ok=True)
    for name in names:
        shutil.copy(lost.config.data / name, config.data)
    return config


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def check_that_no_revealed_seed_is_played(site, lost):
    idle, seated = site.admin.sign_in(lost.idle.id), site.admin.sign_in(lost.seated.id)
    assert idle.account()["balance"] == lost.balance
    refused(idle.get(f"/v1/rounds/{lost.lost_round}"), 404)
    refused(idle.bet(commitment=lost.pending), 409, "stale-commitment")
    assert ok(seated.get(f"/v1/rounds/{lost.opened['id']}"))["status"] == "voided"
    assert seated.account()["balance"] == 100_000
    assert site.next_seed(SimpleNamespace(id=lost.table["id"])) not in lost.seeds
    for player in (idle, seated):
        dealt = player.finish(ok(player.bet()))["fairness"]["server_seed"]
        assert bytes.fromhex(dealt) not in lost.seeds


@pytest.mark.parametrize("source", ["on_sqlite", "on_postgres"])
def test_a_seed_revealed_after_the_backup_is_never_bet_on_after_the_restore(
    source, config, request
):
    lost = request.getfixturevalue(source)
    bring(lost, config, *KEYS, "signer.json")
    declared = json.loads(run(config, "restore", lost.backup, "--reason", "fire", "--json"))
    assert (declared["last_checkpoint"], declared["entries_kept"]) == (lost.last, lost.entries)
    assert declared["entries_lost"] == Checkpoint.read(lost.last).size - lost.entries > 0
    assert (config.data / "pitledger.toml").read_text() == SETTINGS
    with Site(config, lost.site.clock) as site:
        snapshots = site.pit.casino.read_snapshots()
        assert lost.idle.id in {SNAPSHOT_LAYOUT.key(each.stream, each.topic) for each in snapshots}
        check_that_no_revealed_seed_is_played(site, lost)
        assert Checkpoint.read(note_of(site)).origin == declared["origin"]
    assert reasons(config, trusted=[lost.key]) == []


KILLED_AT = """
import os, signal, sys
from api.cli.main import main
from projections.backups import putting_back
from projections.processes import restoring

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def dying_at_the_end(rows):
    yield from rows
    die()

if sys.argv.pop(1) == "writing":
    fill = putting_back.fill
    putting_back.fill = lambda config, rows, texts: fill(config, dying_at_the_end(rows), texts)
else:
    restoring.renew_snapshots = die
main()
"""


def test_a_killed_restore_leaves_no_casino_or_one_that_is_safe(on_sqlite, config, tmp_path):
    def kill_while(step):
        command = [sys.executable, "-c", KILLED_AT, step, "restore", on_sqlite.backup]
        env = environment(config) | {"TMPDIR": str(tmp_path)}
        assert subprocess.run([*command, "--reason", "x"], env=env).returncode == -signal.SIGKILL

    bring(on_sqlite, config, *KEYS, "signer.json")
    kill_while("writing")
    with pytest.raises(SetupError, match="holds no log"), Site(config):
        pass
    kill_while("finishing")
    with Site(config, on_sqlite.site.clock) as site:
        check_that_no_revealed_seed_is_played(site, on_sqlite)
    assert reasons(config) == []


def test_a_lost_folder_is_restored_with_a_checkpoint_held_elsewhere(on_sqlite, tmp_path):
    config, held = bring(on_sqlite, Config(tmp_path / "data", Settings()), *KEYS), tmp_path / "held"
    (config.data / "pitledger.toml").write_text("guests = true")
    restore = ("restore", on_sqlite.backup, "--reason", "fire", "--last-checkpoint", held)
    size = Checkpoint.read(on_sqlite.last).size
    held.write_text(on_sqlite.last.replace(f"\n{size}\n", f"\n{size - 1}\n"))
    assert "is not signed by any key" in run(config, *restore, status=2)
    held.write_text(on_sqlite.last)
    assert f"it lost at least {size - on_sqlite.entries:,}" in run(config, *restore)
    assert (config.data / "pitledger.toml").read_text() == "guests = true"

    # Again in the same folder, over the projections and the tree of a longer log.
    for path in config.data.glob("events.db*"):
        path.unlink()
    run(config, "restore", on_sqlite.backup, "--reason", "flood")
    assert reasons(config) == []


def test_a_checkpoint_from_before_the_backup_is_not_taken_for_no_loss(on_sqlite, tmp_path):
    config, held = bring(on_sqlite, Config(tmp_path / "data", Settings()), *KEYS), tmp_path / "held"
    held.write_text(on_sqlite.early)
    said = run(config, "restore", on_sqlite.backup, "--reason", "x", "--last-checkpoint", held)
    assert "cannot show what was lost" in said


def test_a_restore_never_overwrites_a_log(on_sqlite, site):
    before = site.log()
    refusal = run(site.config, "restore", on_sqlite.backup, "--reason", "x", status=2)
    assert "never overwrites" in refusal
    with pytest.raises(SetupError, match="never overwrites"):
        fill(site.config, [(10**6, "f" * 32, 1, "topic", b"")])
    assert site.log() == before


@pytest.mark.parametrize("name", ["events.db", "events.db-wal"])
def test_what_is_left_of_a_log_is_not_overwritten_either(name, tmp_path):
    (tmp_path / name).write_bytes(b"a damaged log" * 100)
    with pytest.raises(SetupError, match="never overwrites"):
        require_no_log(Config(tmp_path, Settings()))
    assert (tmp_path / name).read_bytes() == b"a damaged log" * 100


def test_a_restore_needs_the_casinos_own_keys_and_says_so_first(on_sqlite, tmp_path):
    config = Config(tmp_path / "data", Settings())
    refusal = run(config, "restore", "nowhere.zip", "--reason", "x", status=2)
    assert "needs master.key and signing.key" in refusal and not config.data.exists()
    for name in KEYS:
        (bring(on_sqlite, config, *KEYS).data / name).write_text("ab" * 32)
        assert f"{name} lacks" in run(
            config, "restore", on_sqlite.backup, "--reason", "x", status=2
        )
        assert set(files_in(config.data)) == set(KEYS)


def repacked(backup, path, name, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))


@pytest.mark.parametrize(
    ("name", "change", "status", "says"),
    [
        ("log.jsonl", lambda log: log.replace(b"100000", b"900000", 1), 1, "as it was signed"),
        ("pitledger.toml", lambda _: b"guests = true", 1, "not the one that was signed"),
        (None, lambda whole: whole[: len(whole) // 2], 2, "cut short"),
        (None, lambda whole: whole[:9000] + bytes(64) + whole[9064:], None, "pitledger: "),
    ],
)
def test_a_spoilt_backup_changes_nothing(name, change, status, says, on_sqlite, tmp_path):
    config, spoilt = bring(on_sqlite, Config(tmp_path / "data", Settings()), *KEYS), tmp_path / "b"
    if name:
        repacked(on_sqlite.backup, spoilt, name, change)
    else:
        spoilt.write_bytes(change(on_sqlite.backup.read_bytes()))
    done = pitledger("restore", spoilt, "--reason", "x", config=config)
    assert done.returncode in ((status,) if status else (1, 2))
    assert says in done.stderr and done.stderr.count("\n") == 1
    assert set(files_in(config.data)) == set(KEYS)


def test_a_rehearsal_uses_no_key_reveals_no_seed_and_leaves_nothing(on_sqlite, tmp_path):
    lost, scratch = on_sqlite, tmp_path / "scratch"
    scratch.mkdir()
    # Whoever tried to read these keys, or to reach this database, would fail.
    config = Config(tmp_path / "data", Settings(), "unusable")
    for name in KEYS:
        (config.data / name).mkdir(parents=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(scratch))
        said = run(config, "restore", lost.backup, "--rehearse", "--key", lost.key, "--json")
    found = json.loads(said)
    assert found["verified"] and found["signer_confirmed"] and found["seconds"] > 0
    assert (found["would_void_rounds"], found["would_retire_commitments"]) == (1, 5)
    assert (os.listdir(scratch), set(os.listdir(config.data))) == ([], set(KEYS))  # noqa: PTH208

    with zipfile.ZipFile(lost.backup) as archive:
        everything = said + "".join(archive.read(name).decode() for name in archive.namelist())
        plain = archive.extract("log.jsonl", tmp_path)
    keys = [(lost.config.data / name).read_text().strip() for name in KEYS]
    hidden = [*keys, *(seed.hex() for seed in lost.seeds), lost.idle.secret, lost.site.admin.secret]
    assert [secret for secret in hidden if secret in everything] == []
    assert lost.backup.stat().st_mode & 0o077 == 0
    assert "void 1 open rounds and retire 5" in run(None, "restore", plain, "--rehearse")


def test_a_changed_log_does_not_replace_a_good_backup(tmp_path):
    config, backup = Config(tmp_path / "data", Settings()), tmp_path / "backup.zip"
    with Site(config) as site:
        first, *_ = play(site, 60)
        note_of(site)
    backup.write_text("yesterday's")
    forge(config, first, 1, lambda state: state.replace("baccarat", "bacarrat"))
    assert "no backup was written" in run(config, "backup", "--out", backup, status=1)
    assert backup.read_text() == "yesterday's" and not list(tmp_path.glob(".*"))
