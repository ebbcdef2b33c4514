"""The signer's last checkpoint and alarm, in a file so that database access cannot alter them."""

import math
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
from msgspec import Struct

from domain.house.custody import SigningKey
from infra.keys.checkpoints import Checkpoint
from infra.keys.key_files import locked, write_durably
from infra.system.errors import SetupError
from infra.system.pipes import open_file_or_pipe
from infra.system.text_files import read_text
from projections.verifier.sections import SECTION_SIZE

SIGNER_FILE = "signer.json"

_LARGEST_FILE_BYTES = 2**20


class SignedCheckpoint(Struct, frozen=True):
    """A signed checkpoint, the log position where it ends, and the hashes of its last section."""

    note: str
    keys: tuple[SigningKey, ...]
    position: int
    tail_root: bytes
    tail_marks: bytes

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint.read(self.note)

    @property
    def full_sections(self) -> int:
        return self.checkpoint.size // SECTION_SIZE


class Alarm(Struct, frozen=True):
    """Why the signer stopped. If `section` is set, it resumes only once that one is put right."""

    reason: str
    section: int | None = None


class SignerState(Struct, frozen=True, forbid_unknown_fields=True):
    signed: SignedCheckpoint | None
    alarm: Alarm | None


class SignerStateFile:
    def __init__(self, data: Path) -> None:
        self.data = data
        self._path = data / SIGNER_FILE
        # A CLI command waits as long as another signer holds the lock. A server sets a limit.
        self.longest_wait_seconds = math.inf

    def lock(self) -> AbstractContextManager[None]:
        """Locks the data folder, so that the processes that share it sign one at a time."""
        return locked(self._path.parent, self.longest_wait_seconds)

    def read(self) -> SignerState:
        try:
            with open_file_or_pipe(self._path) as file:
                state = msgspec.json.decode(read_text(file, _LARGEST_FILE_BYTES), type=SignerState)
            if state.signed:
                Checkpoint.read(state.signed.note)
            return state
        except FileNotFoundError:
            return SignerState(None, None)
        except OSError as error:
            raise SetupError(f"cannot read {self._path}: {error.strerror}") from None
        except (ValueError, RecursionError, msgspec.DecodeError):
            raise SetupError(
                f"{self._path} is damaged: copy it from another server or your backup"
            ) from None

    def alarm(self) -> Alarm | None:
        """Returns the current alarm, if any. An unreadable state file counts as one."""
        try:
            return self.read().alarm
        except SetupError as error:
            return Alarm(str(error))

    def write(self, kept: SignerState) -> None:
        write_durably(self._path, msgspec.json.format(msgspec.json.encode(kept)) + b"\n")
