"""How long real commands and requests take, and how much memory their processes reach."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from infra.config.settings import Config
from tests.support.processes import PITLEDGER, environment


class Run(NamedTuple):
    """`megabytes` is the most that the command or any one of its children held."""

    seconds: float
    megabytes: float


def run(config: Config, *arguments: object) -> Run:
    command, began = [PITLEDGER, *map(str, arguments)], time.perf_counter()
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen(command, env=environment(config), stdout=said, stderr=said)
        megabytes = 0.0
        while process.returncode is None:
            # A process may end while it is being looked at.
            with suppress(OSError, IndexError):
                megabytes = max(megabytes, megabytes_of(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        if process.returncode:
            said.seek(0)
            raise RuntimeError(f"{command} failed: {said.read()[-2000:].decode()}")
    return Run(time.perf_counter() - began, megabytes)


def megabytes_of(pid: int) -> float:
    """The most that a running process or any one of its children has held. Linux only."""
    process = Path(f"/proc/{pid}")
    own = int(re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]) / 1024
    children = (process / f"task/{pid}/children").read_text().split()
    return max([own, *(megabytes_of(int(child)) for child in children)])


def medians_ms(rivals: Sequence[Callable[[], object]], times: int) -> list[float]:
    """They take turns, so that a slow spell of the machine falls on all alike."""
    taken: list[list[float]] = [[] for _ in rivals]
    for _ in range(times):
        for rival, own in zip(rivals, taken, strict=True):
            began = time.perf_counter()
            rival()
            own.append(time.perf_counter() - began)
    return [statistics.median(own) * 1000 for own in taken]
