"""No command's output replaces one of the casino's files."""

import os

import pytest

from infra.config.data_folder import belongs_to_a_casino
from infra.config.settings import Config, Settings
from tests.support.processes import pitledger
from tests.support.site import Site


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    config = Config(tmp_path_factory.mktemp("outputs") / "data", Settings())
    with Site(config) as site:
        site.admin.new_player()
    assert pitledger("export", "--out", config.data / "log.jsonl", config=config).returncode == 0
    return config


@pytest.mark.parametrize(
    "command",
    [
        "report revenue --data .",
        "report revenue --export log.jsonl",
        "filing dk",
        "export --data .",
        "backup --data .",
        "rng bytes",
        "rng cards",
    ],
)
def test_no_command_writes_over_the_master_key(casino, command):
    key = (casino.data / "master.key").read_bytes()
    done = pitledger(*command.split(), "--out", "master.key", cwd=casino.data)
    assert done.returncode == 2 and "the casino's own files" in done.stderr
    assert (casino.data / "master.key").read_bytes() == key


def test_every_file_that_a_casino_makes_is_known_by_any_link(casino, tmp_path):
    made = {path.name for path in casino.data.iterdir()} - {"log.jsonl", "revenue.json"}
    for name in made | {"events.db-wal", "tree.db-journal", "pitledger.toml", "MASTER.KEY"}:
        own, soft, hard = casino.data / name, tmp_path / f"{name}.soft", tmp_path / f"{name}.hard"
        soft.symlink_to(own)
        assert belongs_to_a_casino(own, []) and belongs_to_a_casino(soft, []), name
        if own.exists():
            os.link(own, hard)
            assert belongs_to_a_casino(hard, [casino.data]), name


def test_a_file_that_the_data_folder_links_to_is_the_casinos(tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "master.key").symlink_to(tmp_path / "secret")
    (data / "events.db").symlink_to(tmp_path / "log")
    assert belongs_to_a_casino(data / "master.key", [])
    assert belongs_to_a_casino(tmp_path / "secret", [data])
    assert belongs_to_a_casino(tmp_path / "log-wal", [data])
    assert not belongs_to_a_casino(tmp_path / "other.key", [data])


def test_a_hard_link_into_an_unnamed_casino_is_not_written_through(casino, tmp_path):
    key = (casino.data / "master.key").read_bytes()
    os.link(casino.data / "master.key", tmp_path / "out")
    assert pitledger("rng", "bytes", "--count", 9, "--out", "out", cwd=tmp_path).returncode == 0
    assert (tmp_path / "out").stat().st_size == 9
    assert (casino.data / "master.key").read_bytes() == key


def test_a_report_may_lie_in_the_data_folder(casino):
    out = casino.data / "revenue.json"
    assert pitledger("report", "revenue", "--out", out, config=casino).returncode == 0
    assert '"revenue"' in out.read_text()
    assert not belongs_to_a_casino(casino.data / "revenue.csv", [casino.data])
