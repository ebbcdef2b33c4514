"""Verifying a live store: its log as for an export, and then all that is derived from it."""

import asyncio
from contextlib import closing

from msgspec.structs import replace

from domain.events import BrokenStream, LaterFormat
from infra.config.settings import Config
from projections.crosscheck import check_derived
from projections.processes.witnessing import checkpoint_for_export
from projections.storage.database import Database
from projections.tree.reading import is_only_the_tree_damaged, latest_signed, signed_sections
from projections.tree.signer import open_signed_log
from projections.verifier.findings import Failure
from projections.verifier.sections import Progress
from projections.verifier.verdict import Verdict, VerifyOptions, verify_log

_ONLY_THE_TREE = (
    "the stored tree is damaged, but every event is as it was signed: run `pitledger rebuild`"
)


def verify_store(
    config: Config,
    terms: VerifyOptions,
    on_log: Progress,
    on_derived: Progress,
    *,
    cosigned: bool = False,
) -> Verdict:
    """It needs no master key. It signs the log's head first, if it can.

    With `cosigned`, it waits for the witnesses as an export does.
    """
    with open_signed_log(config) as (casino, signer), closing(Database(config)) as database:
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
        sections = signed_sections(signer.tree, signed)
        try:
            verdict = verify_log("store", signed.note, signed.keys, sections, terms, on_log)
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
            more += check_derived(casino, database, on_derived)
    count = verdict.failure_count + len(more)
    return replace(verdict, failures=verdict.failures + more, failure_count=count)
