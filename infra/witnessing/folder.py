"""A witness's own folder: its key, the latest checkpoint of each log, and evidence."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from infra.keys.checkpoints import Checkpoint
from infra.keys.cosignatures import Cosigner
from infra.keys.key_files import KeyFile, locked, sync_folder, write_durably
from infra.keys.signed_notes import Note
from infra.system.errors import SetupError, Unavailable
from infra.system.ids import new_id, system_clock
from infra.system.text_files import read_text
from infra.witnessing.protocol import Submission

KEY_FILE = "witness.key"
STATE_FILE = "witness.json"
EVIDENCE_FOLDER = "evidence"
MOST_EVIDENCE_OF_A_KIND = 1000

# Only a `fork` proves itself. Anyone can send the other two, using the log's true checkpoints, so
# each kind has its own limit.
Evidence = Literal["fork", "unproven", "smaller"]

_LARGEST_STATE_BYTES = 2**26
_IF_LOST = "put it back, or begin again in a new folder and hand out the new key"


class _State(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    # The latest cosigned note, by origin.
    checkpoints: dict[str, str]


class WitnessFolder:
    def __init__(self, path: Path, name: str | None) -> None:
        self._path = path
        key_file = KeyFile(path / KEY_FILE, "witness's key", _IF_LOST)
        # The state comes first, so that a key without one always means that it was lost.
        if not key_file.path.exists() and not (path / STATE_FILE).exists():
            self._write(_State(name or f"pitledger-witness/{new_id(system_clock())}", {}))
        self._state = self._read()
        if name not in (None, self._state.name):
            raise SetupError(f"the witness in {path} is named {self._state.name}: leave out --name")
        if not self._state.checkpoints:
            key_file.create()
        self.cosigner = Cosigner(self._state.name, key_file.read()[0])

    @property
    def checkpoints(self) -> dict[str, str]:
        return self._state.checkpoints

    def remember(self, origin: str, note: str) -> None:
        state = _State(self._state.name, self.checkpoints | {origin: note})
        self._write(state)
        self._state = state

    def keep_evidence(self, kind: Evidence, held: str, offered: Submission) -> Path | None:
        """Returns where it is, or None if it was there already or there is too much of its kind."""
        evidence = self._path / EVIDENCE_FOLDER
        digest = hashlib.sha256(Note.read(offered.note).text.encode()).hexdigest()[:16]
        case = evidence / f"{kind}-{Checkpoint.read(offered.note).size}-{digest}"
        files = {"held.txt": held.encode(), "offered.txt": offered.note.encode()}
        if (case / "request.txt").exists():
            return None
        if sum(1 for _ in evidence.glob(f"{kind}-*")) >= MOST_EVIDENCE_OF_A_KIND:
            return None
        case.mkdir(parents=True, exist_ok=True)
        for name, content in (files | {"request.txt": offered.body}).items():
            write_durably(case / name, content)
        sync_folder(evidence)
        sync_folder(self._path)
        return case

    def _read(self) -> _State:
        path = self._path / STATE_FILE
        try:
            with path.open("rb") as file:
                state = msgspec.json.decode(read_text(file, _LARGEST_STATE_BYTES), type=_State)
            for note in state.checkpoints.values():
                Checkpoint.read(note)
        except (FileNotFoundError, ValueError, RecursionError, msgspec.DecodeError):
            raise SetupError(
                f"{path} is missing or damaged, and without it the witness could cosign a fork:"
                f" {_IF_LOST}"
            ) from None
        return state

    def _write(self, state: _State) -> None:
        content = msgspec.json.format(msgspec.json.encode(state)) + b"\n"
        write_durably(self._path / STATE_FILE, content)


@contextmanager
def open_folder(path: Path, name: str | None) -> Iterator[WitnessFolder]:
    """Holds a lock throughout, since two witnesses in one folder could cosign two histories."""
    with ExitStack() as held:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            sync_folder(path.absolute().parent)
            (lock := path / "witness.lock").touch()
            held.enter_context(locked(lock, longest_wait_seconds=1))
            folder = WitnessFolder(path, name)
        except Unavailable:
            raise SetupError(f"another witness is running in {path}") from None
        except OSError as error:
            raise SetupError(f"cannot keep the state in {path}: {error.strerror}") from None
        yield folder
