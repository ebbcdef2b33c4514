"""The texts that the log's key signs: checkpoints, key handovers and restore declarations.

Checkpoints follow https://c2sp.org/tlog-checkpoint. The second line of the other two is never a
number, so neither can pass for a checkpoint.
"""

import hashlib
import re
from typing import NamedTuple, Self

from domain.house.custody import LogRestored
from domain.proof.merkle import HASH_BYTES
from infra.keys.signed_notes import Malformed, Note, from_base64, to_base64

LARGEST_SIZE = 2**63 - 1

_SIZE = re.compile("0|[1-9][0-9]{0,18}")


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes

    @classmethod
    def read(cls, note: str) -> Self:
        """Parses a checkpoint without checking its signature. Extension lines are ignored."""
        lines = Note.read(note).text[:-1].split("\n")
        if len(lines) < 3 or not all(lines):
            raise Malformed("it does not have an origin, a size and a root, each on a line")
        if not _SIZE.fullmatch(lines[1]) or int(lines[1]) > LARGEST_SIZE:
            raise Malformed("its second line is not a tree's size")
        if len(root := from_base64(lines[2])) != HASH_BYTES:
            raise Malformed("its third line is not a SHA-256 hash")
        return cls(lines[0], int(lines[1]), root)

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n"


def handover_text(new_verifier_key: str) -> str:
    return f"pitledger key handover\nto {new_verifier_key}\n"


def declaration_text(restore: LogRestored) -> str:
    cited = hashlib.sha256((restore.last_checkpoint or "").encode()).hexdigest()
    return (
        f"pitledger restore\nto {restore.origin}\nafter {cited}\n"
        f"kept {restore.entries_kept}\nlost {restore.entries_lost}\n"
    )
