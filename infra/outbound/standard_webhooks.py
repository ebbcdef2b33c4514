"""Posts messages as the Standard Webhooks specification says, with `v1` signatures."""

import base64
import hmac
import time
from collections.abc import Sequence
from http import HTTPStatus
from typing import NamedTuple

from infra.outbound.client import HttpClient, NoAnswer


class NotTaken(NamedTuple):
    """Why a message was not delivered. `is_gone` if the receiver wants no more of them."""

    cause: str
    wait_seconds: float = 0
    is_gone: bool = False


def signature(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


class Receiver:
    def __init__(self, url: str, keys: Sequence[bytes], timeout_seconds: float) -> None:
        self._url = url
        self._keys = keys
        self._client = HttpClient(timeout_seconds)

    async def post(self, message_id: str, body: bytes) -> NotTaken | None:
        # The machine's own clock, since the receiver compares it with its own.
        now = int(time.time())
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(now),
            "webhook-signature": " ".join(signature(k, message_id, now, body) for k in self._keys),
        }
        try:
            answer = await self._client.send("POST", self._url, body, headers, needs_body=False)
        except NoAnswer as error:
            return NotTaken(str(error))
        if 200 <= answer.status < 300:
            return None
        hint = ", and redirects are not followed" if 300 <= answer.status < 400 else ""
        is_gone = answer.status == HTTPStatus.GONE
        return NotTaken(f"it answered {answer.status}{hint}", answer.retry_after_seconds, is_gone)

    async def close(self) -> None:
        await self._client.close()
