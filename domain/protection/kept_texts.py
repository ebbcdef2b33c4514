"""Text that lies beside the log, so that it can be erased. The log holds only a salted digest.

A text belongs to the stream whose event names it, and is erased with all of that stream's others.
Each kind of stream that keeps text gives these two events topics of its own.
"""

import hashlib
import hmac

from domain.events import Event

# The purpose of a network address. Any other text is a reason, or a note.
ADDRESS = "address"


class TextKept(Event, frozen=True):
    """`purpose` says what the text is about. A reason directly follows the event that it is for."""

    purpose: str
    digest: str


class TextsErased(Event, frozen=True):
    """The stream's texts, `count` in all, are gone with their salts. The `reason` stays."""

    count: int
    reason: str


def digest_of(salt: bytes, text: str) -> str:
    """Without the salt, not even a short text such as an address can be guessed from this."""
    return hmac.new(salt, text.encode(), hashlib.sha256).hexdigest()
