"""The messages of `add-checkpoint`: https://c2sp.org/tlog-witness."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from domain.proof.merkle import HASH_BYTES
from infra.keys.checkpoints import LARGEST_SIZE, Checkpoint
from infra.keys.signed_notes import LARGEST_NOTE_BYTES, Malformed, from_base64, to_base64

PATH = "/add-checkpoint"
SIZE_TYPE = "text/x.tlog.size"
MOST_PROOF_LINES = 63
LARGEST_REQUEST_BYTES = LARGEST_NOTE_BYTES + 4096


class Submission(NamedTuple):
    old_size: int
    proof: Sequence[bytes]
    note: str

    @classmethod
    def read(cls, body: bytes) -> Self:
        try:
            head, _, note = body.decode().partition("\n\n")
        except UnicodeDecodeError:
            raise Malformed("it is not UTF-8") from None
        first, *lines = head.split("\n")
        if not first.startswith("old "):
            raise Malformed("it does not begin with the old size")
        if len(lines) > MOST_PROOF_LINES:
            raise Malformed(f"its proof has more than {MOST_PROOF_LINES} lines")
        proof = [from_base64(line) for line in lines]
        if any(len(digest) != HASH_BYTES for digest in proof):
            raise Malformed("a line of its proof is not a SHA-256 hash")
        Checkpoint.read(note)
        return cls(read_size(first.removeprefix("old ")), proof, note)

    @property
    def body(self) -> bytes:
        lines = [f"old {self.old_size}", *map(to_base64, self.proof), "", self.note]
        return "\n".join(lines).encode()


def read_size(text: str) -> int:
    if not re.fullmatch("0|[1-9][0-9]{0,18}", text) or int(text) > LARGEST_SIZE:
        raise Malformed("it does not give a tree's size in decimal")
    return int(text)
