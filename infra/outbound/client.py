"""The HTTP client for every call to the outside. A call has a deadline and a bounded answer."""

import asyncio
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, NamedTuple

from infra.system.version import SOFTWARE_VERSION

if TYPE_CHECKING:
    import aiohttp

MOST_CONNECTIONS = 256
MOST_CALLS = 1024
LARGEST_ANSWER_BYTES = 64 * 1024
# Shorter than most servers keep an idle connection, so that we never write to one as it closes.
IDLE_SECONDS = 1.5
# A body that nobody needs is read only to keep the connection, which is not worth a longer wait.
UNNEEDED_BODY_SECONDS = 0.1


class NoAnswer(Exception):
    """The call failed, or its answer made no sense. It may or may not have been carried out."""


class Response(NamedTuple):
    status: int
    body: bytes
    retry_after_seconds: float = 0


class HttpClient:
    """Calls one peer, so that a slow one uses up only its own limits. Use it from one event loop.

    It follows no redirect, keeps no cookie and never repeats a POST by itself.
    """

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._session: aiohttp.ClientSession | None = None
        self._calls = 0

    async def send(
        self,
        method: str,
        url: str,
        body: bytes,
        headers: Mapping[str, str],
        *,
        needs_body: bool = True,
    ) -> Response:
        """Unless it `needs_body`, the status counts even if the body is too long or never ends."""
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
                content = (
                    await _bounded(found.content) if needs_body else await _skip(found.content)
                )
                return Response(found.status, content, _seconds(found.headers.get("Retry-After")))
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


async def _skip(content: "aiohttp.StreamReader") -> bytes:
    import aiohttp

    if not content.is_eof():
        with suppress(NoAnswer, aiohttp.ClientError, OSError):
            async with asyncio.timeout(UNNEEDED_BODY_SECONDS):
                await _bounded(content)
    return b""


def _seconds(retry_after: str | None) -> float:
    """Reads a `Retry-After` header, which holds seconds or a date. Anything else counts as none."""
    if not retry_after:
        return 0
    if re.fullmatch("[0-9]{1,20}", retry_after):
        return int(retry_after)
    try:
        moment = parsedate_tz(retry_after)
        return max(0, mktime_tz(moment) - time.time()) if moment else 0
    except (ValueError, OverflowError):
        return 0
