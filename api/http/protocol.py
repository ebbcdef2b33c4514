"""Limits on connections, which ASGI gives a route no way to set: how many, how slow, how large.

It builds on uvicorn's internals, so `pyproject.toml` allows only the minor release it is tested on.
"""

import resource
import time
from asyncio import TimerHandle, Transport
from functools import cache
from http import HTTPStatus
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from api.http.ask import LIVE
from api.http.problems import ProblemResponse
from api.http.request_metrics import RequestMetrics

MOST_CONNECTIONS = 10_000
LARGEST_HEAD_BYTES = 128 * 1024
ARRIVAL_SECONDS = 10
STALL_SECONDS = 60
PARTING_SECONDS = 1

# File descriptors kept for the database and reports. As many again serve refused connections.
_SPARE_FILES = 128
_NOT_HTTP = "Invalid HTTP request received."


@cache
def most_connections() -> int:
    """Raises the limit on open files as far as needed, and returns how many connections fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = MOST_CONNECTIONS + 2 * _SPARE_FILES
    allowed = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return max(allowed - 2 * _SPARE_FILES, allowed // 4)


class _HeadWithBody:
    """Stands for the transport of a POST, whose answer then takes one system call and not two."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._head = b""

    def write(self, data: bytes) -> None:
        # After a head that states a length, uvicorn always writes the body, even an empty one.
        if not self._head and data.startswith(b"HTTP/1.1 2") and b"\r\ncontent-length: " in data:
            self._head = data
        else:
            data, self._head = self._head + data, b""
            self._transport.write(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class Protocol(HttpToolsProtocol):
    _stall_timer: TimerHandle | None = None
    _arrival_timer: TimerHandle | None = None
    # These describe the request that is still arriving. Its head is everything but its body.
    _arriving_since: float | None = None
    _head_bytes = 0
    _is_in_body = False
    _is_turned_away = False

    @property
    def _metrics(self) -> RequestMetrics:
        app: Any = self.config.app
        metrics: RequestMetrics = app.state.meters
        return metrics

    def connection_made(self, transport: Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._metrics.connections(len(self.connections))
        if (excess := len(self.connections) - most_connections()) > 0:
            self._turn_away(503, "overloaded", "too many connections are open")
            if excess > _SPARE_FILES:
                transport.close()
        else:
            self._arriving_since = time.monotonic()
            self._check_arrival()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._metrics.connections(len(self.connections))
        for timer in (self._arrival_timer, self._stall_timer):
            if timer:
                timer.cancel()

    def data_received(self, data: bytes) -> None:
        if self._is_turned_away:
            return
        self._arriving_since = self._arriving_since or time.monotonic()
        self._head_bytes += len(data)
        self._unset_keepalive_if_required()
        try:
            self._parse(memoryview(data))
        except HttpParserError:
            self.logger.warning(_NOT_HTTP)
            self.send_400_response(_NOT_HTTP)
        if self._head_bytes > LARGEST_HEAD_BYTES:
            self._turn_away(431, "too-large", f"headers must be under {LARGEST_HEAD_BYTES} bytes")

    def _parse(self, data: memoryview) -> None:
        """Ignores an offer to upgrade, as RFC 9110 allows.

        The parser skips the body of such a request. So its head is parsed again without the offer.
        """
        while data:
            try:
                self.parser.feed_data(data)
                return
            except HttpParserUpgrade as offer:
                data = data[offer.args[0] :]
            method, version = self.parser.get_method(), self.parser.get_http_version()
            if method == b"CONNECT":
                raise HttpParserError("this server is no proxy")
            opening = b"%b %b HTTP/%b" % (method, self.url, version.encode())
            headers = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            # The old parser takes nothing more if the request said `Connection: close`.
            self.parser = HttpRequestParser(self)
            self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
            self.parser.feed_data(b"\r\n".join([opening, *headers, b"", b""]))

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._arriving_since = self._arriving_since or time.monotonic()

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        self._is_in_body = True
        super().on_headers_complete()
        if self.scope["method"] == "POST":
            self.cycle.transport = _HeadWithBody(self.transport)  # type: ignore[assignment]

    def on_body(self, body: bytes) -> None:
        self._head_bytes -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        self._arriving_since, self._head_bytes, self._is_in_body = None, 0, False
        super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._stall_timer = self.loop.call_later(STALL_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stall_timer:
            self._stall_timer.cancel()

    def shutdown(self) -> None:
        super().shutdown()
        if self.cycle is not None and LIVE in self.cycle.scope:
            self.loop.call_later(PARTING_SECONDS, self.transport.abort)

    def _check_arrival(self, is_second_look: bool = False) -> None:
        """Enforces the arrival deadline with one timer per connection, not one per request."""
        now = time.monotonic()
        if (left := (self._arriving_since or now) + ARRIVAL_SECONDS - now) > 0:
            self._arrival_timer = self.loop.call_later(left + 0.001, self._check_arrival)
        elif not is_second_look:
            # If this process was frozen, the request may be waiting unread, so read first.
            self._arrival_timer = self.loop.call_later(0.1, self._check_arrival, True)
        else:
            detail = f"a request must arrive in full within {ARRIVAL_SECONDS} seconds"
            self._turn_away(408, "request-timeout", detail)

    def _turn_away(self, status: int, code: str, detail: str) -> None:
        if self._is_turned_away or self.transport.is_closing():
            return
        self._is_turned_away = True
        self._metrics.turned_away()
        cycle = self.cycle
        is_next_to_answer = (
            not (cycle.response_started or self.pipeline)
            if self._is_in_body
            else cycle is None or cycle.response_complete
        )
        if cycle is not None:
            cycle.disconnected = True
            cycle.message_event.set()
        if is_next_to_answer:
            self.transport.write(_closing_response(status, code, detail))
        # To close with bytes unread would reset the connection, and the answer could be lost.
        self.transport.write_eof()
        self.loop.call_later(PARTING_SECONDS, self.transport.abort)


def _closing_response(status: int, code: str, detail: str) -> bytes:
    retry = {"Retry-After": "1"} if status == 503 else {}
    problem = ProblemResponse(status, code, detail, headers={"Connection": "close", **retry})
    opening = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}".encode()
    return b"\r\n".join([opening, *map(b": ".join, problem.raw_headers), b"", problem.body])
