"""Other transparency logs' published test vectors."""

import json
from base64 import b64decode

import pytest

from domain.proof.merkle import Frontier, is_consistent, is_included, leaf_hash, root_of
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import Note, NoteSigner, VerifierKey
from tests.support.paths import ROOT

VECTORS = ROOT.parent / "shared/data/transparency"

pytestmark = pytest.mark.skipif(
    not VECTORS.is_dir(), reason="no vectors in ../shared/data/transparency"
)


def load(name):
    return json.loads((VECTORS / f"{name}.json").read_text())


def misjudged(name, accepts, *fields):
    cases = load(name)["cases"]
    assert {case["wantErr"] for case in cases} == {True, False}

    def is_accepted(case):
        values = [b64decode(case[f]) if isinstance(case[f], str) else case[f] for f in fields]
        return accepts(*values, [b64decode(digest) for digest in case["proof"] or ()])

    return [case["file"] for case in cases if is_accepted(case) == case["wantErr"]]


def test_roots():
    vectors, frontier = load("rfc6962_roots"), Frontier()
    hashes = [leaf_hash(bytes.fromhex(leaf)) for leaf in vectors["leaves"]]
    assert [digest.hex() for digest in hashes] == vectors["leaf_hashes"]
    grown = [frontier.root()]
    for digest in hashes:
        frontier.add(digest)
        grown.append(frontier.root())
    assert [root.hex() for root in grown] == vectors["roots_by_tree_size"]
    assert [root_of(hashes[:size]) for size in range(len(grown))] == grown


def test_inclusion_proofs_are_accepted_and_rejected():
    fields = ("leafHash", "leafIdx", "treeSize", "root")
    assert misjudged("rfc6962_inclusion", is_included, *fields) == []


def test_consistency_proofs_are_accepted_and_rejected():
    fields = ("size1", "root1", "size2", "root2")
    assert misjudged("rfc6962_consistency", is_consistent, *fields) == []


def test_a_signed_note_verifies_under_its_own_key_and_text_alone():
    first, second = load("signed_note")["cases"]
    for case, other in ((first, second), (second, first)):
        key, note = VerifierKey.read(case["verifier_key"]), Note.read(case["note"])
        assert str(key) == case["verifier_key"]
        assert note.is_signed_by(key)
        assert not note.is_signed_by(VerifierKey.read(other["verifier_key"]))
        assert not Note.read(f"x{case['note']}").is_signed_by(key)


def test_the_published_test_key_gives_the_published_signature():
    case = load("signed_note")["cases"][1]
    *_, name, _, secret = case["published_test_signer_key"].split("+", 4)
    signer = NoteSigner(name, b64decode(secret)[1:])
    assert (str(signer.key), signer.sign(case["text"])) == (case["verifier_key"], case["note"])


def test_another_logs_checkpoints_are_those_of_its_entries():
    log = load("tlog_checkpoints_tiles")
    key = VerifierKey.read(log["verifier_key"])
    hashes = [leaf_hash(entry.encode()) for entry in log["entries_utf8"]]
    assert len(log["checkpoints_by_tree_size"]) == len(hashes) + 1
    for size, note in enumerate(log["checkpoints_by_tree_size"]):
        assert Note.read(note).is_signed_by(key)
        assert Checkpoint.read(note) == (key.name, size, root_of(hashes[:size]))
        assert Checkpoint.read(note).text == Note.read(note).text
