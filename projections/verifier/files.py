"""Reading the files that a stranger hands over. Whatever is wrong with one is said in a line."""

from pathlib import Path
from typing import TypeVar

import msgspec

from domain.refusals import BadInput
from infra.checkpoints import Checkpoint
from infra.signed_notes import LARGEST_NOTE_BYTES, Malformed, VerifierKey
from infra.text_files import read_text

T = TypeVar("T")

FORMAT_VERSION = 1
MOST_KEYS = 1000


class Labelled(msgspec.Struct):
    """What an export's first line and a receipt both begin with."""

    format: str
    version: int


def refusal(path: Path, cause: str) -> BadInput:
    """The cause may quote the file, so it is kept short and to one plain line."""
    cause = "".join(each if each.isprintable() else "?" for each in cause[:300])
    return BadInput(str(path), cause, "unreadable-file")


def decode(path: Path, text: bytes | str, kind: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except RecursionError:
        raise refusal(path, f"is not {what}: it is nested too deeply") from None
    except (ValueError, msgspec.DecodeError) as error:
        if "truncated" in str(error):
            raise refusal(path, f"is cut short, or is not {what}") from None
        raise refusal(path, f"is not {what}: {error}") from None


def check_version(path: Path, labelled: Labelled) -> None:
    if labelled.version != FORMAT_VERSION:
        raise refusal(path, f"is of version {labelled.version}, which this release does not know")


def read_small_file(path: Path, largest_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            text = read_text(file, largest_bytes)
    except OSError as error:
        raise refusal(path, error.strerror or "cannot be read") from None
    except ValueError as error:
        raise refusal(path, str(error)) from None
    if not text.strip():
        raise refusal(path, "is empty")
    return text


def read_checkpoint_file(path: Path) -> str:
    # Shells and editors add and drop the last newline as they please.
    note = read_small_file(path, 4 * LARGEST_NOTE_BYTES).strip() + "\n"
    check_checkpoint(path, note, "is not a signed checkpoint")
    return note


def check_checkpoint(path: Path, note: str, complaint: str) -> None:
    try:
        Checkpoint.read(note)
    except Malformed as error:
        raise refusal(path, f"{complaint}: {error}") from None


def read_verifier_key(given: str) -> VerifierKey:
    """The key itself, or the name of a file that holds it."""
    try:
        return VerifierKey.read(given.strip())
    except Malformed as error:
        try:
            if not Path(given).exists():
                raise BadInput("--key", f"is neither a key nor a file: {error}") from None
        except (OSError, ValueError):
            raise BadInput("--key", str(error)) from None
    try:
        return VerifierKey.read(read_small_file(Path(given), 4096).strip())
    except Malformed as error:
        raise refusal(Path(given), f"is not a verifier key: {error}") from None
