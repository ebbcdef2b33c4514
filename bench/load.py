"""A closed-loop HTTP load on loopback, light enough to share two cores with the server."""

import asyncio
import secrets
import statistics
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any

import msgspec

Post = Callable[[str, object, str], Awaitable[Any]]
PlayRound = Callable[[Post], Awaitable[None]]


@dataclass
class Tally:
    rounds: int = 0
    seconds: float = 0
    stored_bytes: int = 0
    appends: int = 0
    latencies: list[float] = field(default_factory=list)

    def percentile_ms(self, percent: int) -> float:
        return statistics.quantiles(self.latencies, n=100)[percent - 1] * 1000


async def drive(
    ports: Sequence[int],
    players: Sequence[PlayRound],
    connections: int,
    seconds: float,
    sticky: bool = False,
) -> Tally:
    """Each connection takes the player who has waited longest, and plays one whole round.

    Connections are dealt to the ports in turn. If `sticky`, so are the players.
    """
    tally, began, everyone = Tally(), time.perf_counter(), deque(players)
    queues = [deque(players[at :: len(ports)]) if sticky else everyone for at in range(len(ports))]

    async def keep_playing(port: int, waiting: deque[PlayRound]) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)

        async def post(path: str, body: object, token: str) -> Any:
            content, sent = msgspec.json.encode(body), time.perf_counter()
            writer.write(
                f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
                f"Idempotency-Key: {secrets.token_hex(16)}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(content)}\r\n\r\n".encode()
                + content
            )
            head = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            tally.latencies.append(time.perf_counter() - sent)
            if not head.startswith(b"HTTP/1.1 20"):
                raise RuntimeError(f"{path} was refused: {answer!r}")
            return msgspec.json.decode(answer)

        while time.perf_counter() - began < seconds:
            play_round = waiting.popleft()
            await play_round(post)
            waiting.append(play_round)
            tally.rounds += 1
        writer.close()

    places = islice(cycle(zip(ports, queues, strict=True)), connections)
    await asyncio.gather(*(keep_playing(*place) for place in places))
    tally.seconds = time.perf_counter() - began
    return tally
