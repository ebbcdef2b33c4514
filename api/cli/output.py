"""Writing a command's output to a file or to standard output, and never over a casino's file."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from api.cli.common import DEFAULT_DATA, print_json
from domain.refusals import BadInput
from infra.config.data_folder import belongs_to_a_casino
from infra.keys.key_files import sync_folder


def check_output(out: Path, *data: Path) -> None:
    usual = Path(os.environ.get("PITLEDGER_DATA") or DEFAULT_DATA).expanduser()
    if belongs_to_a_casino(out, [*data, usual]):
        raise BadInput(str(out), "could be one of the casino's own files: choose another name")


def refuse_overwriting(export: Path | None, out: Path | None) -> None:
    with suppress(OSError):
        if export and out and out.samefile(export):
            raise BadInput("--out", "would overwrite the export")


def open_output(out: Path, *data: Path) -> BinaryIO:
    check_output(out, *data)
    if out.is_file() and out.stat().st_nlink > 1:
        # Unlink it, since it may be a hard link to a file in some casino's data folder.
        out.resolve().unlink()
    return out.open("wb")


def write_stream(chunks: Iterable[bytes], out: Path | None, *, is_text: bool) -> None:
    """Writes to the file or standard output. It is no error if the reader closes the pipe."""
    try:
        # Bypass `sys.stdout`, which would raise on the closed pipe again as Python exits.
        with open_output(out) if out else open(sys.stdout.fileno(), "wb", closefd=False) as file:
            if file.isatty() and not is_text:
                raise BadInput("--out", "raw bytes would garble a terminal: name a file, or pipe")
            file.writelines(chunks)
    except BrokenPipeError:
        pass
    except OSError as error:
        where = "standard output" if out is None else str(out)
        raise BadInput(where, error.strerror or "cannot be written") from None


def refuse_standard_output(out: Path) -> None:
    with suppress(OSError):
        if os.path.samestat(out.stat(), os.fstat(sys.stdout.fileno())):
            raise BadInput("--json", "cannot go with an --out that is standard output")


@contextmanager
def replacing(out: Path, *, keep_away_from: Path) -> Iterator[BinaryIO]:
    """Replaces the file atomically once it is on disk. A pipe or device is written directly."""
    try:
        check_output(out, keep_away_from)
        if out.exists() and not out.is_file():
            with out.open("wb") as file:
                yield file
            return
        target = out.resolve()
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


def printable(text: str) -> str:
    """Blanks control characters, which a log may hold and a terminal would obey."""
    return "".join(each if each.isprintable() else " " for each in text)


def print_error(code: str, message: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"error": message, "code": code})
    print(f"pitledger: {message}", file=sys.stderr)
