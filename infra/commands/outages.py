"""Records the times when a server could take no bets.

A running server locks a file in the data folder, and keeps the time in it. A file that nobody has
locked therefore tells the next server when the last one stopped or died.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from domain.house.server_run import OutageCause, OutageEnded
from infra.commands.house import record_run
from infra.runner.pit import Pit
from infra.system.errors import Unavailable
from infra.system.file_locks import lock_within
from infra.system.ids import derived_id

BEAT_SECONDS = 2.0
# Anything shorter is an ordinary restart, or a slow moment.
LEAST_SECONDS: dict[OutageCause, float] = {"crash": 0, "stop": 60, "store": 5, "stall": 30}


class OutageWatch:
    def __init__(self, pit: Pit, data: Path, run_id: str) -> None:
        self._pit, self._run_id, self._data = pit, run_id, data
        # It gets its name only once it is locked, or another server might take it for a dead one's.
        draft = data / f"new-run-{run_id}.lock"
        self._file = os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600)
        lock_within(self._file, 0)
        self._note("running")
        draft.rename(data / f"run-{run_id}.lock")
        self._ready_at, self._ready_at_ms = time.monotonic(), pit.clock()
        self._has_failed = False

    async def record_earlier_runs(self) -> None:
        for path in sorted(self._data.glob("run-*.lock")):
            with suppress(OSError), path.open("rb") as file:
                if lock_within(file.fileno(), 0):
                    since, _, state = file.read(64).partition(b" ")
                    since_ms = int(since) if since.isdigit() else int(path.stat().st_mtime * 1000)
                    cause: OutageCause = "stop" if state.startswith(b"stopped") else "crash"
                    seconds = max(0, self._pit.clock() - since_ms) / 1000
                    await self._record(path.stem.removeprefix("run-"), cause, since_ms, seconds)
                    path.unlink()

    async def beat(self) -> None:
        try:
            asked_at = time.monotonic()
            await self._pit.check_ready()
            self._has_failed |= time.monotonic() - asked_at > LEAST_SECONDS["store"]
            cause: OutageCause = "store" if self._has_failed else "stall"
            seconds = time.monotonic() - self._ready_at
            await self._record(self._run_id, cause, self._ready_at_ms, seconds)
        except Unavailable:
            self._has_failed = True
        else:
            self._ready_at, self._ready_at_ms = time.monotonic(), self._pit.clock()
            self._has_failed = False
            self._note("running")

    def close(self) -> None:
        self._note("stopped", self._ready_at_ms if self._has_failed else None)
        os.close(self._file)

    async def _record(self, run_id: str, cause: OutageCause, since_ms: int, seconds: float) -> None:
        if seconds >= LEAST_SECONDS[cause]:
            ended = OutageEnded(run_id, cause, since_ms, round(seconds))
            await record_run(self._pit, derived_id("outage", run_id, str(since_ms)), ended)

    def _note(self, state: str, at_ms: int | None = None) -> None:
        # A full disk must not stop play.
        with suppress(OSError):
            os.pwrite(self._file, f"{at_ms or self._pit.clock():015} {state}".encode(), 0)
