"""Taking a backup while play goes on. It needs the signing key, but not the master key."""

from typing import BinaryIO

from infra.config.settings import SETTINGS_FILE, Config
from infra.keys.checkpoints import Checkpoint
from infra.system.errors import SetupError
from projections.backups.archive import write_archive
from projections.reports.exported import NotAsSigned, require_as_signed
from projections.tree.reading import latest_signed, signed_sections
from projections.tree.signer import open_signed_log
from projections.verifier.exports import export_lines
from projections.verifier.sections import Progress, with_progress
from projections.verifier.signed_tree import SignedTreeCheck


def take_backup(config: Config, file: BinaryIO, progress: Progress) -> Checkpoint:
    """Writes a backup to `file`. Raises NotAsSigned if a restore would refuse it."""
    path = config.data / SETTINGS_FILE
    settings = path.read_bytes() if path.exists() else b""
    with open_signed_log(config) as (casino, signer):
        # An empty log most likely means the wrong database, and signing it would raise an alarm.
        if casino.head() == 0:
            raise SetupError(f"there is no casino in {casino.store.description}")
        signed, alarm = latest_signed(signer)
        if alarm:
            raise NotAsSigned(alarm.reason)
        check = SignedTreeCheck(signed.note, signed.keys)
        in_use = check.trust.keys[-1]
        key = next(k for k in signer.keys.of_log(log_id_of(check.checkpoint)) if k.key == in_use)
        sections = check.watch(signed_sections(signer.tree, signed))
        counting = with_progress(sections, check.checkpoint.size, progress)
        lines = export_lines(signed.note, signed.keys, counting)
        write_archive(file, check.checkpoint, lines, settings, key)
    require_as_signed(check)
    return check.checkpoint


def log_id_of(checkpoint: Checkpoint) -> str:
    return checkpoint.origin.removeprefix("pitledger/").partition("/")[0]
