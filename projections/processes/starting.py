"""Prepares the projections and the tree before a server listens, and finishes any restore."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

import structlog

from infra.config.settings import Config, scratch_config
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.system.errors import Unavailable, first_line
from projections.models.projector import Projector
from projections.processes.retirement import retire_commitments
from projections.storage.database import Database
from projections.storage.own_database import UnfitDatabase
from projections.storage.schema import progress
from projections.tree.signer import Signer

LONGEST_WAIT_SECONDS = 4.0

log = structlog.get_logger()


async def prepare_tables(projector: Projector, signer: Signer) -> None:
    """What fails or takes long here is left to the background work, which keeps trying."""

    def prepare_tree() -> None:
        signer.tree.prepare()
        signer.recheck_old_sections()

    def attempt(what: str, prepare: Callable[[], None]) -> asyncio.Future[None]:
        def run() -> None:
            try:
                prepare()
            except UnfitDatabase:
                raise
            except Exception as error:
                cause = first_line(error.__cause__ or error)
                log.error(f"the {what} cannot be prepared; play goes on", cause=cause)

        return asyncio.get_running_loop().run_in_executor(None, run)

    attempts = [attempt("projections", projector.prepare), attempt("tree", prepare_tree)]
    ended, _ = await asyncio.wait(attempts, timeout=LONGEST_WAIT_SECONDS)
    for each in ended:
        each.result()


def warn_of_tables_left_behind(config: Config) -> None:
    """An analyst who still reads the views beside the log would get old figures. It blocks."""
    if config.projections_url:
        beside = Database(replace(config, projections_url=None))
        with suppress(Unavailable), closing(beside):
            if beside.has_table(progress.name):
                log.warning("the projections and views beside the log are not updated: drop them")


async def finish_restore(pit: Pit, projector: Projector) -> None:
    """Players may have seen the seeds from before a restore, so they are retired before any play.

    The seeds from before a new master key are still secret, and are retired in the background.
    """
    if (await pit.read(Call(THE_HOUSE), Work.house)).retiring != "restore":
        return
    try:
        await asyncio.to_thread(projector.prepare)
        await retire_commitments(pit, projector)
    except Exception as error:
        cause = first_line(error.__cause__ or error)
        log.error("finishing the restore with temporary projections", cause=cause)
        with scratch_config() as config, closing(Database(config)) as scratch:
            spare = Projector(pit.casino, scratch)
            await asyncio.to_thread(spare.prepare)
            await retire_commitments(pit, spare)
