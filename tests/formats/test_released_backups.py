"""A backup that a release wrote is read by every later one. Never change these files to pass."""

from pathlib import Path

from projections.backups.archive import BACKUP_VERSION
from projections.backups.staging import stage
from tests.support.proof import unwatched


def test_a_backup_of_each_version_is_read_with_its_settings():
    for version in range(1, BACKUP_VERSION + 1):
        with stage(Path(__file__).with_name(f"backup-{version}.zip"), (), unwatched) as staged:
            staged.check_settings()
            assert staged.settings == 'operator = "Café"\nguests = true\n'.encode()
            assert staged.casino.head() == staged.seal.checkpoint.size > 0
