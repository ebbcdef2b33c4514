"""Verifies the store whenever a gaming day has closed, and records what it found."""

import asyncio
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import structlog

from domain.house.days import DAYS, Days
from domain.house.logbook import LOGBOOK, Logbook, LogVerified
from infra.commands.custody import enter_in_logbook
from infra.config.settings import Config
from infra.runner.pit import Pit
from infra.stores.casino import Casino
from infra.system.errors import Unavailable, first_line

STATE_FOLDER = "verification"
_LONGEST_FINDING = 1000

log = structlog.get_logger()


async def verify_if_due(pit: Pit, config: Config, stop: asyncio.Event) -> None:
    if not await asyncio.to_thread(_is_due, pit.casino):
        return
    if found := await _verify_in_subprocess(config, stop):
        if found.failures:
            log.critical("the log does not verify", cause=found.first_failure)
        await enter_in_logbook(pit, found)


def _is_due(casino: Casino) -> bool:
    """Whether a day closed after the last verification. Uses positions, as clocks can step back."""
    days, logbook = casino.load(DAYS), casino.load(LOGBOOK).state
    if not isinstance(days.state, Days) or days.state.last_closed != days.state.last_cut:
        return False
    verified = logbook.verified_version if isinstance(logbook, Logbook) else 0
    closed_at = casino.positions(DAYS, days.version, days.version)
    return casino.positions(LOGBOOK, verified, verified) < closed_at


async def _verify_in_subprocess(config: Config, stop: asyncio.Event) -> LogVerified | None:
    """Verifies in a low-priority child process, which can be stopped at once.

    The child is killed outright and its files are removed from here, because an exception raised by
    a signal could land in a finalizer, which would print it and carry on.
    """
    context = multiprocessing.get_context("spawn")
    answers, answer = context.Pipe(duplex=False)
    with answers, answer, tempfile.TemporaryDirectory(prefix="pitledger-") as scratch:
        process = context.Process(target=_verify, args=(config, scratch, answer))
        process.start()
        answer.close()
        try:
            while not answers.poll():
                if stop.is_set():
                    return None
                await asyncio.sleep(0.1)
            found: LogVerified | str = answers.recv()
        except EOFError:
            found = "its process died"
        finally:
            process.kill()
            await asyncio.to_thread(process.join)
    if isinstance(found, str):
        # A service manager may tell every process to stop at once.
        if process.exitcode == -signal.SIGTERM:
            return None
        raise Unavailable("verification-failed", f"the daily verification could not run: {found}")
    return found


def _verify(config: Config, scratch: str, answer: Connection) -> None:
    from projections.processes.verification import verify_store
    from projections.verifier.findings import described
    from projections.verifier.verdict import VerifyOptions

    def lower_priority(done: int, total: int) -> None:
        # Progress is first reported after signing, so a starved process never holds that lock.
        os.setpriority(os.PRIO_PROCESS, 0, 19)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(1)

    tempfile.tempdir = scratch
    threading.Thread(target=exit_with_parent, daemon=True).start()
    found: LogVerified | str
    try:
        terms = VerifyOptions(state=config.data / STATE_FOLDER)
        verdict = verify_store(config, terms, lower_priority, lower_priority)
    except Exception as error:
        found = first_line(error)
    else:
        first = described(verdict.failures[0])[:_LONGEST_FINDING] if verdict.failures else None
        rounds = verdict.examination.rounds if verdict.examination else 0
        found = LogVerified(verdict.checkpoint.size, rounds, verdict.failure_count, first)
    with suppress(BrokenPipeError):
        answer.send(found)
