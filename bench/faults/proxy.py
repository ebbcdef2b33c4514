"""Stands between a server and its PostgreSQL, to lose the acknowledgement of a commit."""

import socket
import threading
from contextlib import suppress
from typing import Self

_APPEND = b"LOCK TABLE events"
_COMMIT = b"COMMIT\0"


class Proxy:
    def __init__(self, upstream_port: int) -> None:
        self._upstream = ("127.0.0.1", upstream_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._to_lose = threading.Semaphore(0)
        self.lost = 0

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        _hang_up(self._listener)
        self._listener.close()

    def lose_a_commit(self) -> None:
        """The next append to the log gets its COMMIT through, and never hears of it again."""
        self._to_lose.release()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._carry, args=[near], daemon=True).start()

    def _carry(self, near: socket.socket) -> None:
        with near, suppress(OSError), socket.create_connection(self._upstream) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = threading.Thread(target=_copy, args=[far, near], daemon=True)
            answers.start()
            try:
                self._forward(near, far)
            finally:
                # Only for writing, so that PostgreSQL still reads all that it was sent.
                _hang_up(far, socket.SHUT_WR)
                answers.join()

    def _forward(self, near: socket.socket, far: socket.socket) -> None:
        is_appending = False
        while sent := near.recv(65536):
            if b"BEGIN" in sent:
                is_appending = _APPEND in sent
            if is_appending and _COMMIT in sent and self._to_lose.acquire(blocking=False):
                _hang_up(near)
                far.sendall(sent)
                self.lost += 1
                return
            far.sendall(sent)


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while received := source.recv(65536):
            sink.sendall(received)
    _hang_up(sink)


def _hang_up(end: socket.socket, how: int = socket.SHUT_RDWR) -> None:
    with suppress(OSError):
        end.shutdown(how)
