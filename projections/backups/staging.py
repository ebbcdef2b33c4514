"""A backup unpacked into a temporary store, with its signature and its tree checked."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from domain.house.house import House
from infra.commands.settings_check import settings_to_publish
from infra.config.settings import SETTINGS_FILE, Config, read_settings, scratch_config
from infra.keys.signed_notes import VerifierKey
from infra.stores.casino import Casino
from infra.stores.sqlite import fill_scratch_texts
from infra.stores.store import StoredRow
from infra.system.errors import SetupError
from projections.backups.archive import NOTE_MEMBER, open_backup
from projections.backups.cosignatures import cosigned_in
from projections.backups.texts import texts_in
from projections.reports.exported import NotAsSigned, load_export
from projections.storage.database import Database
from projections.tree.witness_records import WitnessRecords
from projections.verifier.sections import Progress
from projections.verifier.signed_tree import SignedTreeCheck


class Staged(NamedTuple):
    """The temporary store. Its folder holds no keys, so no server can run on it."""

    config: Config
    casino: Casino
    house: House
    seal: SignedTreeCheck
    settings: bytes | None
    # False for an export, and for a backup of format 1.
    has_texts: bool = False

    def copy_cosigned_to(self, records: WitnessRecords) -> None:
        with _records_in(self.config) as staged:
            records.put_back(staged.everything())

    def pages(self) -> Iterator[Sequence[StoredRow]]:
        return self.casino.pages(0, self.casino.head())

    def check_settings(self) -> None:
        """Raises SetupError if this release rejects the backup's settings."""
        path = self.config.data / SETTINGS_FILE
        path.write_bytes(self.settings or b"")
        try:
            settings_to_publish(read_settings(self.config.data), self.casino, self.config.data)
        except SetupError as error:
            cause = str(error).removeprefix(f"{path}: ")
            raise SetupError(
                f"the backup's {SETTINGS_FILE} cannot be used: {cause}."
                " To restore it, put a mended one in the data folder"
            ) from None


@contextmanager
def _records_in(config: Config) -> Iterator[WitnessRecords]:
    with closing(Database(config, "witnesses")) as database:
        yield WitnessRecords(database, ())


@contextmanager
def stage(path: Path, trusted: Sequence[VerifierKey], progress: Progress) -> Iterator[Staged]:
    """Unpacks and checks a backup. Raises NotAsSigned if it differs from what was signed."""
    with scratch_config() as config, closing(Casino.open(config, create=True)) as casino:
        with open_backup(path) as backup:
            check, house = load_export(backup.export, trusted, config.data, casino, progress)
            fill_scratch_texts(config.data, texts_in(backup.texts or ()))
            with _records_in(config) as records:
                records.put_back(cosigned_in(backup.cosigned, check.trust.keys))
        if not backup.is_vouched_for(check.trust.keys[-1]):
            raise NotAsSigned(
                f"its {SETTINGS_FILE} or {NOTE_MEMBER} is not the one that was signed"
            )
        yield Staged(config, casino, house, check, backup.settings, backup.texts is not None)
