"""What a later release wrote is never called a forgery, and a forgery never hides behind it."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

from domain.events import LaterFormat
from domain.house.house import HOUSE
from domain.proof.leaves import read_leaf
from domain.proof.merkle import leaf_hash, root_of
from infra.config.settings import Config, Settings
from infra.keys.signed_notes import to_base64
from projections.verifier.examination import examine
from projections.verifier.exports import open_export
from tests.support.client import fresh, ok
from tests.support.forged_log import honest_leaves
from tests.support.later_release import append_command, index_of, leaves_in, signed_again
from tests.support.processes import pitledger
from tests.support.proof import export, play, verdict_on
from tests.support.site import Site, tamper

LATER = "written by a later release"


def played(config):
    with Site(config, background=False) as site:
        rounds = play(site, 3)
        receipt = ok(site.admin.get(f"/v1/rounds/{rounds[0]}/receipt"))
    return rounds, receipt


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    config = Config(folder / "data", Settings())
    _, receipt = played(config)
    path = export(config, folder / "honest.jsonl")
    return SimpleNamespace(config=config, export=path, leaves=leaves_in(path), receipt=receipt)


def rewritten(casino, tmp_path, *changes):
    leaves = list(casino.leaves)
    for topic, nth, old, new in changes:
        index = index_of(casino.leaves, topic, nth)
        assert old in leaves[index]
        leaves[index] = leaves[index].replace(old, new, 1)
    return signed_again(casino.config, casino.export, leaves, tmp_path / "export.jsonl")


def says_later(done):
    said = done.stdout + done.stderr
    return done.returncode == 2 and LATER in said and "NOT VERIFIED" not in said


NEW_TOPIC = ("account.opened", 0, b"account.opened", b"account.founded")
NEW_SCHEMA = ("round.card_drawn", 5, b",[1,", b",[2,true,")


@pytest.mark.parametrize(
    "change",
    [
        NEW_TOPIC,
        NEW_SCHEMA,
        ("command.recorded", 5, b",[1,", b",[3,"),
        ("round.opened", 1, b",[1,", b",[2,"),
        ("round.opened", 1, b'",1,"0.', b'",2,"0.'),
        ("round.ended", -1, b",[1,", b",[7,"),
        ("house.opened", 0, b",[1,1,", b",[1,2,"),
        ("house.rules_published", 0, b'family\\":\\"', b'family\\":\\"live-'),
    ],
    ids=lambda change: f"{change[0]}{change[3].decode()}",
)
def test_a_signed_export_of_a_later_format_gets_no_verdict(casino, tmp_path, change):
    with pytest.raises(LaterFormat, match=f"at entry {index_of(casino.leaves, *change[:2])},"):
        verdict_on(rewritten(casino, tmp_path, change))


def test_no_event_of_a_busy_day_brings_false_failures_when_its_schema_is_raised():
    leaves = list(honest_leaves())
    for topic, index in {read_leaf(leaf).event.topic: n for n, leaf in enumerate(leaves)}.items():
        if topic.startswith(("round.", "command.", "house.rules")):
            later = re.sub(rb",\[1(?=[,\]])", b",[99", leaves[index], count=1)
            found = examine([[*leaves[:index], later, *leaves[index + 1 :]]], 1)
            assert (found.failures, found.later.index) == ([found.later], index)


def test_every_command_that_reads_an_export_says_so(casino, tmp_path):
    path = rewritten(casino, tmp_path, NEW_SCHEMA)
    assert says_later(pitledger("verify", path))
    assert says_later(pitledger("restore", "--rehearse", path))
    done = pitledger("report", "revenue", "--export", path, "--format", "json")
    assert says_later(done), done.stderr
    assert json.loads(pitledger("verify", path, "--json").stdout)["code"] == "later-release"


def test_an_unknown_event_that_was_not_signed_is_a_forgery(casino, tmp_path):
    path = tmp_path / "tampered.jsonl"
    path.write_bytes(casino.export.read_bytes().replace(*NEW_TOPIC[2:]))
    done = pitledger("verify", path)
    assert done.returncode == 1 and "NOT VERIFIED" in done.stdout and LATER not in done.stdout
    done = pitledger("restore", "--rehearse", path)
    assert done.returncode == 1 and LATER not in done.stderr


@pytest.mark.parametrize(
    ("forgery", "reason"),
    [
        (("round.ended", 0, b",100,", b",101,"), "staked is 101"),
        (("round.ended", 2, b",100,", b",101,"), "staked is 101"),
        (("round.ended", 2, b",100,", b',"100",'), "unreadable"),
    ],
)
def test_a_failure_before_or_after_a_later_event_is_still_found(casino, tmp_path, forgery, reason):
    later = ("round.card_drawn", 7, *NEW_SCHEMA[2:])
    verdict = verdict_on(rewritten(casino, tmp_path, later, forgery))
    assert verdict.later.index == index_of(casino.leaves, *later[:2])
    assert any(reason in failure.reason for failure in verdict.failures)
    assert verdict.later not in verdict.failures


def test_a_schema_below_the_first_is_no_later_format(casino, tmp_path):
    verdict = verdict_on(rewritten(casino, tmp_path, ("round.card_drawn", 0, b",[1,", b",[0,")))
    assert verdict.failure_count and verdict.later is None


def test_a_receipt_is_of_a_later_release_only_if_its_proofs_hold(casino, tmp_path):
    change = ("round.card_drawn", 0, *NEW_SCHEMA[2:])
    path = rewritten(casino, tmp_path, change)
    leaves, receipt = leaves_in(path), json.loads(json.dumps(casino.receipt))
    proven = [receipt["rules"], receipt["commitment"], *receipt["events"]]
    for entry in proven:
        entry["leaf"] = leaves[entry["index"]].decode()
    (file := tmp_path / "receipt.json").write_text(json.dumps(receipt))
    assert verdict_on(file).failure_count and verdict_on(file).later is None

    with open_export(path) as opened:
        receipt["checkpoint"] = opened.header.checkpoint
    for entry in proven:
        entry["proof"] = proof_of(entry["index"], [leaf_hash(leaf) for leaf in leaves])
    file.write_text(json.dumps(receipt))
    assert says_later(pitledger("verify", file))

    file.write_text(json.dumps(casino.receipt | {"version": 2}))
    assert says_later(pitledger("verify", file))


def proof_of(index, hashes):
    if len(hashes) == 1:
        return []
    half = 1 << (len(hashes) - 1).bit_length() - 1
    if index < half:
        return [*proof_of(index, hashes[:half]), to_base64(root_of(hashes[half:]))]
    return [*proof_of(index - half, hashes[half:]), to_base64(root_of(hashes[:half]))]


def test_every_command_on_a_later_store_says_so_and_writes_no_event(config, tmp_path):
    rounds, _ = played(config)
    append_command(config, rounds[0], "round.disputed", [1, "why"])
    assert pitledger("backup", "--out", tmp_path / "b.zip", config=config).returncode == 0
    for command in (["verify"], ["serve", "--port", 0], ["replay", rounds[0]], ["rebuild"]):
        assert says_later(pitledger(*command, config=config)), command
    (empty := tmp_path / "empty").mkdir()
    for key in config.data.glob("*.key"):
        shutil.copy(key, empty)
    assert says_later(pitledger("restore", tmp_path / "b.zip", "--reason", "x", "--data", empty))
    assert not (empty / "events.db").exists()
    assert b"round.disputed" in leaves_in(export(config, tmp_path / "after.jsonl"))[-1]


def test_a_later_event_of_the_house_raises_no_alarm(tmp_path):
    played(config := Config(tmp_path / "data", Settings()))
    append_command(config, HOUSE, "house.moved", [1, fresh()])
    for command in (["verify"], ["export", "--out", tmp_path / "e"]):
        assert says_later(pitledger(*command, config=config)), command
    assert json.loads((config.data / "signer.json").read_text())["alarm"] is None


@pytest.mark.parametrize("topic", ["round.card_drawn", "house.key_created"])
def test_a_topic_changed_in_the_store_is_damage(tmp_path, topic):
    rounds, _ = played(config := Config(tmp_path / "data", Settings()))
    tamper(config, f"UPDATE events SET topic = topic || '_2' WHERE topic = '{topic}'")
    for command in (["verify"], ["replay", rounds[0]], ["rebuild"], ["serve", "--port", 0]):
        done = pitledger(*command, config=config)
        assert done.returncode == 1 and LATER not in done.stdout + done.stderr, command
