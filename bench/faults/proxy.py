"""Stands between a server and its PostgreSQL, to lose an answer, stall or split the network."""

import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Self

_APPEND = b"LOCK TABLE events"
_COMMIT = b"COMMIT\0"
# What is the first to be held back. At all but the first and last, the append lock is held.
STALLS = ("begin", "result", "commit", "answer")


class Proxy:
    def __init__(self, upstream_port: int) -> None:
        self._upstream = ("127.0.0.1", upstream_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._to_lose = threading.Semaphore(0)
        self.lost = 0
        self._to_stall: dict[str, threading.Event] = {}
        self.stalled = 0
        self.is_whole = threading.Event()
        self.is_whole.set()

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.is_whole.set()
        _hang_up(self._listener)
        self._listener.close()

    def lose_a_commit(self) -> None:
        """The next append to the log gets its COMMIT through, and never hears of it again."""
        self._to_lose.release()

    @contextmanager
    def stalling_an_append(self, stage: str) -> Iterator[None]:
        """The next append's connection carries nothing, not even its closing, until this ends."""
        self._to_stall[stage] = over = threading.Event()
        try:
            yield
        finally:
            self._to_stall.clear()
            over.set()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._carry, args=[near], daemon=True).start()

    def _carry(self, near: socket.socket) -> None:
        self.is_whole.wait()
        with near, suppress(OSError), socket.create_connection(self._upstream) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            flowing = threading.Event()
            flowing.set()
            gates = (flowing, self.is_whole)
            answers = threading.Thread(target=_copy, args=[far, near, gates], daemon=True)
            answers.start()
            try:
                self._forward(near, far, flowing)
            finally:
                flowing.set()
                self.is_whole.wait()
                # Only for writing, so that PostgreSQL still reads all that it was sent.
                _hang_up(far, socket.SHUT_WR)
                answers.join()

    def _forward(self, near: socket.socket, far: socket.socket, flowing: threading.Event) -> None:
        is_appending = False
        while sent := near.recv(65536):
            self.is_whole.wait()
            if b"BEGIN" in sent:
                is_appending = _APPEND in sent
            if is_appending and _COMMIT in sent and self._to_lose.acquire(blocking=False):
                _hang_up(near)
                far.sendall(sent)
                self.lost += 1
                return
            stage = "commit" if _COMMIT in sent else "begin"
            its_answer = "answer" if _COMMIT in sent else "result"
            if is_appending and (over := self._to_stall.pop(its_answer, None)):
                flowing.clear()
                far.sendall(sent)
                self._stall(over, flowing)
                is_appending &= _COMMIT not in sent
                continue
            if is_appending and (over := self._to_stall.pop(stage, None)):
                self._stall(over, flowing)
            far.sendall(sent)
            is_appending &= _COMMIT not in sent and b"ROLLBACK" not in sent

    def _stall(self, over: threading.Event, flowing: threading.Event) -> None:
        flowing.clear()
        self.stalled += 1
        over.wait()
        flowing.set()


def _copy(source: socket.socket, sink: socket.socket, gates: Sequence[threading.Event]) -> None:
    with suppress(OSError):
        while received := source.recv(65536):
            for gate in gates:
                gate.wait()
            sink.sendall(received)
    for gate in gates:
        gate.wait()
    _hang_up(sink)


def _hang_up(end: socket.socket, how: int = socket.SHUT_RDWR) -> None:
    with suppress(OSError):
        end.shutdown(how)
