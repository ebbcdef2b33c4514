"""`pitledger` with a clock that the harness can step, by rewriting a file that both have mapped."""

import mmap
import os
import struct
import time
from pathlib import Path

CLOCK_FILE = "FAULTS_CLOCK_FILE"
OFFSET_NS = struct.Struct("q")


def _follow(path: Path) -> None:
    with path.open("rb") as file:
        offset = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    true_ns = time.time_ns
    time.time_ns = lambda: true_ns() + OFFSET_NS.unpack_from(offset)[0]
    time.time = lambda: time.time_ns() / 1e9


# The server's child processes import this module again, under the second name.
if __name__ in ("__main__", "__mp_main__"):
    _follow(Path(os.environ[CLOCK_FILE]))

if __name__ == "__main__":
    from api.cli.main import main

    main()
