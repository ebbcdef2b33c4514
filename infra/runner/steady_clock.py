"""A clock that does not follow a step of the machine's until an admin has accepted it."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

from domain.house.clock import Reading, ServerClocks, agree, time_at_start
from domain.house.house import HOUSE, House
from infra.keys.key_files import locked, write_durably
from infra.stores.casino import Casino
from infra.system.ids import is_id, system_clock

SERVER_ID_FILE = "server.id"

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
# This clock cannot be set, and CLOCK_BOOTTIME keeps counting while the machine sleeps.
_UPTIME = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


class SteadyClock:
    """Gives the machine's time while that agrees with the time that has really passed.

    After a step it goes on counting from where the machine's clock was before. A child process
    is given a copy, so that one which starts during a step keeps the same time.
    """

    def __init__(self, server: str) -> None:
        self.server = server
        self._boot = _boot_id()
        self._booted_at_ms = system_clock() - _uptime_ms()
        self._accepted: Reading | None = None

    @classmethod
    def open(cls, data: Path, casino: Casino) -> "SteadyClock":
        """Builds the clock from the log, so that a recorded step survives a restart. It blocks."""
        clock, house = cls(server_id(data)), casino.load(HOUSE).state
        clocks = house.clocks if isinstance(house, House) else ServerClocks()
        newest = casino.read_log(max(casino.head() - 1, 0), 1)
        now = clock.read(casino.database_clock_ms())
        newest_ms = newest[0].recorded.at_ms if newest else 0
        clock._booted_at_ms = time_at_start(clocks, clock.server, now, newest_ms) - now.uptime_ms
        clock._accepted = clocks.accepted.get(clock.server)
        return clock

    def __call__(self) -> int:
        return self._kept_ms(system_clock(), _uptime_ms())

    def read(self, database_ms: int | None = None) -> Reading:
        wall_ms, uptime_ms = system_clock(), _uptime_ms()
        kept_ms = self._kept_ms(wall_ms, uptime_ms)
        return Reading(kept_ms, wall_ms, uptime_ms, self._boot, database_ms)

    def follow(self, clocks: ServerClocks) -> None:
        """Adopts the machine's time if an admin has accepted the step that it now shows."""
        accepted = clocks.accepted.get(self.server)
        if accepted != self._accepted:
            self._accepted, now = accepted, self.read()
            if accepted and agree(now.step_ms, accepted.step_ms):
                self._booted_at_ms = now.wall_ms - now.uptime_ms

    def _kept_ms(self, wall_ms: int, uptime_ms: int) -> int:
        steady_ms = self._booted_at_ms + uptime_ms
        return wall_ms if agree(wall_ms, steady_ms) else steady_ms


def server_id(data: Path) -> str:
    """Reads or creates this data folder's id. An unwritable folder gets a new id every time."""
    path, name = data / SERVER_ID_FILE, secrets.token_hex(16)
    with suppress(OSError), locked(data):
        if path.exists() and is_id(kept := path.read_text(errors="replace").strip()):
            return kept
        write_durably(path, f"{name}\n".encode())
    return name


def _uptime_ms() -> int:
    return time.clock_gettime_ns(_UPTIME) // 1_000_000


def _boot_id() -> str | None:
    with suppress(OSError):
        return _BOOT_ID.read_text().strip()
    return None
