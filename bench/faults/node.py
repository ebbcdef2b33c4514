"""One server, with a data folder and a clock of its own."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from bench.faults.launcher import CLOCK_FILE, OFFSET_NS
from infra.config.settings import SETTINGS_FILE, Config
from tests.support.processes import Server, run, wait_until

LAUNCHER = (sys.executable, "-m", "bench.faults.launcher")

# Tables hurry, so that their timers fire. Nothing else may expire when the clock jumps a day.
_SETTINGS = """
table_betting_seconds = 2
table_deal_seconds = 1
table_turn_seconds = 1
table_idle_seat_seconds = 31622400
session_idle_seconds = 31622400
round_timeout_seconds = 31622400
"""


class Node(Server):
    def __init__(self, config: Config, log: Path, more_settings: str = "") -> None:
        self.config = config
        self.first_day = datetime.now(UTC).date().isoformat()
        config.data.mkdir()
        (config.data / SETTINGS_FILE).write_text(_SETTINGS + more_settings)
        self._clock = log.with_suffix(".clock")
        self._clock.write_bytes(OFFSET_NS.pack(0))
        env = {
            CLOCK_FILE: str(self._clock),
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "OPENBLAS_NUM_THREADS": "1",
        }
        super().__init__(config, log, command=(*LAUNCHER, "serve"), env=env)

    def set_clock(self, ahead_seconds: float) -> None:
        with self._clock.open("r+b") as file:
            file.write(OFFSET_NS.pack(int(ahead_seconds * 1e9)))

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Any other command, on this server's folder and by its clock."""
        return run([*LAUNCHER, *arguments], self._env, seconds=600)

    def background(self, instead_of: int = 0) -> int:
        """The id of the process behind the server, once that is at work."""
        return wait_until(lambda: (child := self._working_child()) != instead_of and child)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        os.killpg(self.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self.process.pid, signal.SIGCONT)

    def kill_child(self, pid: int) -> None:
        os.kill(pid, signal.SIGKILL)

    def kill_all(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _working_child(self) -> int | None:
        parent = self.process.pid
        for child in Path(f"/proc/{parent}/task/{parent}/children").read_text().split():
            with suppress(OSError):
                status = Path(f"/proc/{child}/status").read_text()
                caught = int(status.partition("SigCgt:")[2].split()[0], 16)
                # It begins to catch SIGTERM when its imports are done and its loop runs.
                if caught >> (signal.SIGTERM - 1) & 1 and "State:\tZ" not in status:
                    return int(child)
        return None
