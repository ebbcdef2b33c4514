"""Opening a file that may be a named pipe, where a plain `open` would wait for ever."""

import os
import select
from pathlib import Path
from typing import BinaryIO

_WAIT_FOR_A_WRITER_MS = 1000


def open_file_or_pipe(path: Path) -> BinaryIO:
    """Opens a file to read. A pipe that gets no writer within a second reads as an empty file."""
    file = open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))  # noqa: SIM115
    arrival = select.poll()
    arrival.register(file, select.POLLIN)
    arrival.poll(_WAIT_FOR_A_WRITER_MS)
    os.set_blocking(file.fileno(), True)
    return file
