"""Ids, secrets and the clock. Every stream is named by 32 lower-case hex digits."""

import hashlib
import re
import secrets
import time
from collections.abc import Callable

Clock = Callable[[], int]

# The prefixes let a secret scanner, and our own log filter, recognise a leak.
STAFF_KEY_PREFIX = "plk_"
SESSION_TOKEN_PREFIX = "plt_"
INVITE_CODE_PREFIX = "pli_"
SECRET = re.compile(r"pl[kti]_[0-9a-f]{8,}")

_ID = re.compile("[0-9a-f]{32}")


def system_clock() -> int:
    return time.time_ns() // 1_000_000


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def new_id(now_ms: int) -> str:
    """Makes a random id. It starts with the time, so new streams are adjacent in the index."""
    return f"{now_ms:012x}{secrets.token_hex(10)}"


def derived_id(*parts: str) -> str:
    """Makes an id from its parts. The same parts name the same stream, so it is created once."""
    return hash_of("\0".join(parts))[:32]


def new_request_id() -> str:
    return secrets.token_hex(8)


def new_secret(prefix: str) -> str:
    return prefix + secrets.token_hex(32)


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
