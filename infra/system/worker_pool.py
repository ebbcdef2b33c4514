"""Worker processes for long jobs, which would slow bets down if they shared an interpreter.

The standard library's pool can neither stop a job that has begun nor end with a killed parent.
"""

import asyncio
import atexit
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

from infra.system.errors import Unavailable
from infra.system.worker_process import LENGTH

T = TypeVar("T")

IDLE_SECONDS = 120
EXIT_SECONDS = 1

# Ctrl-C reaches a whole process group, and only the parent should act on it.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:];"
    " from infra.system.worker_process import main; main()"
)


class JobFailed(Exception):
    """A job raised an unexpected error. The message is the worker's traceback."""


class _Worker:
    def __init__(self) -> None:
        self._channel, theirs = socket.socketpair()
        self._channel.setblocking(False)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *sys.path],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                # The analysers' matrices are small, and more threads would only crowd out play.
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            )

    async def ask(self, request: bytes, file: BinaryIO | None) -> Any:
        socket.send_fds(self._channel, [LENGTH.pack(len(request))], [file.fileno()] if file else [])
        await asyncio.get_running_loop().sock_sendall(self._channel, request)
        (length,) = LENGTH.unpack(await self._receive(LENGTH.size))
        return pickle.loads(await self._receive(length))

    async def _receive(self, length: int) -> bytes:
        received = b""
        while missing := length - len(received):
            if not (part := await asyncio.get_running_loop().sock_recv(self._channel, missing)):
                raise ConnectionResetError
            received += part
        return received

    def end(self) -> None:
        """Stops the process and waits for it, giving it a moment to remove its temporary files."""
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_SECONDS)
        self.process.kill()
        self.process.wait()
        self._channel.close()


class WorkerPool:
    """Runs jobs in worker processes, and starts a new process whenever none is idle.

    The pool sets no limit of its own, so callers must limit their jobs. A worker keeps no state
    between jobs. Any event loop may use the pool.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workers: set[_Worker] = set()
        self._idle: dict[_Worker, threading.Timer] = {}
        atexit.register(self.close)

    async def run(
        self, job: Callable[..., T], file: BinaryIO | None = None, *, reuse: bool = True
    ) -> T:
        """Runs a picklable `job` in a worker, passing it any `file`. Cancelling stops the job."""
        request, worker = pickle.dumps(job), None
        try:
            worker = (self._take_idle() if reuse else None) or self._start()
            outcome, value = await worker.ask(request, file)
        except BaseException as error:
            if worker:
                self._drop(worker)
            if isinstance(error, OSError):
                raise Unavailable("overloaded", "the process for this work failed") from error
            raise
        (self._keep_idle if reuse else self._drop)(worker)
        if outcome == "failed":
            raise JobFailed(value)
        if outcome == "refused":
            kind, arguments, fields = value
            refusal = kind.__new__(kind, *arguments)
            vars(refusal).update(fields)
            raise refusal
        result: T = value
        return result

    def close(self) -> None:
        """Ends every process. A later job starts another."""
        for worker in list(self._workers):
            self._end(worker)

    def _start(self) -> _Worker:
        self._workers.add(worker := _Worker())
        return worker

    def _take_idle(self) -> _Worker | None:
        with self._lock:
            while self._idle:
                worker, timer = self._idle.popitem()
                timer.cancel()
                if worker.process.poll() is None:
                    return worker
                self._drop(worker)
        return None

    def _keep_idle(self, worker: _Worker) -> None:
        def end_if_still_idle() -> None:
            with self._lock:
                if self._idle.get(worker) is not timer:
                    return
                del self._idle[worker]
            self._end(worker)

        timer = threading.Timer(IDLE_SECONDS, end_if_still_idle)
        timer.daemon = True
        with self._lock:
            self._idle[worker] = timer
        timer.start()

    def _drop(self, worker: _Worker) -> None:
        threading.Thread(target=self._end, args=(worker,), daemon=True).start()

    def _end(self, worker: _Worker) -> None:
        worker.end()
        self._workers.discard(worker)


WORKERS = WorkerPool()
