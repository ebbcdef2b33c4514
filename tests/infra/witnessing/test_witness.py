"""Pitledger's own witness, against the protocol's rules and the `witness-log` package."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from witness_log import WitnessService

from domain.proof.merkle import consistency_spans, leaf_hash, root_of
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import NoteSigner
from infra.system.errors import SetupError
from infra.witnessing import folder as folder_module
from infra.witnessing.folder import open_folder
from infra.witnessing.protocol import Submission
from infra.witnessing.witness import Witness

ORIGIN, SECONDS = "log.example/a", 1_800_000_000
LOG = NoteSigner(ORIGIN, b"l" * 32)


def request(old, size, history="a", *, signer=LOG, origin=ORIGIN):
    hashes = [leaf_hash(f"{history}{n}".encode()) for n in range(size)]
    spans = consistency_spans(old, size) if 0 < old <= size else []
    note = signer.sign(Checkpoint(origin, size, root_of(hashes)).text)
    return Submission(old, [root_of(hashes[a:b]) for a, b in spans], note)


@pytest.fixture
def witness(tmp_path):
    with open_folder(tmp_path, "witness.example/w") as folder:
        yield Witness(folder, {ORIGIN: [LOG.key]}, lambda: SECONDS * 1000)


def status(witness, submission):
    return witness.add_checkpoint(submission.body).status


def evidence(folder):
    return sorted(case.name.rpartition("-")[0] for case in folder.glob("evidence/*"))


def test_its_cosignatures_are_those_of_the_package_byte_for_byte(witness, tmp_path):
    seed = bytes.fromhex((tmp_path / "witness.key").read_text())
    package = WitnessService.new("witness.example/w", seed)
    package.add_log(ORIGIN, str(LOG.key))
    for each in (request(0, 3), request(0, 9), request(3, 9), request(9, 9), request(9, 300)):
        reply = witness.add_checkpoint(each.body)
        assert reply[:2] == package.handle_add_checkpoint(each.body.decode(), SECONDS)


def test_each_refusal_has_the_protocols_status(witness, tmp_path):
    assert status(witness, request(0, 5)._replace(proof=[bytes(32)])) == 422
    assert (
        status(witness, Submission(0, [], LOG.sign(Checkpoint(ORIGIN, 0, bytes(32)).text))) == 422
    )
    assert status(witness, request(0, 0)) == status(witness, request(0, 5)) == 200
    assert status(witness, request(0, 6, origin=f"{ORIGIN}/restored")) == 404
    assert status(witness, request(5, 5, "b", signer=NoteSigner(ORIGIN, b"x" * 32))) == 403
    wrong_line = request(0, 1).note.splitlines(keepends=True)[-1]
    assert status(witness, request(5, 6)._replace(note=request(5, 6).note + wrong_line)) == 403
    assert status(witness, request(7, 6)) == 400
    assert witness.add_checkpoint(request(4, 6).body)[:2] == (409, "5\n")
    note = request(5, 6).note.encode()
    long_proof = request(5, 6)._replace(proof=[bytes(32)] * 64).body
    for body in (b"", b"\xff", b"old 05\n\n" + note, b"old 5\nAA==\n\n" + note, note, long_proof):
        assert witness.add_checkpoint(body).status == 400
    assert evidence(tmp_path) == []


def test_signed_checkpoints_that_do_not_fit_are_kept_once_and_within_a_limit(
    witness, tmp_path, monkeypatch
):
    monkeypatch.setattr(folder_module, "MOST_EVIDENCE_OF_A_KIND", 2)
    assert status(witness, request(0, 2)) == status(witness, request(2, 5)) == 200
    assert status(witness, request(0, 2)) == status(witness, request(0, 4, "b")) == 409
    for size in (6, 6, 7, 8, 5):
        assert status(witness, request(5, size, "b")) == 422
    assert evidence(tmp_path) == ["fork-5", "smaller-4", "unproven-6", "unproven-7"]
    (fork,) = tmp_path.glob("evidence/fork-*")
    assert (fork / "offered.txt").read_text() == request(5, 5, "b").note
    assert (fork / "held.txt").read_text().startswith(request(5, 5).note)
    assert status(witness, request(5, 6)) == 200


def test_of_rival_histories_sent_at_once_only_one_is_cosigned(witness):
    with ThreadPoolExecutor(8) as threads:
        found = threads.map(lambda history: status(witness, request(0, 4, history)), "abcdefgh")
    assert sorted(found) == [200] + [409] * 7


def test_nothing_is_cosigned_that_could_not_be_written(witness, tmp_path):
    (tmp_path / "witness.json").unlink()
    (tmp_path / "witness.json").mkdir()
    assert status(witness, request(0, 4)) == 503


@pytest.mark.parametrize("lost", ["witness.json", "witness.key"])
def test_it_does_not_start_twice_or_with_half_of_its_state(tmp_path, lost):
    with open_folder(tmp_path, None) as folder:
        folder.remember(ORIGIN, request(0, 1).note)
        with pytest.raises(SetupError, match="another witness"), open_folder(tmp_path, None):
            pass
    (tmp_path / lost).unlink()
    with pytest.raises(SetupError, match=f"{lost} is missing"), open_folder(tmp_path, None):
        pass
