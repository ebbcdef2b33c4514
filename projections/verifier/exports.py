"""The export: JSON Lines of a header, then each section's line followed by its leaves."""

import codecs
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec
from msgspec import Meta, Struct

from domain.house.custody import SigningKey
from domain.proof.merkle import HASH_BYTES
from infra.keys.checkpoints import LARGEST_SIZE, Checkpoint
from infra.keys.signed_notes import Malformed, from_base64, to_base64
from projections.verifier.files import (
    FORMAT_VERSION,
    GIVE_A_FILE,
    MOST_KEYS,
    FormatLabel,
    check_checkpoint,
    check_version,
    decode,
    decode_strictly,
    opened,
    read_checkpoint_file,
    refusal,
)
from projections.verifier.sections import MARK_BYTES, SECTION_SIZE, WHOLE_LOG, Section, Start

EXPORT = "pitledger-export"
LONGEST_LINE_BYTES = 4 * 2**20
LARGEST_SECTION_BYTES = 64 * 2**20

_WHAT = "a Pitledger export"
_GIVE_AN_EXPORT = "give a file that `pitledger export` wrote"
_PACKED = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "zip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
}
_OPENING = f'{{"format":"{EXPORT}"'
_Count = Annotated[int, Meta(ge=0, le=LARGEST_SIZE // 2)]


class _Since(Struct, forbid_unknown_fields=True):
    """A `Start`, with each list of hashes joined."""

    entries: _Count
    peaks: str
    hashes: str


class Header(FormatLabel, forbid_unknown_fields=True, omit_defaults=True):
    checkpoint: str
    keys: Annotated[tuple[SigningKey, ...], Meta(min_length=1, max_length=MOST_KEYS)]
    since: _Since | None = None


class _SectionLine(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """`gaps` are pairs: an entry's place in the section, and how many positions it skips."""

    section: int
    root: str
    marks: str
    gaps: Annotated[tuple[tuple[_Count, _Count], ...], Meta(max_length=SECTION_SIZE)] = ()


def export_lines(
    note: str, keys: tuple[SigningKey, ...], sections: Iterable[Section], start: Start = WHOLE_LOG
) -> Iterator[bytes]:
    joined = (to_base64(b"".join(hashes)) for hashes in (start.peaks, start.hashes))
    since = _Since(start.entries, *joined) if start.entries else None
    yield msgspec.json.encode(Header(EXPORT, FORMAT_VERSION, note, keys, since)) + b"\n"
    before = 0
    for number, whole in enumerate(sections, start.section):
        skip = len(start.hashes) if number == start.section else 0
        section = whole._replace(leaves=whole.leaves[skip:], positions=whole.positions[skip:])
        steps = zip([before, *section.positions], section.positions, strict=False)
        gaps = tuple((at, b - a - 1) for at, (a, b) in enumerate(steps) if b - a > 1)
        line = _SectionLine(number, to_base64(section.root), to_base64(section.marks), gaps)
        yield b"\n".join([msgspec.json.encode(line), *section.leaves, b""])
        before = section.positions[-1] if section.positions else before


class Export:
    """Reads an export once, from start to end, so the file may be a pipe."""

    def __init__(self, path: Path, file: BinaryIO, first_line: bytes) -> None:
        self._path = path
        self._file = file
        self._line_number = 1
        self._position = 0
        labelled = decode(path, first_line, FormatLabel, _WHAT, _GIVE_AN_EXPORT)
        if labelled.format != EXPORT:
            raise refusal(path, f"is not {_WHAT}", _GIVE_AN_EXPORT)
        check_version(path, labelled)
        self.header = decode_strictly(path, first_line, Header, _WHAT)
        check_checkpoint(path, self.header.checkpoint, "has a damaged checkpoint")
        self.checkpoint = Checkpoint.read(self.header.checkpoint)
        self.start = self._start()
        self._check_ending()

    def sections(self) -> Iterator[Section]:
        """The entries that an increment leaves out of its first section are empty leaves."""
        line, left_out = self._next_line(), len(self.start.hashes)
        for number in count(self.start.section):
            if line is None:
                return
            opening, leaves, size = self._opening(line, number), [], 0
            while (line := self._next_line()) is not None and not line.startswith(b"{"):
                leaves.append(line)
                size += len(line) + 64
                if size > LARGEST_SECTION_BYTES:
                    raise self._damaged("the section is far too long")
            positions = [*[0] * left_out, *self._positions(len(leaves), opening[2])]
            yield Section(*opening[:2], [b""] * left_out + leaves, positions)
            left_out = 0

    def _start(self) -> Start:
        if (since := self.header.since) is None:
            return WHOLE_LOG
        try:
            joined = from_base64(since.peaks), from_base64(since.hashes)
        except Malformed as error:
            raise self._damaged(str(error)) from None
        section, offset = divmod(since.entries, SECTION_SIZE)
        due = [section.bit_count() * HASH_BYTES, offset * HASH_BYTES]
        if list(map(len, joined)) != due or since.entries > self.checkpoint.size:
            raise self._damaged("it does not say rightly where the increment begins")
        peaks, hashes = (
            [each[at : at + HASH_BYTES] for at in range(0, len(each), HASH_BYTES)]
            for each in joined
        )
        return Start(since.entries, peaks, hashes)

    def _opening(self, line: bytes, number: int) -> tuple[bytes, bytes, dict[int, int]]:
        what = f"{_WHAT}: line {self._line_number} should open section {number}"
        found = decode_strictly(self._path, line, _SectionLine, what)
        try:
            root, marks = from_base64(found.root), from_base64(found.marks)
        except Malformed as error:
            raise self._damaged(str(error)) from None
        size, odd = divmod(len(marks), MARK_BYTES)
        if (
            found.section != number
            or len(root) != HASH_BYTES
            or odd
            or not 0 < size <= SECTION_SIZE
        ):
            raise self._damaged(f"it does not open section {number}")
        gaps = dict(found.gaps)
        if len(gaps) < len(found.gaps) or any(at >= SECTION_SIZE for at in gaps):
            raise self._damaged("its gaps are not each at a place of their own in the section")
        return root, marks, gaps

    def _positions(self, leaves: int, gaps: dict[int, int]) -> Sequence[int]:
        positions = []
        for at in range(leaves):
            self._position += 1 + gaps.get(at, 0)
            positions.append(self._position)
        if self._position > LARGEST_SIZE:
            raise self._damaged("its positions are too large")
        return positions

    def _next_line(self) -> bytes | None:
        while line := self._file.readline(LONGEST_LINE_BYTES + 1):
            self._line_number += 1
            if len(line) > LONGEST_LINE_BYTES:
                raise self._damaged(f"it is longer than {LONGEST_LINE_BYTES:,} bytes")
            if line[-1] != 10:
                self._check_whole(line)
            if not line.isspace():
                return line.rstrip(b"\r\n")
        return None

    def _check_ending(self) -> None:
        """Checks the last line first, so a truncated download fails now and not after hours."""
        if self._file.seekable():
            here, end = self._file.tell(), self._file.seek(0, os.SEEK_END)
            self._file.seek(max(here, end - LONGEST_LINE_BYTES))
            self._check_whole(self._file.read().rpartition(b"\n")[2])
            self._file.seek(here)

    def _check_whole(self, last_line: bytes) -> None:
        try:
            msgspec.json.decode(last_line.strip() or b"0")
        except (ValueError, RecursionError, msgspec.DecodeError):
            raise refusal(self._path, "is cut short: its last line is incomplete") from None

    def _damaged(self, cause: str) -> Exception:
        return refusal(self._path, f"is damaged at line {self._line_number}: {cause}")


@contextmanager
def open_file(path: Path) -> Iterator[tuple[BinaryIO, bytes]]:
    """The file, and its first line without any byte order mark."""
    with opened(path, GIVE_A_FILE) as file:
        if not (first_line := file.readline(LONGEST_LINE_BYTES).removeprefix(codecs.BOM_UTF8)):
            raise refusal(path, "is empty")
        for signature, packer in _PACKED.items():
            if first_line.startswith(signature):
                instead = ", or test a backup with `restore --rehearse`" if packer == "zip" else ""
                raise refusal(path, f"is packed with {packer}", f"unpack it first{instead}")
        encoding = json.detect_encoding(first_line)
        is_export = first_line[:200].decode(encoding, "ignore").startswith(_OPENING)
        if is_export and (name := encoding[:6].upper()) in ("UTF-16", "UTF-32"):
            raise refusal(path, f"is an export that was saved as {name}", "save it as UTF-8")
        yield file, first_line


@contextmanager
def open_export(path: Path) -> Iterator[Export]:
    """Opens an export of the whole log."""
    with open_file(path) as (file, first_line):
        if (export := Export(path, file, first_line)).start.entries:
            raise refusal(path, "is an increment", "this needs an export of the whole log")
        yield export


def checkpoint_in(path: Path) -> str:
    """The checkpoint in a file that holds one alone, or is an export or an increment."""
    with open_file(path) as (file, first_line):
        if first_line.lstrip().startswith(b"{"):
            return Export(path, file, first_line).header.checkpoint
    return read_checkpoint_file(path)
