"""Merkle trees as in RFC 6962. A proof is the hashes of some spans of leaves, lowest first."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

HASH_BYTES = 32

# The leaves from one index up to, but not including, another.
Span = tuple[int, int]


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\0" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def root_of(hashes: Sequence[bytes]) -> bytes:
    if not hashes:
        return sha256().digest()
    while len(hashes) > 1:
        odd_one = hashes[-1:] if len(hashes) % 2 else ()
        # As `node_hash` does, without a call for each node.
        pairs = zip(hashes[::2], hashes[1::2], strict=False)
        hashes = [*[sha256(b"\1" + left + right).digest() for left, right in pairs], *odd_one]
    return hashes[0]


class Frontier:
    """A growing tree, of which only the roots of its complete subtrees are remembered."""

    def __init__(self, size: int = 0, peaks: Iterable[bytes] = ()) -> None:
        self.size = size
        self._peaks = list(peaks)

    def add(self, digest: bytes) -> list[bytes]:
        """Adds a leaf's hash, and returns the nodes that it completes, lowest first."""
        completed: list[bytes] = []
        while self.size >> len(completed) & 1:
            digest = node_hash(self._peaks.pop(), digest)
            completed.append(digest)
        self._peaks.append(digest)
        self.size += 1
        return completed

    def root(self, *rest: bytes) -> bytes:
        """The tree's root. `rest` is the root of a trailing part that is too small to be added."""
        *earlier, root = [*self._peaks, *rest] or [root_of([])]
        for peak in reversed(earlier):
            root = node_hash(peak, root)
        return root


def split(start: int, end: int) -> int:
    """A span's left part is the largest power of two that is smaller than the span."""
    return start + (1 << (end - start - 1).bit_length() - 1)


def peak_spans(size: int) -> list[Span]:
    """The complete subtrees that a tree of this size is made of, from left to right."""
    bits = [bit for bit in reversed(range(size.bit_length())) if size >> bit & 1]
    return [(size >> bit + 1 << bit + 1, size >> bit << bit) for bit in bits]


def inclusion_spans(index: int, size: int) -> list[Span]:
    spans, start, end = [], 0, size
    while end - start > 1:
        if index < (middle := split(start, end)):
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def consistency_spans(old_size: int, size: int) -> list[Span]:
    spans, start, end = [], 0, size
    while end != old_size:
        if old_size <= (middle := split(start, end)):
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    # The old tree's last subtree is left out only where it is that whole tree.
    return [*spans, (start, end)][::-1] if start else spans[::-1]


def is_included(digest: bytes, index: int, size: int, root: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 <= index < size or not _fits(proof, spans := inclusion_spans(index, size), digest):
        return False
    for (start, _), sibling in zip(spans, proof, strict=True):
        digest = node_hash(digest, sibling) if start > index else node_hash(sibling, digest)
    return digest == root


def is_consistent(
    old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    """Whether the tree extends the old one. An empty tree has no proof: anything extends it."""
    if not 0 < old_size <= size or not _fits(proof, spans := consistency_spans(old_size, size)):
        return False
    old = new = old_root
    for (start, end), digest in zip(spans, proof, strict=True):
        if end == old_size:
            old = new = digest
        elif start >= old_size:
            new = node_hash(new, digest)
        else:
            old, new = node_hash(digest, old), node_hash(digest, new)
    return (old, new) == (old_root, root)


def _fits(proof: Sequence[bytes], spans: Sequence[Span], *more: bytes) -> bool:
    return len(proof) == len(spans) and all(len(each) == HASH_BYTES for each in (*proof, *more))
