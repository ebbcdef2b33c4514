"""What a release stored opens whole in every later one. Never change these stores to pass."""

import json
import zipfile
from pathlib import Path

import pytest

from domain.aggregates import EVENTS
from infra.config.settings import Config, read_settings
from infra.keys.signed_notes import VerifierKey
from tests.support.client import Player, Staff, ok
from tests.support.proof import reasons, verdict_on
from tests.support.site import Clock, Site

STORES = sorted(Path(__file__).parent.glob("version-*.zip"))


def kept_in(store):
    with zipfile.ZipFile(store) as archive:
        return json.loads(archive.read("kept.json"))


@pytest.fixture(params=STORES, ids=lambda store: store.stem)
def store(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    return Config(tmp_path / "data", read_settings(tmp_path / "data")), kept_in(request.param)


def has_all_of(old, new):
    """A later release may add fields."""
    if isinstance(old, dict):
        return all(name in new and has_all_of(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(has_all_of, old, new))
    return old == new


def test_every_kind_of_event_is_in_some_store():
    assert {topic for store in STORES for topic in kept_in(store)["topics"]} == EVENTS.keys()


def test_the_store_its_export_and_its_receipt_verify(store, tmp_path):
    config, kept = store
    trusted = [VerifierKey.read(kept["verifier_key"])]
    since = (tmp_path / "checkpoint.txt").read_text()
    for subject in (config, tmp_path / "export.jsonl"):
        verdict = verdict_on(subject, trusted=trusted, since=since)
        assert (verdict.failures, verdict.trust.confirmed) == ([], True)
    assert reasons(tmp_path / "receipt.json", trusted=trusted) == []


def test_play_goes_on_where_it_stopped_and_filed_figures_stand(store):
    config, kept = store
    clock = Clock()
    clock.now_ms = kept["now_ms"]
    with Site(config, clock) as site:
        assert {recorded.event.topic for recorded in site.log()} >= set(kept["topics"])
        admin = Staff(site.admin.http, kept["admin_key"])
        player, bet = Player(admin.http, **kept["player"]), kept["bet"]
        assert has_all_of(kept["account"], player.account())
        again = {"external_id": kept["account"]["external_id"], "currency": "EUR"}
        assert ok(admin.post("/v1/players", again), 200)["id"] == player.id

        repeated = player.bet(key=bet["key"], client_seed=bet["client_seed"])
        assert repeated.headers["Idempotent-Replayed"] == "true"
        assert has_all_of(bet["answer"], repeated.json())
        assert player.finish(bet["answer"])["status"] == "settled"

        site.services.projector.clear()
        for name, rows in kept["reports"].items():
            assert has_all_of(rows, site.report(name, **kept["days"])["rows"]), name
        ended = [each for each in admin.items("/v1/rounds") if each["status"] != "open"]
        assert ended
        for each in ended:
            told = ok(admin.get(f"/v1/rounds/{each['id']}", player=each["player"]))["outcome"]
            assert each["outcome_text"] and "do not explain" not in each["outcome_text"]
            assert told["net"] == (each["paid"] - each["staked"]) * (each["status"] == "settled")
    assert reasons(config) == []
