"""Restores a backup into an empty store.

The restore is declared in a temporary copy, which then goes into the store in one transaction. So
the store holds either no log, or one that already says that its seeds must be retired.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from domain.house.custody import LogRestored, master_key_of
from domain.text import Grounds
from infra.commands.erasure import record_lost_texts
from infra.commands.opening import USED_MARK
from infra.config.settings import SETTINGS_FILE, Config
from infra.keys.key_files import write_durably
from infra.keys.master_keys import MASTER_KEY_FILE, MasterKeys
from infra.keys.signing_keys import SIGNING_KEY_FILE, SigningKeys
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.pit import Pit
from infra.stores.casino import Casino
from infra.stores.filling import fill, require_no_log
from infra.stores.sqlite import is_served
from infra.stores.store import StoredRow
from infra.system.errors import SetupError
from infra.system.ids import Clock
from projections.backups.staging import Staged, stage
from projections.backups.texts import count_by_stream
from projections.crosscheck.texts import wrong_texts
from projections.models.booking import log_id_of
from projections.models.projector import Projector
from projections.processes.restoring import declare
from projections.storage.database import Database
from projections.storage.own_database import UnfitDatabase
from projections.tree.signer import Signer, open_signer
from projections.tree.signer_state import SignerStateFile
from projections.tree.tree import Tree
from projections.verifier.sections import Progress

_STILL_SERVED = "a server is still running on this casino: stop it first"

# Which settings apply after the restore. "own" means the folder's, which differ from the backup's.
WhoseSettings = Literal["backup", "own", "default"]


class RestoredBackup(NamedTuple):
    declared: LogRestored
    settings: WhoseSettings
    # Texts that the file could not hold, which now count as erased.
    lost_texts: int = 0
    # Texts that it should have held, or should not have.
    wrong_texts: int = 0


async def restore_backup(
    config: Config,
    path: Path,
    call: Call,
    grounds: Grounds,
    last_checkpoint: str | None,
    clock: Clock,
    bar: Callable[[str], Progress],
) -> RestoredBackup:
    master_keys = _keys_in(config.data)
    require_no_log(config)
    _require_no_projections(config)
    # Even if it uses another store, that server would keep dealing seeds that a restore reveals.
    if is_served(config.data):
        raise SetupError(_STILL_SERVED)
    with stage(path, (), bar("Checking the backup")) as staged:
        _require_own_backup(staged, config.data, master_keys)
        if (settings := _whose_settings(staged, config.data)) == "backup":
            staged.check_settings()
        lost = {} if staged.has_texts else count_by_stream(staged.casino)
        pit = Pit(staged.casino, master_keys, config.settings, clock)
        with closing(Database(staged.config, "tree")) as database:
            signer = Signer(Tree(staged.casino, database), config.data)
            try:
                declared = await declare(pit, call, signer, grounds, last_checkpoint)
                await record_lost_texts(pit, Call(THE_CONSOLE), lost)
            finally:
                await pit.close()
        wrong = sum(1 for _ in wrong_texts(staged.casino))
        _copy_into_store(staged, config, bar("Writing the log"))
    return RestoredBackup(declared, settings, sum(lost.values()), wrong)


def _require_no_projections(config: Config) -> None:
    """A drill that changed only the log's database would take the live casino's projections."""
    if config.projections_url:
        with closing(Database(config)) as database, database.reading() as connection:
            if log_id_of(connection):
                raise UnfitDatabase(
                    "that holds projections already, and a restore never overwrites those:"
                    " point it at a new, empty one, and run this again"
                )


def _keys_in(data: Path) -> MasterKeys:
    if lacking := [n for n in (MASTER_KEY_FILE, SIGNING_KEY_FILE) if not (data / n).exists()]:
        raise SetupError(
            f"a restore needs {' and '.join(lacking)} in {data}: a backup holds no key, so copy"
            " your own there first. To test the backup with no key, add --rehearse"
        )
    SigningKeys(data).file.read()
    return MasterKeys(data)


def _require_own_backup(staged: Staged, data: Path, master_keys: MasterKeys) -> None:
    """Refuses another casino's backup. Anyone can sign a log, so the key must be this folder's."""
    house, mark, signing_keys = staged.house, data / USED_MARK, SigningKeys(data)
    if mark.exists() and mark.read_bytes().strip() != house.log_id.encode():
        raise SetupError(f"{data} belongs to another casino than this backup: check --data")
    own = {str(signer.key) for signer in signing_keys.of_log(house.log_id)}
    if last := SignerStateFile(data).read().signed:
        own |= {key.verifier_key for key in last.keys}
    if house.signing_keys[-1].verifier_key not in own:
        raise SetupError(f"{signing_keys.file.path} lacks the key that signed this backup")
    if (needed := master_key_of(house.key_id)) not in master_keys.ids():
        raise SetupError(f"{master_keys.file.path} lacks master key {needed}, which this log needs")


def _whose_settings(staged: Staged, data: Path) -> WhoseSettings:
    if (own := data / SETTINGS_FILE).exists():
        return "backup" if own.read_bytes() == staged.settings else "own"
    return "default" if staged.settings is None else "backup"


def _copy_into_store(staged: Staged, config: Config, progress: Progress) -> None:
    def rows() -> Iterator[StoredRow]:
        head = staged.casino.head()
        for page in staged.pages():
            yield from page
            progress(page[-1][0], head)

    with (
        closing(Casino.open(config, create=True)) as casino,
        closing(Database(config)) as database,
        open_signer(config, casino) as signer,
    ):
        if not casino.store.hold_lease():
            raise SetupError(_STILL_SERVED)
        # Write to the store first, so that if it is read-only the data folder is left unchanged.
        Projector(casino, database).clear()
        signer.tree.prepare()
        signer.tree.truncate(0)
        staged.copy_cosigned_to(signer.records)
        # With the mark, a server refuses an empty store instead of beginning a new casino in it.
        write_durably(config.data / USED_MARK, f"{staged.house.log_id}\n".encode())
        if staged.settings and not (config.data / SETTINGS_FILE).exists():
            write_durably(config.data / SETTINGS_FILE, staged.settings)
        with staged.casino.texts_snapshot() as snapshot:
            fill(config, rows(), snapshot.texts)
