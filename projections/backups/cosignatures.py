"""The cosigned checkpoints, as a backup holds them. Each vouches for itself when it is used."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Annotated

import msgspec

from infra.keys.checkpoints import LARGEST_SIZE, Checkpoint
from infra.keys.signed_notes import Note, VerifierKey
from projections.tree.witness_records import KeptCheckpoint, WitnessRecords

_LINE = msgspec.json.Decoder(tuple[Annotated[int, msgspec.Meta(ge=0, le=LARGEST_SIZE)], str])


def cosigned_lines(records: WitnessRecords) -> Iterator[bytes]:
    return (msgspec.json.encode(each) + b"\n" for each in records.everything())


def cosigned_in(lines: Iterable[bytes], keys: Iterable[VerifierKey]) -> Iterator[KeptCheckpoint]:
    """Skips a line that is spoilt or not the log's own: none is worth losing the log for."""
    keys = list(keys)
    for line in lines:
        with suppress(msgspec.DecodeError, ValueError, RecursionError):
            kept = KeptCheckpoint(*_LINE.decode(line))
            Checkpoint.read(kept.note)
            if any(map(Note.read(kept.note).is_signed_by, keys)):
                yield kept
