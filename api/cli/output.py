"""Writing a long stream of bytes to a file or to standard output."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from domain.refusals import BadInput
from infra.key_files import sync_folder

_THE_CASINOS_OWN = (".db", ".db-wal", ".db-shm", ".key", ".json", ".toml", ".id", ".lock")


def write_stream(chunks: Iterable[bytes], out: Path | None, *, is_text: bool) -> None:
    """A reader that has had enough and closes the pipe is no error."""
    target = sys.stdout.fileno() if out is None else out
    try:
        # Not through `sys.stdout`, which would meet a closed pipe again as Python exits.
        with open(target, "wb", closefd=out is not None) as file:
            if file.isatty() and not is_text:
                raise BadInput("--out", "raw bytes would garble a terminal: name a file, or pipe")
            file.writelines(chunks)
    except BrokenPipeError:
        pass
    except OSError as error:
        where = "standard output" if out is None else str(out)
        raise BadInput(where, error.strerror or "cannot be written") from None


def insist_on_json_alone(out: Path) -> None:
    with suppress(OSError):
        if os.path.samestat(out.stat(), os.fstat(sys.stdout.fileno())):
            raise BadInput("--json", "cannot go with an --out that is standard output")


@contextmanager
def replacing(out: Path, *, keep_away_from: Path) -> Iterator[BinaryIO]:
    """The file appears only once it is whole and on disk. A pipe or a device is written to."""
    try:
        if out.exists() and not out.is_file():
            with out.open("wb") as file:
                yield file
            return
        target = out.resolve()
        if target.parent == keep_away_from.resolve() and target.suffix in _THE_CASINOS_OWN:
            raise BadInput(str(out), "could be one of the casino's own files: choose another name")
        draft = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
            sync_folder(target.parent)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BadInput(str(out), error.strerror or "cannot be written") from None
