"""Reading a trust policy, and holding a checkpoint to it."""

import pytest

from domain.house.custody import SigningKey
from domain.refusals import BadInput
from infra.keys.checkpoints import Checkpoint
from infra.keys.cosignatures import Cosigner
from infra.keys.signed_notes import NoteSigner
from projections.verifier.quorum import apply_policy, read_policy_file
from projections.verifier.trust import check_signature
from projections.verifier.verdict import Verdict

LOG = NoteSigner("pitledger/1", b"l" * 32)
CHECKPOINT = Checkpoint("pitledger/1", 7, bytes(32))
WITNESSES = {name: Cosigner(f"w/{name}", name.encode() * 32) for name in "abcd"}
KNOWN = "".join(f"witness {name} {each.key}\n" for name, each in WITNESSES.items())
NESTED = f"# A comment\n log\t{LOG.key} url\n{KNOWN}group x 2 a b c\ngroup y all x d\nquorum y\n"


@pytest.fixture
def policy(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "policy").write_bytes(text.encode(encoding))
        return read_policy_file(tmp_path / "policy")

    return read


def line(name, seconds=1, text=CHECKPOINT.text):
    return WITNESSES[name].cosign(text, seconds).line


def judged(policy, *lines):
    note, keys = LOG.sign(CHECKPOINT.text) + "".join(lines), [SigningKey(str(LOG.key))]
    trust = check_signature(note, keys, ())
    return apply_policy(Verdict("receipt", CHECKPOINT, trust, [], 0, note=note, keys=keys), policy)


@pytest.mark.parametrize(
    ("names", "is_met"),
    [("abd", True), ("dcba", True), ("abc", False), ("aad", False), ("", False)],
)
def test_groups_nest_and_a_witness_counts_once(policy, names, is_met):
    verdict, witnessed = judged(policy(NESTED), *map(line, names))
    assert (witnessed.is_met, not verdict.failure_count) == (is_met, is_met)


def test_the_quorums_time_is_when_enough_had_seen_the_checkpoint(policy):
    lines = line("a", 10), line("b", 90), line("c", 30), line("d", 20)
    assert judged(policy(NESTED), *lines)[1].sightings.quorum_at_ms == 30_000


@pytest.mark.parametrize("wrong", [line("c", text="other\n"), line("c", 0), line("c", 2**63)])
def test_a_wrong_line_of_a_known_witness_fails_even_with_a_quorum(policy, wrong):
    verdict, _ = judged(policy(NESTED), *map(line, "abd"), wrong)
    assert [each.reason for each in verdict.failures] == ["the cosignature of c is not valid"]
    assert judged(policy("quorum none"), wrong)[0].failures == []


def test_the_checkpoint_must_be_of_a_log_that_the_policy_names(policy):
    other = NoteSigner("pitledger/1", b"x" * 32).key
    assert (
        "not signed by a log" in judged(policy(f"log {other}\nquorum none"))[0].failures[0].reason
    )
    assert judged(policy(f"log {other}\nlog {LOG.key}\nquorum none"))[0].trust.confirmed
    assert not judged(policy("quorum none"))[0].trust.confirmed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_policy_may_be_saved_as_editors_do(policy, encoding):
    assert policy(f"# é\n{NESTED}".replace("\n", "\r\n"), encoding).quorum == "y"


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("", "no quorum line"),
        ("quorum a\nquorum b", "line 6: .*only one quorum"),
        ("quorum x\ngroup x any a", "no earlier line"),
        ("group x 0 a", "threshold"),
        ("group x 2 a", "threshold"),
        ("group x any", "not one of"),
        ("group x any none", "no earlier line"),
        ("group x 2 a a", "only once"),
        ("group x any a\ngroup y any a", "only once"),
        ("group a any b", "taken"),
        ("group none any b", "taken"),
        (f"witness e {Cosigner('renamed', b'a' * 32).key}", "same key"),
        (f"witness e {LOG.key}", "0x04"),
        (f"log {LOG.key}\nlog {LOG.key}", "same key"),
        ("# \x1b", "control"),
        pytest.param("#" * 2**18, "larger", id="large"),
    ],
)
def test_a_faulty_policy_is_refused_with_its_cause(policy, rest, cause):
    with pytest.raises(BadInput, match=cause):
        policy(KNOWN + rest)
