"""Taking a backup while play goes on. It needs the signing key, but not the master key."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

from infra.config.settings import SETTINGS_FILE, Config
from infra.keys.checkpoints import Checkpoint
from infra.stores.casino import Casino
from infra.system.errors import SetupError, Unavailable
from projections.backups.archive import write_archive
from projections.backups.cosignatures import cosigned_lines
from projections.backups.texts import lines_at
from projections.reports.exported import NotAsSigned, require_as_signed
from projections.tree.reading import latest_signed, signed_sections
from projections.tree.signer import Signer, open_signed_log
from projections.tree.signer_state import SignedCheckpoint
from projections.verifier.exports import export_lines
from projections.verifier.sections import Progress, with_progress
from projections.verifier.signed_tree import SignedTreeCheck

_MOST_ATTEMPTS = 50


def take_backup(config: Config, file: BinaryIO, progress: Progress) -> Checkpoint:
    """Writes a backup to `file`. Raises NotAsSigned if a restore would refuse it."""
    path = config.data / SETTINGS_FILE
    settings = path.read_bytes() if path.exists() else b""
    with open_signed_log(config) as (casino, signer), ExitStack() as snapshot:
        # An empty log most likely means the wrong database, and signing it would raise an alarm.
        if casino.head() == 0:
            raise SetupError(f"there is no casino in {casino.store.description}")
        signed, texts = _signed_with_texts(casino, signer, snapshot)
        check = SignedTreeCheck(signed.note, signed.keys)
        in_use = check.trust.keys[-1]
        key = next(k for k in signer.keys.of_log(log_id_of(check.checkpoint)) if k.key == in_use)
        sections = check.watch(signed_sections(signer.tree, signed))
        counting = with_progress(sections, check.checkpoint.size, progress)
        lines = export_lines(signed.note, signed.keys, counting)
        beside = _then_close(texts, snapshot), cosigned_lines(signer.records)
        write_archive(file, check.checkpoint, lines, settings, key, *beside)
    require_as_signed(check)
    return check.checkpoint


def _signed_with_texts(
    casino: Casino, signer: Signer, snapshot: ExitStack
) -> tuple[SignedCheckpoint, Iterator[bytes]]:
    """Signs the log, and opens its texts as of then. An erasure in between means signing again."""
    for _ in range(_MOST_ATTEMPTS):
        signed, alarm = latest_signed(signer)
        if alarm:
            raise NotAsSigned(alarm.reason)
        table = snapshot.enter_context(casino.texts_snapshot())
        if (texts := lines_at(casino, signed.position, table)) is not None:
            return signed, texts
        snapshot.close()
    raise Unavailable("contended", "texts kept being erased while the backup began")


def _then_close(texts: Iterator[bytes], snapshot: ExitStack) -> Iterator[bytes]:
    """Ends the snapshot before the log is written, since it holds up overwriting and vacuum."""
    yield from texts
    snapshot.close()


def log_id_of(checkpoint: Checkpoint) -> str:
    return checkpoint.origin.removeprefix("pitledger/").partition("/")[0]
