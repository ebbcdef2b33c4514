"""A casino that a release left in mid-round plays on. Never change these files to pass."""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest

from infra.config.settings import Config, read_settings
from infra.keys.signed_notes import VerifierKey
from tests.formats.test_released_stores import has_all_of
from tests.support.client import Player, Staff, ok, refused
from tests.support.postgres import Postgres
from tests.support.proof import export, verdict_on
from tests.support.site import Clock, Site

CASINOS = [Path(__file__).with_name("killed-1.zip")]


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    return request.param


@pytest.fixture(params=CASINOS, ids=lambda casino: casino.stem)
def killed(request, store, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    data = tmp_path / store / "data"
    kept = json.loads((tmp_path / store / "kept.json").read_text())
    if store == "sqlite":
        yield Config(data, read_settings(data)), kept
        return
    binaries = request.getfixturevalue("postgres_binaries")
    # A cluster of its own, for the release's roles. Their owner takes no part in the upgrade.
    with Postgres(binaries) as postgres:
        load = [binaries / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", postgres.url("postgres")]
        subprocess.run([*load, "-f", data.parent / "cluster.sql"], check=True, capture_output=True)
        url = postgres.url("pitledger").replace("pit@", "pitledger_server@")
        yield Config(data, read_settings(data), url), kept


def verified(subject, kept):
    trusted = [VerifierKey.read(kept["verifier_key"])]
    verdict = verdict_on(subject, trusted=trusted, since=kept["checkpoint"])
    assert (verdict.failures, verdict.trust.confirmed) == ([], True)
    return verdict.examination


def test_it_verifies_as_it_was_left(killed):
    found = verified(*killed)
    assert (found.open_rounds, found.closed_days) == (3, 1)


def test_it_plays_on_closes_a_day_and_verifies(killed, tmp_path):
    config, kept = killed
    clock = Clock()
    clock.now_ms = kept["now_ms"]
    with Site(config, clock, background=False) as site:
        kinds = {each.topic.split(".")[1] for each in site.pit.casino.read_snapshots()}
        assert kinds == {"account", "days", "house", "session", "table"}
        admin = Staff(site.admin.http, kept["admin_key"])
        players = {name: Player(admin.http, **each) for name, each in kept["players"].items()}
        for name, player in players.items():
            assert has_all_of(kept["accounts"][name], player.account()), name

        solo, bet = players["solo"], kept["bet"]
        repeated = solo.bet(key=bet["key"], client_seed=bet["client_seed"])
        assert repeated.headers["Idempotent-Replayed"] == "true"
        paid = solo.finish(ok(repeated))["paid"]
        ok(admin.post(f"/v1/payments/{kept['payment']}/confirm"))
        assert solo.account()["balance"] == 100_000 - 5000 - 1000 + paid

        for player in (players["one"], players["two"]):
            round_ = ok(player.get(f"/v1/rounds/{kept['shared_round']}"))
            if "stand" in round_["actions"]:
                round_ = ok(player.act(round_, "stand"))
        assert round_["status"] == "settled"
        assert ok(admin.get(f"/v1/tables/{kept['table']}"))["status"] == "betting"

        refused(players["limited"].bet(1000), 409, "limit-exceeded")
        assert players["limited"].finish(ok(players["limited"].bet(500)))["status"] == "settled"
        refused(players["excluded"].bet(), 409, "excluded")

        clock.advance(hours=25)
        site.run_timers()
        assert ok(admin.get(f"/v1/rounds/{kept['abandoned']}"))["status"] == "settled"
        assert has_all_of(kept["revenue"], site.report("revenue", **kept["days"])["rows"])

    for subject in (config, export(config, tmp_path / "export.jsonl")):
        after = verified(subject, kept)
        assert (after.open_rounds, after.closed_days) == (0, 2)
