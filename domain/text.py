"""Limits on the text that callers may put in the log."""

import re
import unicodedata
from datetime import UTC, datetime

from msgspec import Struct

from domain.refusals import BadInput

LONGEST_REFERENCE = 128
LONGEST_LABEL = 64
LONGEST_REASON = 1000

_UNSTORABLE = {"Cc": "a control character", "Cs": "a lone surrogate"}


def check_text(field: str, text: str, longest: int) -> str:
    if not text.strip():
        raise BadInput(field, "must not be blank")
    if len(text) > longest:
        raise BadInput(field, f"must be at most {longest} characters, not {len(text)}")
    for character in text:
        if kind := _UNSTORABLE.get(unicodedata.category(character)):
            raise BadInput(field, f"must not contain {kind} (U+{ord(character):04X})")
    return text


def check_reason(reason: str, field: str = "reason") -> str:
    """Checks a reason like other text, but allows tabs and line breaks."""
    check_text(field, re.sub("[\t\r\n]", " ", reason), LONGEST_REASON)
    return reason


class Grounds(Struct, frozen=True, array_like=True):
    """Why staff stepped in, and who approved it."""

    reason: str
    approval_reference: str | None = None

    def in_words(self) -> str:
        approval = self.approval_reference
        return f"{self.reason} (approval: {approval})" if approval else self.reason

    def check(self) -> None:
        check_reason(self.reason)
        if self.approval_reference is not None:
            check_text("approval_reference", self.approval_reference, LONGEST_REFERENCE)


def check_external_id(external_id: str) -> str:
    """Refuses ids that look like personal data, since the log goes to auditors and is permanent."""
    check_text("external_id", external_id, LONGEST_REFERENCE)
    if "@" in external_id or any(character.isspace() for character in external_id):
        raise BadInput(
            "external_id", "must be an opaque id with no '@' or spaces, not a name or an address"
        )
    return external_id


def moment(at_ms: int) -> str:
    """Formats a time for a message, rounded up to the second so that it is never too early."""
    return f"{datetime.fromtimestamp(-(-at_ms // 1000), UTC):%Y-%m-%dT%H:%M:%SZ}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A caller's text, made short and harmless enough to repeat in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
