"""Verifying a live store: its log as for an export, and then all that is derived from it."""

import asyncio
from contextlib import closing, suppress

from msgspec.structs import replace

from domain.events import BrokenStream, LaterFormat
from infra.config.settings import Config
from infra.keys.checkpoints import Checkpoint
from infra.system.errors import Unavailable
from projections.crosscheck import check_derived
from projections.crosscheck.bookmarks import Lap, Memory, open_memory
from projections.processes.witnessing import checkpoint_for_export
from projections.storage.database import Database
from projections.storage.outdated import is_outdated
from projections.storage.schema import progress
from projections.tree.exporting import start_at
from projections.tree.reading import is_only_the_tree_damaged, latest_signed, signed_sections
from projections.tree.signer import open_signed_log
from projections.tree.signer_state import SignedCheckpoint
from projections.tree.tree import Tree
from projections.tree.view import TreeDamaged
from projections.verifier.findings import Failure
from projections.verifier.sections import SECTION_SIZE, WHOLE_LOG, Progress, Start
from projections.verifier.state import VerifiedState, open_state
from projections.verifier.verdict import Verdict, VerifyOptions, check_joins, verify_log

OLD_SECTIONS_IN_A_SLICE = 512

_ONLY_THE_TREE = (
    "the stored tree is damaged, but every event is as it was signed: run `pitledger rebuild`"
)
_NOT_COMPARED = "the set of projections, which is missing or waits for `pitledger rebuild`"


def verify_store(
    config: Config,
    terms: VerifyOptions,
    on_log: Progress,
    on_derived: Progress,
    *,
    cosigned: bool = False,
) -> Verdict:
    """It needs no master key. It signs the log's head first, if it can.

    With `cosigned`, it waits for the witnesses as an export does. With a state from an earlier
    run, it checks what is new, and reads a slice of what is old again.
    """
    with (
        open_signed_log(config) as (casino, signer),
        closing(Database(config)) as database,
        open_state(terms.state) as state,
        open_memory(terms.state) as memory,
    ):
        check_joins(WHOLE_LOG, state, terms)
        try:
            signed, alarm = (
                asyncio.run(checkpoint_for_export(signer))[:2]
                if cosigned
                else latest_signed(signer)
            )
        except LaterFormat:
            # What was signed before may still hold a real failure.
            if (last := signer.state_file.read().signed) is None:
                raise
            sections = signed_sections(signer.tree, last)
            verdict = verify_log("store", last.note, last.keys, sections, terms, on_log)
            if verdict.failure_count:
                return verdict
            raise
        start = _resume(signer.tree, signed, state, memory) if state else WHOLE_LOG
        note, sections = signed.note, signed_sections(signer.tree, signed, start.section)
        try:
            verdict = verify_log("store", note, signed.keys, sections, terms, on_log, start, state)
        except LaterFormat as later:
            if alarm:
                cause = f"the signer has stopped: {alarm.reason}; {later.cause}"
                raise BrokenStream(cause) from None
            raise
        if verdict.changed_section is not None:
            signer.stop_if_changed(verdict.changed_section)
        more = [Failure(f"the signer has stopped: {alarm.reason}")] if alarm else []
        if (alarm or verdict.failures) and is_only_the_tree_damaged(signer.tree, signed):
            more.append(Failure(_ONLY_THE_TREE))
        # Rows that differ from a changed log would only repeat what has been found.
        if not verdict.failures:
            if verdict.examination and _waits_for_a_rebuild(database):
                unchecked = {**verdict.examination.not_checked, _NOT_COMPARED: 1}
                examination = replace(verdict.examination, not_checked=unchecked)
                verdict = replace(verdict, examination=examination)
            more += check_derived(casino, database, on_derived, memory)
            if not more:
                memory.save()
    count = verdict.failure_count + len(more)
    return replace(verdict, failures=verdict.failures + more, failure_count=count)


def _waits_for_a_rebuild(database: Database) -> bool:
    if not database.has_table(progress.name):
        return True
    # Tables that were tampered with may not be readable. Comparing them says how.
    with suppress(Unavailable, TypeError), database.reading() as connection:
        return is_outdated(connection)
    return False


def _resume(tree: Tree, signed: SignedCheckpoint, state: VerifiedState, memory: Memory) -> Start:
    """If anything old looks wrong, the whole log is checked, which says what and where."""
    if state.note and Checkpoint.read(state.note).origin != signed.checkpoint.origin:
        # The log was restored. The whole check makes sure that this was declared.
        state.note = None
    with suppress(TreeDamaged):
        if 0 < state.entries <= signed.checkpoint.size and _slice_holds(
            tree, signed, memory.marks.sections, state.entries // SECTION_SIZE
        ):
            return start_at(tree, signed, state.entries)
    state.start_over()
    memory.forget()
    return WHOLE_LOG


def _slice_holds(tree: Tree, signed: SignedCheckpoint, lap: Lap, old_sections: int) -> bool:
    _, size, root = signed.checkpoint
    first = lap.after or 0
    end = min(first + OLD_SECTIONS_IN_A_SLICE, old_sections)
    lap.move(end, old_sections)
    for number in range(first, end):
        with tree.at(signed.position) as view:
            if not view.is_in(number, size, root):
                return False
    return True
