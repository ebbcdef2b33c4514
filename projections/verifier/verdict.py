"""Verifying a log, an export or a receipt from start to end, and what comes of it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.events import LaterFormat
from domain.house.custody import SigningKey
from domain.refusals import BadInput
from domain.rounds.round import Round
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import VerifierKey
from infra.system.text_files import decode_text
from projections.verifier.commands import LaterEntry
from projections.verifier.examination import Examination, examine
from projections.verifier.exports import EXPORT, Export, open_file
from projections.verifier.files import (
    GIVE_A_FILE,
    FormatLabel,
    check_checkpoint,
    check_version,
    decode,
    decode_strictly,
    refusal,
)
from projections.verifier.findings import Failure, described
from projections.verifier.receipts import LARGEST_RECEIPT_BYTES, RECEIPT, Receipt, check_receipt
from projections.verifier.sections import (
    SECTION_SIZE,
    WHOLE_LOG,
    Progress,
    Section,
    Start,
    with_progress,
)
from projections.verifier.signed_tree import SignedTreeCheck
from projections.verifier.state import VerifiedState, open_state
from projections.verifier.trust import Trust, check_signature

_WHAT = "a Pitledger export or receipt"
_OPENING_CHARACTERS = 100


class VerifyOptions(Struct, frozen=True):
    """Keys that the user trusts, an earlier checkpoint to check against, and worker processes."""

    trusted: Sequence[VerifierKey] = ()
    since: str | None = None
    jobs: int = 1
    # A folder in which to remember what was verified, and to go on from there.
    state: Path | None = None
    # A further condition for remembering a verdict, such as a quorum of witnesses.
    is_acceptable: Callable[["Verdict"], bool] = lambda verdict: True


class Verdict(Struct, frozen=True):
    """The result of a verification. `failures` is capped, and `failure_count` is not.

    `later` is a signed entry of a later format. If there is one and nothing has failed, LaterFormat
    is raised instead of returning a verdict.
    """

    subject: Literal["store", "export", "receipt"]
    checkpoint: Checkpoint
    trust: Trust
    failures: list[Failure]
    failure_count: int
    examination: Examination | None = None
    round: Round | None = None
    changed_section: int | None = None
    later: Failure | None = None
    # How many entries the state already held.
    resumed_at: int = 0
    # The checkpoint with its signature lines, and the keys that came with it.
    note: str = ""
    keys: Sequence[SigningKey] = ()


def verify_file(path: Path, terms: VerifyOptions, progress: Progress) -> Verdict:
    with open_file(path) as (file, first_line):
        if _is_an_export(first_line):
            export = Export(path, file, first_line)
            note, keys = export.header.checkpoint, export.header.keys
            with open_state(terms.state) as state:
                check_joins(start := export.start, state, terms)
                sections = export.sections()
                return verify_log("export", note, keys, sections, terms, progress, start, state)
        receipt = _read_receipt(path, file, first_line)
    if terms.since or terms.state:
        raise BadInput(
            "--since" if terms.since else "--state",
            "needs the whole log: give an export, or no file for the store",
        )
    return verify_receipt(receipt, terms.trusted)


def verify_log(
    subject: Literal["store", "export"],
    note: str,
    keys: Sequence[SigningKey],
    sections: Iterable[Section],
    terms: VerifyOptions,
    progress: Progress,
    start: Start = WHOLE_LOG,
    state: VerifiedState | None = None,
) -> Verdict:
    known = state.entries if state else 0
    since = state.note if state and state.note else terms.since
    check = SignedTreeCheck(note, keys, terms.trusted, since, start)
    first = start.section * SECTION_SIZE
    watched = with_progress(check.watch(sections), check.checkpoint.size - first, progress)
    leaves = chain.from_iterable(section.leaves for section in watched)
    found = examine([islice(leaves, known - first, None)], terms.jobs, state)
    if found.house and found.house_is_whole:
        check.check_against(found.house)
    elif not found.failure_count:
        check.failures.append(Failure("the log is empty"))
    failures, count = check.failures + found.failures, len(check.failures) + found.failure_count
    verdict = Verdict(
        subject, check.checkpoint, check.trust, failures, count, found, None, check.changed_section
    )
    verdict = replace(verdict, resumed_at=known, note=note, keys=keys)
    if state and not count and terms.is_acceptable(verdict):
        state.save(note)
    return verdict if check.failures else _excuse_later_format(verdict, found.later)


def check_joins(start: Start, state: VerifiedState | None, terms: VerifyOptions) -> None:
    if state is None:
        if start.entries:
            raise BadInput("--state", "is needed for an increment: give the last export's folder")
    elif state.note and terms.since:
        raise BadInput("--since", "cannot go with a --state that has a checkpoint of its own")
    elif start.entries and state.note and not state.checks:
        cause = "was made by another release, so it needs a whole export once"
        raise BadInput("--state", cause, "state-outdated")
    elif start.entries > (known := state.entries):
        cause = (
            f"has verified {known:,} entries, but this increment begins after {start.entries:,}:"
            f" there is a gap, so get an export since {known:,}"
        )
        raise BadInput("--state", cause, "gap")


def verify_receipt(receipt: Receipt, trusted: Sequence[VerifierKey]) -> Verdict:
    trust = check_signature(receipt.checkpoint, receipt.keys, trusted)
    round_, found = check_receipt(receipt)
    failures, checkpoint = trust.failures + found, Checkpoint.read(receipt.checkpoint)
    verdict = Verdict("receipt", checkpoint, trust, failures, len(failures), round=round_)
    verdict = replace(verdict, note=receipt.checkpoint, keys=receipt.keys)
    is_only_later = len(failures) == 1 and isinstance(failures[0], LaterEntry)
    return _excuse_later_format(verdict, failures[0] if is_only_later else None)


def _excuse_later_format(verdict: Verdict, later: Failure | None) -> Verdict:
    """Stops counting a signed entry of a later format as a failure. See `Verdict.later`."""
    if later is None:
        return verdict
    if verdict.failure_count == 1:
        raise LaterFormat(f"the {verdict.subject} is as it was signed, but at {described(later)}")
    failures = [failure for failure in verdict.failures if failure is not later]
    return replace(verdict, failures=failures, failure_count=verdict.failure_count - 1, later=later)


def _is_an_export(first_line: bytes) -> bool:
    try:
        return msgspec.json.decode(first_line, type=FormatLabel).format == EXPORT
    except (ValueError, RecursionError, msgspec.DecodeError):
        return first_line.startswith(b'{"format":"%b"' % EXPORT.encode())


def _read_receipt(path: Path, file: BinaryIO, first_line: bytes) -> Receipt:
    data = first_line + file.read(LARGEST_RECEIPT_BYTES + 1 - len(first_line))
    if len(data) > LARGEST_RECEIPT_BYTES:
        cause = f"is not an export, and a receipt has at most {LARGEST_RECEIPT_BYTES:,} bytes"
        raise refusal(path, cause, GIVE_A_FILE)
    try:
        text = decode_text(data)
    except ValueError as error:
        raise refusal(path, str(error), GIVE_A_FILE) from None
    if not text.strip():
        raise refusal(path, "is empty")
    if f'"{EXPORT}"' in text[:_OPENING_CHARACTERS]:
        cause = "is an export whose header is no longer its first line"
        raise refusal(path, cause, "get a fresh copy, and do not reformat it")
    labelled = decode(path, text, FormatLabel, _WHAT, GIVE_A_FILE)
    if labelled.format != RECEIPT:
        raise refusal(path, f"is not {_WHAT}", GIVE_A_FILE)
    check_version(path, labelled)
    receipt = decode_strictly(path, text, Receipt, "a whole receipt")
    check_checkpoint(path, receipt.checkpoint, "has a damaged checkpoint")
    return receipt
