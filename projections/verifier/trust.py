"""Whose signature a checkpoint bears, and whether that is a key that the reader trusts."""

from collections.abc import Sequence
from typing import NamedTuple

from domain.house.custody import SigningKey
from infra.keys.checkpoints import Checkpoint, handover_text
from infra.keys.signed_notes import Malformed, Note, VerifierKey, is_signed_text
from projections.verifier.findings import Failure


class Trust(NamedTuple):
    """The signature check's result. `through` is the trusted key, if it has since handed over."""

    keys: list[VerifierKey]
    confirmed: bool
    through: VerifierKey | None
    failures: list[Failure]


def check_signature(
    note: str, chain: Sequence[SigningKey], trusted: Sequence[VerifierKey]
) -> Trust:
    """Checks a note's signature. `chain` is the log's keys as the file gives them, oldest first."""
    try:
        keys = [VerifierKey.read(link.verifier_key) for link in chain]
    except Malformed as error:
        return Trust([], False, None, [Failure(f"a key of the log is unreadable: {error}")])
    faults = [
        f"key {number + 1} of the log was not handed over by the key before it"
        for number, link in enumerate(chain)
        if link.handover is not None
        and not is_signed_text(link.handover, handover_text(link.verifier_key), keys[:number][-1:])
    ]
    if not Note.read(note).is_signed_by(keys[-1]):
        faults.append("the checkpoint's signature is not valid")
    if not f"{Checkpoint.read(note).origin}/".startswith(f"{keys[-1].name}/"):
        faults.append("the checkpoint is of another log than its key")

    unbroken_from = max(
        (number for number, link in enumerate(chain) if link.handover is None), default=0
    )
    known = next((key for key in reversed(keys[unbroken_from:]) if key in trusted), None)
    if trusted and not known:
        faults.append(
            "the key that you gave was replaced with no handover: get the new one from the operator"
            if any(key in trusted for key in keys)
            else "the checkpoint is not signed by the key that you gave"
        )
    failures = [Failure(fault) for fault in faults]
    return Trust(keys, bool(known) and not faults, None if known == keys[-1] else known, failures)
