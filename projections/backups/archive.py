"""A backup is a zip file of an export, the settings, a signed note, texts and cosignatures."""

import hashlib
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from infra.config.settings import SETTINGS_FILE
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import NoteSigner, VerifierKey, is_signed_text, to_base64
from projections.verifier.exports import LONGEST_LINE_BYTES, Export, open_export
from projections.verifier.files import opened, refusal, unknown_version

LOG_MEMBER = "log.jsonl"
NOTE_MEMBER = "backup.note"
TEXTS_MEMBER = "texts.jsonl"
COSIGNED_MEMBER = "cosigned.jsonl"
LARGEST_SETTINGS_BYTES = 2**20
BACKUP_VERSION = 1

_GIVE_A_BACKUP = "give a file that `pitledger backup` or `pitledger export` wrote"
_DAMAGE = (BadZipFile, zlib.error, EOFError)
# Higher levels take far longer and gain little, since what remains is mostly hashes.
_COMPRESSION_LEVEL = 3


class Backup(NamedTuple):
    """An opened backup. A plain export also counts as one, with neither settings nor a note."""

    export: Export
    settings: bytes | None = None
    note: str | None = None
    # The lines of the texts beside the log. A backup of format 1 has none.
    texts: Iterable[bytes] | None = None
    cosigned: Iterable[bytes] = ()

    def is_vouched_for(self, key: VerifierKey) -> bool:
        """Whether `key` signed the settings, which decide payouts and are not in the checkpoint."""
        text = _note_text(self.export.checkpoint, self.settings or b"")
        return self.note is None or is_signed_text(self.note, text, [key])


def write_archive(
    file: BinaryIO,
    checkpoint: Checkpoint,
    lines: Iterable[bytes],
    settings: bytes,
    key: NoteSigner,
    texts: Iterable[bytes] = (),
    cosigned: Iterable[bytes] = (),
) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL) as archive:
        archive.writestr(NOTE_MEMBER, key.sign(_note_text(checkpoint, settings)))
        archive.writestr(SETTINGS_FILE, settings)
        with archive.open(TEXTS_MEMBER, "w", force_zip64=True) as member:
            member.writelines(texts)
        if first := next(rest := iter(cosigned), None):
            with archive.open(COSIGNED_MEMBER, "w", force_zip64=True) as member:
                member.writelines(chain([first], rest))
        with archive.open(LOG_MEMBER, "w", force_zip64=True) as log:
            log.writelines(lines)


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    if not _is_a_zip_file(path):
        with open_export(path) as export:
            yield Backup(export)
        return
    with ExitStack() as held:
        try:
            archive = held.enter_context(ZipFile(path))
            # `zipfile` unpacks the other methods with no bound, so 1 KB could fill the memory.
            if any(
                each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in archive.infolist()
            ):
                raise refusal(path, "was packed again by another method", "zip it with deflate")
            note = _small_member(path, archive, NOTE_MEMBER)
            _check_version(path, note)
            settings = _small_member(path, archive, SETTINGS_FILE)
            log = io.BufferedReader(
                _ForwardOnlyReader(held.enter_context(archive.open(LOG_MEMBER))), 2**16
            )
            texts = _lines_if_there(archive, TEXTS_MEMBER, held)
            cosigned = _lines_if_there(archive, COSIGNED_MEMBER, held) or ()
        except KeyError:
            raise refusal(path, "is a zip file, but no backup", _GIVE_A_BACKUP) from None
        except (*_DAMAGE, OSError, ValueError, RuntimeError) as error:
            raise _damaged(path, error) from None
        try:
            export = Export(path, log, log.readline(LONGEST_LINE_BYTES))
            yield Backup(export, settings, note.decode(errors="replace"), texts, cosigned)
        except _DAMAGE as error:
            raise _damaged(path, error) from None


class _ForwardOnlyReader(io.RawIOBase):
    """A reader that cannot seek. Seeking to a zip member's end would unpack it a second time."""

    def __init__(self, member: IO[bytes]) -> None:
        self._member = member

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._member.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _lines_if_there(archive: ZipFile, name: str, held: ExitStack) -> Iterator[bytes] | None:
    if name not in archive.namelist():
        return None
    member = held.enter_context(archive.open(name))
    return iter(lambda: member.readline(LONGEST_LINE_BYTES), b"")


def _is_a_zip_file(path: Path) -> bool:
    if path.exists() and not (path.is_file() or path.is_dir()):
        return False
    with opened(path, _GIVE_A_BACKUP) as file:
        return file.read(2) == b"PK"


def _small_member(path: Path, archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        content = member.read(LARGEST_SETTINGS_BYTES + 1)
    if len(content) > LARGEST_SETTINGS_BYTES:
        raise refusal(path, f"has a {name} of over {LARGEST_SETTINGS_BYTES:,} bytes")
    return content


def _check_version(path: Path, note: bytes) -> None:
    """Refuses an unknown version. It runs first, or a newer backup would look like a forgery."""
    found = re.match(rb"pitledger backup\nversion (\d{1,9})\n", note)
    if found and (version := int(found[1])) != BACKUP_VERSION:
        cause = f"is a backup of version {version}, which this release does not know"
        raise unknown_version(path, cause, is_higher=version > BACKUP_VERSION)


def _note_text(checkpoint: Checkpoint, settings: bytes) -> str:
    root, digest = to_base64(checkpoint.root), hashlib.sha256(settings).hexdigest()
    return f"pitledger backup\nversion {BACKUP_VERSION}\nof {root}\nsettings {digest}\n"


def _damaged(path: Path, error: Exception) -> Exception:
    return refusal(path, f"is damaged or cut short: {error}", "use another copy")
