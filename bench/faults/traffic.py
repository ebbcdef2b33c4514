"""A careful client's requests: sent to any server, and again until the answer is definite."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import count
from random import Random
from typing import Any, NamedTuple

from bench.faults.books import Books, Violation

KEY_PREFIX = "faults-"
PATIENCE_SECONDS = 150
RETRY_SECONDS = 0.15
THINKING_SECONDS = 1.5


class Answer(NamedTuple):
    status: int
    body: Any
    replayed: bool

    @property
    def ok(self) -> bool:
        return self.status < 300


class Traffic:
    def __init__(self, ports: Sequence[int], admin_key: str, random: Random) -> None:
        self.ports = ports
        self.admin_key = admin_key
        self.books = Books()
        self.acknowledged_by: Counter[int] = Counter()
        self.commands_put_off = 0
        self.answers_to_lose = 0
        # When each request that is under way was sent, by its description and number.
        self.unanswered: dict[tuple[str, int], float] = {}
        self._numbers = count()
        self.is_closing = False
        # The port of a server that a split keeps from the clients.
        self.out_of_reach = 0
        # Clients dawdle between faults, to spare the machine, and rush while one strikes.
        self.rush = asyncio.Event()
        self._random = random
        self._keys = (f"{KEY_PREFIX}{number}" for number in count())

    async def think(self) -> None:
        if not self.rush.is_set():
            rushing = asyncio.create_task(self.rush.wait())
            await asyncio.wait([rushing], timeout=self._random.uniform(0, 2 * THINKING_SECONDS))
            rushing.cancel()

    def new_key(self) -> str:
        return next(self._keys)

    async def command(
        self,
        path: str,
        body: object,
        secret: str,
        may: Collection[int] = (),
        port: int = 0,
        key: str = "",
    ) -> Answer:
        """A POST that goes into the books. `may` has the refusals that would be no surprise."""
        key = key or self.new_key()
        answer = await self.ask("POST", path, body, secret, may, port, key)
        (self.books.acknowledged if answer.ok else self.books.refused).add(key)
        self.books.replays += answer.replayed
        return answer

    async def get(self, path: str, secret: str, may: Collection[int] = (), port: int = 0) -> Answer:
        return await self.ask("GET", path, None, secret, may, port)

    async def ask(
        self,
        method: str,
        path: str,
        body: object,
        secret: str,
        may: Collection[int] = (),
        port: int = 0,
        key: str = "",
    ) -> Answer:
        deadline, lost, answer = time.monotonic() + PATIENCE_SECONDS, None, None
        while time.monotonic() < deadline:
            chosen = port or self._random.choice(
                [each for each in self.ports if each != self.out_of_reach]
            )
            answer = await self._try(chosen, method, path, body, secret, key)
            if answer is None or answer.status in (429, 503):
                self.commands_put_off += bool(key)
            elif answer.status >= 500:
                self.books.violations.append(f"{method} {path} was answered {answer}")
            elif key and answer.ok and self.answers_to_lose:
                self.answers_to_lose -= 1
                lost = answer
            else:
                if lost and answer != lost._replace(replayed=True):
                    self.books.violations.append(f"{key} was answered {lost}, and then {answer}")
                if not answer.ok and answer.status not in may:
                    raise Violation(f"{method} {path} was answered {answer}")
                self.acknowledged_by[chosen] += bool(key and answer.ok)
                return answer
            self.books.retries += bool(key)
            await asyncio.sleep(self._random.uniform(0, 2 * RETRY_SECONDS))
        raise Violation(f"{method} {path} had no definite answer in {PATIENCE_SECONDS} s: {answer}")

    async def once(
        self, port: int, path: str, body: object, secret: str, key: str = ""
    ) -> Answer | None:
        """One try of a command that should fail. Without a `key`, it is never sent again."""
        if not key:
            self.books.refused.add(key := self.new_key())
        return await self._try(port, "POST", path, body, secret, key)

    async def _try(
        self, port: int, method: str, path: str, body: object, secret: str, key: str
    ) -> Answer | None:
        self.unanswered[sent := (f"{method} {path}", next(self._numbers))] = time.monotonic()
        try:
            return await _exchange(port, _request(method, path, body, secret, key))
        finally:
            del self.unanswered[sent]

    async def readiness(self, port: int) -> int | None:
        answer = await _exchange(port, _request("GET", "/readyz", None, "", ""))
        return answer.status if answer else None

    async def play_goes_on(self) -> None:
        before = self.acknowledged_by.copy()
        if not await until(lambda: len(self.acknowledged_by - before) == len(self.ports)):
            raise Violation(f"a server took no command for {PATIENCE_SECONDS} s")


async def until(condition: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.02)
    return True


def _request(method: str, path: str, body: object, secret: str, key: str) -> bytes:
    content = "" if body is None else json.dumps(body)
    lines = [
        f"{method} {path} HTTP/1.1",
        "Host: 127.0.0.1",
        "Connection: close",
        f"Authorization: Bearer {secret}",
        "Content-Type: application/json",
        f"Content-Length: {len(content)}",
        *([f"Idempotency-Key: {key}", f"X-Request-ID: {key}"] if key else []),
    ]
    return "\r\n".join([*lines, "", content]).encode()


async def _exchange(port: int, request: bytes) -> Answer | None:
    """None if the connection failed. Written out, as httpx would cost more than the server does."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            try:
                writer.write(request)
                head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
                body = await reader.readexactly(int(head.split("content-length: ")[1].split()[0]))
            finally:
                writer.close()
    except (OSError, asyncio.IncompleteReadError):
        return None
    content = json.loads(body) if "json\r\n" in head else body.decode()
    return Answer(int(head.split()[1]), content, "idempotent-replayed: true" in head)
