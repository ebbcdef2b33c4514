"""Reads untrusted files. Every problem with one becomes a one-line refusal."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from domain.refusals import BadInput
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import LARGEST_NOTE_BYTES, Malformed, Note, VerifierKey
from infra.system.pipes import open_file_or_pipe
from infra.system.text_files import read_text
from projections.verifier.entries import safe_to_print

T = TypeVar("T")

FORMAT_VERSION = 1
MOST_KEYS = 1000

FETCH_AGAIN = "get a fresh copy"
GIVE_A_FILE = "give a round's receipt, or a file that `pitledger export` wrote"

_GIVE_A_CHECKPOINT = "give a file saved from /v1/log/checkpoint"
_GIVE_A_KEY = "give the line at /v1/log/key, or a file that holds it"
_LARGEST_KEY_BYTES = 4096
_SIGNATURE_BYTES = 64


class FormatLabel(msgspec.Struct):
    """What an export's first line and a receipt both begin with."""

    format: str
    version: int


def refusal(path: Path, cause: str, advice: str = FETCH_AGAIN) -> BadInput:
    """Builds the error for a bad file. The cause may quote it, so it is cut and sanitised."""
    name = safe_to_print(str(path), longest=len(str(path)))
    return BadInput(name, f"{safe_to_print(cause[:300])}; {advice}", "unreadable-file")


def decode(path: Path, text: bytes | str, kind: type[T], what: str, advice: str = FETCH_AGAIN) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except RecursionError:
        raise refusal(path, f"is not {what}: it is nested too deeply", advice) from None
    except (ValueError, msgspec.DecodeError) as error:
        if "truncated" in str(error):
            raise refusal(path, f"is cut short, or is not {what}") from None
        raise refusal(path, f"is not {what}: {error}", advice) from None


def decode_strictly(path: Path, text: bytes | str, kind: type[T], what: str) -> T:
    """Decodes JSON and refuses duplicate keys, which different programs resolve differently."""

    def check_names(members: list[tuple[str, object]]) -> None:
        names = Counter(name for name, _ in members)
        if len(names) < len(members):
            twice = names.most_common(1)[0][0]
            raise refusal(path, f"is not {what}: an object has `{twice}` twice")

    decoded = decode(path, text, kind, what)
    json.loads(text, object_pairs_hook=check_names, parse_int=str)
    return decoded


def check_version(path: Path, labelled: FormatLabel) -> None:
    if labelled.version != FORMAT_VERSION:
        cause = f"is of version {labelled.version}, which this release does not know"
        raise unknown_version(path, cause, is_higher=labelled.version > FORMAT_VERSION)


def unknown_version(path: Path, cause: str, *, is_higher: bool) -> BadInput:
    if is_higher:
        cause = f"{cause}, so it was written by a later release"
    return refusal(path, cause, "use a newer Pitledger" if is_higher else FETCH_AGAIN)


def check_checkpoint(path: Path, note: str, complaint: str, advice: str = FETCH_AGAIN) -> None:
    try:
        Checkpoint.read(note)
    except Malformed as error:
        raise refusal(path, f"{complaint}: {error}", advice) from None


@contextmanager
def opened(path: Path, advice: str) -> Iterator[BinaryIO]:
    try:
        file = open_file_or_pipe(path)
    except IsADirectoryError:
        raise refusal(path, "is a folder", advice) from None
    except OSError as error:
        raise refusal(path, f"cannot be read: {error.strerror}", advice) from None
    with file:
        yield file


def read_checkpoint_file(path: Path) -> str:
    # Shells and editors add and drop spaces and the last newline as they please.
    text = _read_small_file(path, 4 * LARGEST_NOTE_BYTES, _GIVE_A_CHECKPOINT)
    note = "".join(f"{line.strip()}\n" for line in text.split("\n"))
    check_checkpoint(path, note, "is not a signed checkpoint", _GIVE_A_CHECKPOINT)
    if all(len(each.value) < _SIGNATURE_BYTES for each in Note.read(note).signatures):
        raise refusal(path, "is cut short in its signature", _GIVE_A_CHECKPOINT)
    return note


def read_verifier_key(given: str, option: str = "--key") -> VerifierKey:
    """The key itself, or the name of a file that holds it."""
    try:
        return VerifierKey.read(given.strip())
    except Malformed as error:
        if not _names_a_file(given):
            cause = f"is neither a key nor a file: {error}; {_GIVE_A_KEY}"
            raise BadInput(option, cause) from None
    try:
        return VerifierKey.read(_read_small_file(Path(given), _LARGEST_KEY_BYTES, _GIVE_A_KEY))
    except Malformed as error:
        raise refusal(Path(given), f"is not a verifier key: {error}", _GIVE_A_KEY) from None


def _names_a_file(given: str) -> bool:
    try:
        return bool(given) and Path(given).exists()
    except (OSError, ValueError):
        return False


def _read_small_file(path: Path, largest_bytes: int, advice: str) -> str:
    with opened(path, advice) as file:
        try:
            text = read_text(file, largest_bytes).strip()
        except ValueError as error:
            raise refusal(path, str(error), advice) from None
    if not text:
        raise refusal(path, "is empty", advice)
    return text
