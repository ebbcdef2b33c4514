"""Whether a log is the one that was signed: its signature, its tree, and an earlier checkpoint."""

from collections.abc import Iterable, Iterator, Sequence

from domain.house.custody import SigningKey
from domain.house.house import House
from infra.keys.checkpoints import Checkpoint, declaration_text
from infra.keys.signed_notes import Note, VerifierKey, is_signed_text
from projections.verifier.findings import Failure
from projections.verifier.sections import SECTION_SIZE, WHOLE_LOG, Section, Start, TreeCheck
from projections.verifier.trust import check_signature

MOST_FAILURES = 100


class SignedTreeCheck:
    """Pass every section through `watch`, and then read `failures`."""

    def __init__(
        self,
        note: str,
        keys: Sequence[SigningKey],
        trusted: Sequence[VerifierKey] = (),
        since: str | None = None,
        start: Start = WHOLE_LOG,
    ) -> None:
        self.checkpoint = Checkpoint.read(note)
        self.trust = check_signature(note, keys, trusted)
        self.failures = list(self.trust.failures)
        self.changed_section: int | None = None
        self._keys = tuple(keys)
        self._since = since
        self._tree = TreeCheck(self.checkpoint, Checkpoint.read(since) if since else None, start)
        self._first_section = start.section

    def watch(self, sections: Iterable[Section]) -> Iterator[Section]:
        for number, section in enumerate(sections, self._first_section):
            if (failures := self._tree.add(section)) and len(self.failures) < MOST_FAILURES:
                self.failures += failures
                if self.changed_section is None and section.size == SECTION_SIZE:
                    self.changed_section = number
            yield section
        self.failures += self._tree.finish()
        if self._since:
            self.failures += (Failure(fault) for fault in self._faults_since(self._since))

    def check_against(self, house: House) -> None:
        """Checks that the keys and the origin are those that the log's own events give."""
        faults = [
            f"the restore to {restore.origin} was not declared with a key of the log"
            for restore in house.restores
            if not is_signed_text(restore.declaration, declaration_text(restore), self.trust.keys)
        ]
        if house.signing_keys != self._keys:
            faults.append("the keys that came with the checkpoint are not those in the log")
        if house.origin != self.checkpoint.origin:
            faults.append(f"the checkpoint's origin should be {house.origin}")
        self.failures += map(Failure, faults)

    def _faults_since(self, note: str) -> Iterator[str]:
        origin, size, root = Checkpoint.read(note)
        earlier = f"your checkpoint of {size:,} entries"
        restored = "" if origin == self.checkpoint.origin else ", whose origin was another"
        if not any(Note.read(note).is_signed_by(key) for key in self.trust.keys):
            yield f"{earlier} is not signed by any key of this log"
        elif size > self.checkpoint.size:
            yield f"the log has {self.checkpoint.size:,} entries, fewer than {earlier}{restored}"
        elif self._tree.root_at_since != root:
            yield f"the log does not extend {earlier}{restored}"
