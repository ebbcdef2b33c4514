"""Jobs for a worker process, which must be able to import them."""

import os
import tempfile

from domain.refusals import BadInput


def refuse():
    raise BadInput("day", "is wrong")


def fail():
    return 1 // 0


def linger(marks, file=None):
    """Never ends. It leaves a link, named for its process, to a temporary folder of its own."""
    (marks / str(os.getpid())).symlink_to(tempfile.mkdtemp())
    while True:
        pass
