"""The HTTP client for every call to the outside. A call has a deadline and a bounded answer."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from infra.system.version import SOFTWARE_VERSION

if TYPE_CHECKING:
    import aiohttp

MOST_CONNECTIONS = 256
MOST_CALLS = 1024
LARGEST_ANSWER_BYTES = 64 * 1024
# Shorter than most servers keep an idle connection, so that we never write to one as it closes.
IDLE_SECONDS = 1.5


class NoAnswer(Exception):
    """The call failed, or its answer made no sense. It may or may not have been carried out."""


class Response(NamedTuple):
    status: int
    body: bytes


class HttpClient:
    """Calls one peer, so that a slow one uses up only its own limits. Use it from one event loop.

    It follows no redirect, keeps no cookie and never repeats a POST by itself.
    """

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._session: aiohttp.ClientSession | None = None
        self._calls = 0

    async def send(
        self, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> Response:
        # Imported here because it is slow to load, and most commands call nobody.
        import aiohttp

        if self._calls >= MOST_CALLS:
            raise NoAnswer(f"{MOST_CALLS} calls are already waiting for it")
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=MOST_CONNECTIONS, keepalive_timeout=IDLE_SECONDS
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": f"Pitledger/{SOFTWARE_VERSION}"},
                skip_auto_headers=("Accept-Encoding",),
                auto_decompress=False,
                timeout=aiohttp.ClientTimeout(),
            )
        self._calls += 1
        try:
            async with (
                asyncio.timeout(self._timeout_seconds),
                self._session.request(
                    method, url, data=body, headers=headers, allow_redirects=False
                ) as found,
            ):
                return Response(found.status, await _bounded(found.content))
        except TimeoutError:
            raise NoAnswer(f"it did not answer within {self._timeout_seconds:g} s") from None
        except aiohttp.ClientConnectorCertificateError:
            raise NoAnswer("its TLS certificate is not trusted") from None
        except aiohttp.ClientConnectorError:
            raise NoAnswer("no connection could be made to it") from None
        except (aiohttp.ClientError, OSError):
            raise NoAnswer("the connection broke, or the answer was not HTTP") from None
        finally:
            self._calls -= 1

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()


async def _bounded(content: "aiohttp.StreamReader") -> bytes:
    body = b""
    while chunk := await content.readany():
        if len(body := body + chunk) > LARGEST_ANSWER_BYTES:
            raise NoAnswer(f"its answer is longer than {LARGEST_ANSWER_BYTES} bytes")
    return body
