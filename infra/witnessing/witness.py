"""A witness: it cosigns a checkpoint only if that extends the last one that it cosigned."""

import hashlib
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import structlog

from domain.proof.merkle import is_consistent, root_of
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import Malformed, Note, Signature, VerifierKey
from infra.system.ids import Clock
from infra.witnessing.folder import Evidence, WitnessFolder
from infra.witnessing.protocol import SIZE_TYPE, Submission

_RECENT_CHECKPOINTS = 1000

log = structlog.get_logger()


class Reply(NamedTuple):
    status: int
    text: str
    content_type: str = "text/plain; charset=utf-8"


class Witness:
    """Its methods block, and may be called from any thread."""

    def __init__(
        self, folder: WitnessFolder, logs: Mapping[str, Sequence[VerifierKey]], clock: Clock
    ) -> None:
        """`logs` has the keys that it trusts for each origin."""
        self._folder = folder
        self._logs = logs
        self._clock = clock
        self._deciding = threading.Lock()
        # One of these that comes again is merely late, and no evidence of anything.
        self._recent = deque[Checkpoint](maxlen=_RECENT_CHECKPOINTS)

    def add_checkpoint(self, body: bytes) -> Reply:
        try:
            offered = Submission.read(body)
        except Malformed as error:
            return Reply(400, f"The request is malformed: {error}.\n")
        note, origin = Note.read(offered.note), Checkpoint.read(offered.note).origin
        if origin not in self._logs:
            return Reply(404, "This witness does not know that origin.\n")
        if not (signatures := _trusted_signatures(note, self._logs[origin])):
            return Reply(403, "The checkpoint is not signed by a key that this witness trusts.\n")
        offered = offered._replace(note=str(Note(note.text, signatures)))
        with self._deciding:
            try:
                return self._refusal_of(offered) or self._cosign(offered.note)
            except OSError as error:
                log.error("the witness cannot write to its folder", cause=error.strerror)
                return Reply(503, "This witness cannot keep its state.\n")

    def latest(self, origin_hash: str) -> Reply:
        for origin, note in self._folder.checkpoints.items():
            if hashlib.sha256(origin.encode()).hexdigest() == origin_hash:
                return Reply(200, note)
        return Reply(404, "This witness has cosigned nothing of that log.\n")

    def _refusal_of(self, offered: Submission) -> Reply | None:
        new = Checkpoint.read(offered.note)
        held = self._folder.checkpoints.get(new.origin)
        old = Checkpoint.read(held) if held else Checkpoint(new.origin, 0, root_of([]))
        is_proven = _extends(old, new, offered.proof)
        if held and (kind := self._evidence_in(old, new, offered.old_size, is_proven)):
            self._keep(kind, held, offered)
        if offered.old_size > new.size:
            return Reply(400, "The old size is larger than the checkpoint's.\n")
        if offered.old_size != old.size:
            return Reply(409, f"{old.size}\n", SIZE_TYPE)
        if not is_proven:
            return Reply(422, "The checkpoint is not proven to extend the last one.\n")
        return None

    def _evidence_in(
        self, old: Checkpoint, new: Checkpoint, claimed_size: int, is_proven: bool
    ) -> Evidence | None:
        if new.size == old.size:
            return None if new.root == old.root else "fork"
        if new.size < old.size:
            return None if new in self._recent else "smaller"
        return "unproven" if claimed_size == old.size and not is_proven else None

    def _keep(self, kind: Evidence, held: str, offered: Submission) -> None:
        if case := self._folder.keep_evidence(kind, held, offered):
            say = log.critical if kind == "fork" else log.warning
            say("a signed checkpoint was refused, and is kept", kind=kind, evidence=str(case))

    def _cosign(self, signed: str) -> Reply:
        note, checkpoint = Note.read(signed), Checkpoint.read(signed)
        line = self._folder.cosigner.cosign(note.text, self._clock() // 1000).line
        self._folder.remember(checkpoint.origin, signed + line)
        self._recent.append(checkpoint)
        return Reply(200, line)


def _trusted_signatures(note: Note, keys: Sequence[VerifierKey]) -> tuple[Signature, ...]:
    """One for each trusted key that signed, or none at all if a line of a trusted key is wrong."""
    lines = {each[:2]: each for each in note.signatures}
    claimed = [key for key in keys if (key.name, key.id) in lines]
    if not all(note.is_signed_by(key) for key in claimed):
        return ()
    return tuple(lines[key.name, key.id] for key in claimed)


def _extends(old: Checkpoint, new: Checkpoint, proof: Sequence[bytes]) -> bool:
    if old.size == 0:
        return not proof and (new.size > 0 or new.root == old.root)
    return is_consistent(old.size, old.root, new.size, new.root, proof)
