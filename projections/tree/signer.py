"""Signs checkpoints of the tree, and refuses if one would contradict an earlier one.

Every server has its own signer and state file, so none trusts the database to say what was signed.
Given the same log, they all sign the same checkpoints.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from domain.events import BrokenStream
from domain.house.house import HOUSE, House
from domain.proof.merkle import is_consistent
from infra.config.settings import Config
from infra.keys.checkpoints import Checkpoint, declaration_text
from infra.keys.signed_notes import is_signed_text
from infra.keys.signing_keys import SigningKeys
from infra.stores.casino import Casino
from infra.system.errors import SetupError, Unavailable
from infra.witnessing.roster import listed_witnesses
from projections.storage.database import Database
from projections.tree.signer_state import (
    SIGNER_FILE,
    Alarm,
    SignedCheckpoint,
    SignerState,
    SignerStateFile,
)
from projections.tree.tree import Tree
from projections.tree.view import TreeDamaged
from projections.tree.witness_records import WitnessRecords
from projections.verifier.sections import SECTION_SIZE

SECTIONS_PER_RECHECK = 8


class SignerStopped(Unavailable):
    def __init__(self, alarm: Alarm) -> None:
        super().__init__("signer-stopped", f"the signer has stopped: {alarm.reason}")
        self.alarm = alarm


class Signer:
    """Its methods block, and may be called from any thread."""

    def __init__(self, tree: Tree, data: Path, records: WitnessRecords | None = None) -> None:
        self.tree = tree
        self.records = records or WitnessRecords(tree.database, ())
        self.keys = SigningKeys(data)
        self.state_file = SignerStateFile(data)
        self._recheck_at = 0

    def sign(self) -> SignedCheckpoint:
        """Signs a checkpoint covering every acknowledged command, and saves it before returning."""
        with self._locked_state() as state:
            try:
                now = SignerState(signed := self._sign_after(state), None)
            except SignerStopped as stopped:
                if stopped.alarm != state.alarm:
                    self.state_file.write(SignerState(state.signed, stopped.alarm))
                raise
            if now != state:
                self.state_file.write(now)
            return signed

    def recheck_old_sections(self) -> None:
        """Rehashes the next few old sections, newest first, to find tampering in the background."""
        signed = self.state_file.read().signed
        if signed is None or not signed.full_sections:
            return
        count = signed.full_sections
        due = [(self._recheck_at - n - 1) % count for n in range(min(SECTIONS_PER_RECHECK, count))]
        self._recheck_at = due[-1]
        if (changed := self._first_changed(due, signed)) is not None:
            self.stop_if_changed(changed)

    def stop_if_changed(self, section: int) -> None:
        with self._locked_state() as state:
            if state.signed and not state.alarm and self._is_changed(section, state.signed):
                first = section * SECTION_SIZE
                last = first + SECTION_SIZE - 1
                where = f"entries {first} to {last}, or the stored tree over them, have changed"
                reason = f"{_contradiction(state.signed)}: {where}"
                self.state_file.write(SignerState(state.signed, Alarm(reason, section)))

    def extends(self, last: SignedCheckpoint) -> bool:
        """Whether the log extends `last`, checking only the stored tree and the newest events."""
        _, size, root = last.checkpoint
        try:
            self.tree.grow(last.position)
            with self.tree.at(last.position) as view:
                if (view.size, view.root(0, view.size)) != (size, root):
                    return False
        except TreeDamaged:
            return False
        return not last.full_sections or self.tree.is_sound(last.full_sections - 1, last.position)

    @contextmanager
    def _locked_state(self) -> Iterator[SignerState]:
        try:
            with self.state_file.lock():
                yield self.state_file.read()
        except OSError as error:
            reason = f"{SIGNER_FILE} cannot be kept in the data folder: {error.strerror}"
            raise SignerStopped(Alarm(reason)) from error

    def _sign_after(self, state: SignerState) -> SignedCheckpoint:
        try:
            house, head = self._house_and_head()
            key, last = self.keys.in_use(house), state.signed
        except (BrokenStream, SetupError) as error:
            raise SignerStopped(Alarm(str(error))) from None
        if last and last.checkpoint.origin != house.origin:
            self._check_declared(last.checkpoint.origin, house)
            last = None
        if last and state.alarm and self._is_changed(state.alarm.section, last):
            raise SignerStopped(state.alarm)
        if last and not self.extends(last):
            raise SignerStopped(Alarm(_contradiction(last)))
        if objection := self.records.objection(house.origin):
            raise SignerStopped(Alarm(objection))

        for _ in range(2):
            if grown := self._grow(last, head):
                size, root, tail_root, tail_marks = grown
                note = key.sign(Checkpoint(house.origin, size, root).text)
                return SignedCheckpoint(note, house.signing_keys, head, tail_root, tail_marks)
            # This signer never signed the sections past its last checkpoint, so it can redo them.
            self.tree.truncate(last.full_sections if last else 0)
        raise SignerStopped(Alarm("the stored tree does not fit the log"))

    def _grow(
        self, last: SignedCheckpoint | None, head: int
    ) -> tuple[int, bytes, bytes, bytes] | None:
        try:
            self.tree.grow(head)
            with self.tree.at(head) as view:
                size, newest = view.size, view.full_sections - 1
                root, tail = view.root(0, size), view.section(newest + 1)
                _, old_size, old_root = last.checkpoint if last else ("", size, root)
                if old_size > size or tail.size >= SECTION_SIZE:
                    return None
                proof = view.consistency_proof(old_size, size)
        except TreeDamaged:
            return None
        is_new = newest >= (last.full_sections if last else 0)
        if is_new and not self.tree.is_sound(newest, head):
            return None
        is_proven = is_consistent(old_size, old_root, size, root, proof)
        return (size, root, tail.root, tail.marks) if is_proven else None

    def _house_and_head(self) -> tuple[House, int]:
        """Reads both at one moment, since a checkpoint's origin and key depend on where it ends."""
        casino = self.tree.casino
        while True:
            house, head = casino.load(HOUSE), casino.head()
            if not isinstance(house.state, House):
                raise BrokenStream("the log has no beginning")
            if not casino.stale({HOUSE: house.version}):
                return house.state, head

    def _check_declared(self, origin: str, house: House) -> None:
        keys = [signer.key for signer in self.keys.of_log(house.log_id)]
        reached = origin
        for restore in house.restores:
            cited = (restore.last_checkpoint or "").partition("\n")[0]
            if cited == reached and is_signed_text(
                restore.declaration, declaration_text(restore), keys
            ):
                reached = restore.origin
        if reached != house.origin:
            signed_here = f"{origin}, which this server last signed"
            raise SignerStopped(Alarm(f"no restore was declared from {signed_here}, to this log"))

    def _is_changed(self, section: int | None, last: SignedCheckpoint) -> bool:
        if section is None or section >= last.full_sections:
            return False
        return self._first_changed([section], last) is not None

    def _first_changed(self, sections: list[int], last: SignedCheckpoint) -> int | None:
        """Checks each section against the signed root, since stored hashes can be forged too."""
        _, size, root = last.checkpoint
        # The stored tree is not durable. Losing part of it is not tampering, so grow it back.
        with suppress(TreeDamaged):
            self.tree.grow(last.position)
        with self.tree.at(last.position) as view:
            return next((each for each in sections if not view.is_in(each, size, root)), None)


def _contradiction(last: SignedCheckpoint) -> str:
    return f"the log no longer extends its checkpoint of {last.checkpoint.size} entries"


@contextmanager
def open_signer(config: Config, casino: Casino) -> Iterator[Signer]:
    witnesses = listed_witnesses(config)
    with (
        closing(Database(config, "tree")) as database,
        closing(Database(config, "witnesses")) as cosigned,
    ):
        yield Signer(Tree(casino, database), config.data, WitnessRecords(cosigned, witnesses))


@contextmanager
def open_signed_log(config: Config) -> Iterator[tuple[Casino, Signer]]:
    """Opens an existing log with its signer. It needs no master key."""
    with (
        closing(Casino.open(config, create=False)) as casino,
        open_signer(config, casino) as signer,
    ):
        yield casino, signer
