"""Chooses among the cosigned checkpoints.

They come from the database, so one is used only if its signatures hold and the log extends it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from domain.house.custody import first_origin
from domain.house.house import House
from infra.keys.checkpoints import Checkpoint
from infra.keys.cosignatures import BadCosignature
from infra.keys.signed_notes import Malformed, Note, VerifierKey
from infra.system.errors import Unavailable
from infra.witnessing.roster import ListedWitness
from projections.tree.signer import Signer
from projections.tree.signer_state import SignedCheckpoint
from projections.tree.view import TreeView
from projections.tree.witness_records import NEWEST_KEPT
from projections.verifier.sections import SECTION_SIZE

_EARLIEST_TRIED = 8


class Cosigned(NamedTuple):
    signed: SignedCheckpoint
    witnesses: frozenset[str]


class _Candidate(NamedTuple):
    checkpoint: Checkpoint
    note: Note
    witnesses: frozenset[str]


def prefer_cosigned(signer: Signer, latest: SignedCheckpoint, position: int) -> SignedCheckpoint:
    """A cosigned checkpoint that covers the position if there is one now, and else `latest`."""
    if signer.records.witnesses:
        with suppress(Unavailable):
            if found := best_covering(signer, latest, position):
                return found.signed
    return latest


def best_covering(signer: Signer, latest: SignedCheckpoint, position: int) -> Cosigned | None:
    """The one that most witnesses cosigned, and of those the earliest, whose times say the most."""
    records, (origin, size, _) = signer.records, latest.checkpoint
    with signer.tree.at(latest.position) as view:
        least = view.index_of(position) + 1
    notes = records.notes(origin, least, size, _EARLIEST_TRIED, newest_first=False)
    notes += records.notes(origin, least, size, NEWEST_KEPT, newest_first=True)
    ranked = sorted(
        _candidates(dict.fromkeys(notes), records.witnesses),
        key=lambda each: (-len(each.witnesses), each.checkpoint.size),
    )
    # A file must verify under the key that is published now.
    keys = [VerifierKey.read(latest.keys[-1].verifier_key)]
    ranked = [each for each in ranked if each.checkpoint.origin == origin]
    with signer.tree.at(latest.position) as view:
        found = next((each for each in ranked if _is_sound(each, keys, signer, view)), None)
        if found is None or found.checkpoint.size < least:
            return None
        number, offset = divmod(found.checkpoint.size - 1, SECTION_SIZE)
        ends_at = view.section(number).positions[offset]
    with signer.tree.at(ends_at) as view:
        tail = view.section(view.full_sections)
    signed = SignedCheckpoint(str(found.note), latest.keys, ends_at, tail.root, tail.marks)
    return Cosigned(signed, found.witnesses)


def newest_cosigned(signer: Signer, latest: SignedCheckpoint, house: House) -> str | None:
    """The newest that every answering witness has cosigned, or else the newest that any has."""
    records, (origin, size, _) = signer.records, latest.checkpoint
    if not records.witnesses:
        return None
    answering = {name for name, each in records.standings(origin).items() if not each.trouble}
    keys = [VerifierKey.read(each.verifier_key) for each in latest.keys]
    origins = [first_origin(house.log_id), *(each.origin for each in house.restores)]
    ends = [*(each.entries_kept for each in house.restores), size]
    # Until the witnesses are told of a restore, the newest is one from before it.
    for under, most in reversed(list(zip(origins, ends, strict=True))):
        notes = records.notes(under, 1, min(most, size), NEWEST_KEPT, newest_first=True)
        candidates = _candidates(notes, records.witnesses)
        with signer.tree.at(latest.position) as view:
            for each in sorted(candidates, key=lambda each: not answering <= each.witnesses):
                if _is_sound(each, keys, signer, view):
                    return str(each.note)
    return None


def _candidates(notes: Iterable[str], listed: Sequence[ListedWitness]) -> Iterator[_Candidate]:
    for text in notes:
        with suppress(Malformed):
            note = Note.read(text)
            if names := frozenset(each.name for each in listed if each.key.lines_in(note)):
                yield _Candidate(Checkpoint.read(text), note, names)


def _is_sound(
    candidate: _Candidate, keys: Sequence[VerifierKey], signer: Signer, view: TreeView
) -> bool:
    (_, size, root), note, _ = candidate
    if not any(note.is_signed_by(key) for key in keys):
        return False
    try:
        for witness in signer.records.witnesses:
            witness.key.cosignature_of(note)
    except BadCosignature:
        return False
    return 0 < size <= view.size and view.root(0, size) == root
