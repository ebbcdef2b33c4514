"""The main loop of a worker process, which runs the jobs that arrive on its parent's socket.

It imports little, so that it is watching its parent before any slow import begins.
"""

import gc
import os
import pickle
import queue
import shutil
import socket
import struct
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from domain.refusals import Refusal

LENGTH = struct.Struct("!Q")

_Request = tuple[bytes, list[int]]


def main() -> None:
    # Rows are many and hold no cycles, so frequent collections would only rescan them.
    gc.set_threshold(20_000, 20, 20)
    channel, requests = socket.socket(fileno=0), queue.SimpleQueue[_Request]()
    threading.Thread(target=_listen, args=(channel, requests), daemon=True).start()
    while True:
        reply = _run(*requests.get())
        with suppress(OSError):
            channel.sendall(LENGTH.pack(len(reply)) + reply)


def _listen(channel: socket.socket, requests: queue.SimpleQueue[_Request]) -> None:
    """Queues jobs, and exits when the socket closes because the parent cancelled or died."""
    try:
        while True:
            header, descriptors, _, _ = socket.recv_fds(channel, LENGTH.size, 1)
            (length,) = LENGTH.unpack(header)
            requests.put((channel.recv(length, socket.MSG_WAITALL), descriptors))
    finally:
        for folder in list(_scratch_folders):
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


def _run(request: bytes, descriptors: list[int]) -> bytes:
    try:
        with _scratch_folder(), ExitStack() as opened:
            files = [opened.enter_context(os.fdopen(each, "r+b")) for each in descriptors]
            return pickle.dumps(("done", pickle.loads(request)(*files)))
    except Refusal as refusal:
        # Sent in parts, since unpickling would call its constructor with the wrong arguments.
        return pickle.dumps(("refused", (type(refusal), refusal.args, vars(refusal))))
    except Exception:
        return pickle.dumps(("failed", traceback.format_exc()))


_scratch_folders: list[str] = []


@contextmanager
def _scratch_folder() -> Iterator[None]:
    """Gives a job its own temporary folder, so that a cancelled job leaves no files behind."""
    # A job that needs no temporary file must not fail for want of room for one.
    with suppress(OSError):
        tempfile.tempdir = tempfile.mkdtemp(prefix="pitledger-")
        _scratch_folders.append(tempfile.tempdir)
    try:
        yield
    finally:
        tempfile.tempdir = None
        if _scratch_folders:
            shutil.rmtree(_scratch_folders[0], ignore_errors=True)
            _scratch_folders.clear()
