"""A server's check of its own program files, as it starts and on each gaming day."""

import asyncio
import time
from datetime import date
from pathlib import Path

import structlog

from domain.events import Change
from domain.house.logbook import LOGBOOK, Logbook, ProgramChecked
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work
from infra.system.program_files import PROGRAM_ROOT, differing_files, digest_of, read_manifest

DUE_SECONDS = 2.0
_LONGEST_GAP_SECONDS = 24 * 3600
_MOST_FILES_NAMED = 10

log = structlog.get_logger()


class ProgramCheck:
    """Expects the settings' `program_digest`, or else the files that were there at the start."""

    def __init__(self, pit: Pit, server: str, root: Path = PROGRAM_ROOT) -> None:
        self._pit, self._server, self._root = pit, server, root
        self._at_start = read_manifest(root)
        self._expected = pit.settings.program_digest.lower() or digest_of(self._at_start)
        self._day: date | None = None
        self._checked_at = 0.0

    async def run_if_due(self) -> None:
        pit = self._pit
        today = (await pit.read_unconfirmed(Work.house)).calendar.day_of(pit.clock())
        # A gaming day can have 25 hours.
        if today != self._day or time.monotonic() - self._checked_at > _LONGEST_GAP_SECONDS:
            await self._run()
            self._day, self._checked_at = today, time.monotonic()

    async def _run(self) -> None:
        manifest = await asyncio.to_thread(read_manifest, self._root)
        digest, changed = digest_of(manifest), differing_files(self._at_start, manifest)
        named = tuple(ascii(name)[1:-1] for name in changed[:_MOST_FILES_NAMED])
        if digest != self._expected:
            log.critical("the program's files are not as expected", changed=named)

        async def decide(work: Work) -> None:
            previous = (await work.find(Logbook, LOGBOOK) or Logbook()).program_digest
            found = ProgramChecked(
                self._server, len(manifest), digest, self._expected, previous, named
            )
            work.record(Change(LOGBOOK, [found]))

        await self._pit.execute(Call(THE_HOUSE), Command("program.check", LOGBOOK), decide)
