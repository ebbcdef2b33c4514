"""The tree against RFC 6962's own recursive definitions, which are slow and plainly right."""

from hashlib import sha256

from hypothesis import given
from hypothesis import strategies as st

from domain.proof.merkle import (
    Frontier,
    consistency_spans,
    inclusion_spans,
    is_consistent,
    is_included,
    leaf_hash,
    root_of,
)


def left_size(leaves):
    return max(2**power for power in range(len(leaves)) if 2**power < len(leaves))


def tree_hash(leaves):
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0] if leaves else b"").digest()
    k = left_size(leaves)
    return sha256(b"\1" + tree_hash(leaves[:k]) + tree_hash(leaves[k:])).digest()


def path(m, leaves):
    if len(leaves) == 1:
        return []
    if m < (k := left_size(leaves)):
        return [*path(m, leaves[:k]), tree_hash(leaves[k:])]
    return [*path(m - k, leaves[k:]), tree_hash(leaves[:k])]


def subproof(m, leaves, is_whole=True):
    if m == len(leaves):
        return [] if is_whole else [tree_hash(leaves)]
    if m <= (k := left_size(leaves)):
        return [*subproof(m, leaves[:k], is_whole), tree_hash(leaves[k:])]
    return [*subproof(m - k, leaves[k:], False), tree_hash(leaves[:k])]


def spoiled(proof):
    yield from ([*proof, bytes(32)], [bytes(32), *proof])
    for at, digest in enumerate(proof):
        for instead in ([], [sha256(digest).digest()], [digest[:-1]], [digest, digest]):
            yield [*proof[:at], *instead, *proof[at + 1 :]]


@st.composite
def leaves_and_index(draw):
    size, salt = draw(st.integers(1, 140)), draw(st.binary(max_size=4))
    return [b"%b%d" % (salt, n) for n in range(size)], draw(st.integers(0, size - 1))


@given(st.lists(st.binary(max_size=70), max_size=40))
def test_a_growing_tree_has_the_defined_root_at_every_size(leaves):
    frontier, hashes = Frontier(), [leaf_hash(leaf) for leaf in leaves]
    assert frontier.root() == root_of([]) == tree_hash([])
    for size, digest in enumerate(hashes, start=1):
        frontier.add(digest)
        assert frontier.root() == root_of(hashes[:size]) == tree_hash(leaves[:size])


@given(leaves_and_index())
def test_only_the_defined_path_proves_inclusion(case):
    leaves, index = case
    size, root, proof = len(leaves), tree_hash(leaves), path(index, leaves)
    digest = leaf_hash(leaves[index])
    assert [tree_hash(leaves[a:b]) for a, b in inclusion_spans(index, size)] == proof
    assert [at for at in range(-1, size + 1) if is_included(digest, at, size, root, proof)] == [
        index
    ]
    assert not is_included(leaf_hash(b"another"), index, size, root, proof)
    assert not any(is_included(digest, index, size, root, bad) for bad in spoiled(proof))


@given(leaves_and_index())
def test_only_the_defined_proof_shows_that_a_tree_extends_another(case):
    leaves, old = case[0], case[1] + 1
    size, root, old_root = len(leaves), tree_hash(leaves), tree_hash(leaves[:old])
    proof, other = subproof(old, leaves), tree_hash([b"another", *leaves[1:old]])
    assert [tree_hash(leaves[a:b]) for a, b in consistency_spans(old, size)] == proof
    assert is_consistent(old, old_root, size, root, proof)
    assert not is_consistent(old, other, size, root, proof)
    assert not is_consistent(old, old_root, size, other, proof)
    assert not any(is_consistent(old, old_root, size, root, bad) for bad in spoiled(proof))
