"""C2SP signed notes with Ed25519 keys: https://c2sp.org/signed-note."""

import base64
import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

LARGEST_NOTE_BYTES = 2**16
MOST_SIGNATURES = 100

_ED25519 = b"\x01"
_NAME = r"[^\s+]+"
_VERIFIER_KEY = re.compile(rf"({_NAME})\+([0-9a-f]{{8}})\+(\S+)")
_SIGNATURE_LINE = re.compile(rf"— ({_NAME}) (\S+)")
_NOT_TEXT = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff]")


class Malformed(ValueError):
    """A note or key cannot be parsed. The message says why, and never quotes the input."""


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def from_base64(text: str) -> bytes:
    """Decodes canonical base64 only, so that no character can be changed unnoticed."""
    try:
        data = base64.b64decode(text, validate=True)
    except ValueError:
        raise Malformed("it is not valid base64") from None
    if to_base64(data) != text:
        raise Malformed("it is not valid base64")
    return data


def key_id(name: str, kind: bytes, public: bytes) -> bytes:
    return hashlib.sha256(f"{name}\n".encode() + kind + public).digest()[:4]


def key_text(name: str, kind: bytes, public: bytes) -> str:
    return f"{name}+{key_id(name, kind, public).hex()}+{to_base64(kind + public)}"


def read_key(text: str, kind: bytes, what: str) -> tuple[str, bytes]:
    """The name and public key in a verifier key, whose signature type must be `kind`."""
    found = None if _NOT_TEXT.search(text) else _VERIFIER_KEY.fullmatch(text)
    if not found:
        raise Malformed("a verifier key is a name, 8 hex digits and base64, joined by +")
    data = from_base64(found[3])
    if data[:1] != kind or len(data) != 33:
        raise Malformed(f"it is not {what}")
    if key_id(found[1], kind, data[1:]).hex() != found[2]:
        raise Malformed("its id is not the hash of its name and key")
    return found[1], data[1:]


class VerifierKey(NamedTuple):
    name: str
    public: bytes

    @classmethod
    def read(cls, text: str) -> Self:
        return cls(*read_key(text, _ED25519, "an Ed25519 key"))

    @property
    def id(self) -> bytes:
        return key_id(self.name, _ED25519, self.public)

    def __str__(self) -> str:
        return key_text(self.name, _ED25519, self.public)


class Signature(NamedTuple):
    name: str
    key_id: bytes
    value: bytes

    @property
    def line(self) -> str:
        return f"— {self.name} {to_base64(self.key_id + self.value)}\n"


class Note(NamedTuple):
    text: str
    signatures: tuple[Signature, ...]

    @classmethod
    def read(cls, note: str) -> Self:
        """Parses a note without checking its signatures."""
        if _NOT_TEXT.search(note):
            raise Malformed("it holds a control character")
        if len(note.encode()) > LARGEST_NOTE_BYTES:
            raise Malformed(f"it is larger than {LARGEST_NOTE_BYTES:,} bytes")
        text, blank, rest = note.rpartition("\n\n")
        if not blank or not rest.endswith("\n"):
            raise Malformed("it does not end with an empty line and its signatures")
        lines = rest[:-1].split("\n")
        if len(lines) > MOST_SIGNATURES:
            raise Malformed(f"it has more than {MOST_SIGNATURES} signatures")
        return cls(f"{text}\n", tuple(_signature(line) for line in lines))

    def __str__(self) -> str:
        return f"{self.text}\n{''.join(each.line for each in self.signatures)}"

    def is_signed_by(self, key: VerifierKey) -> bool:
        """Whether the key signed this note. Other signatures, such as a witness's, are ignored."""
        own = [each.value for each in self.signatures if each[:2] == (key.name, key.id)]
        try:
            for signature in own:
                Ed25519PublicKey.from_public_bytes(key.public).verify(signature, self.text.encode())
        except InvalidSignature:
            return False
        return bool(own)


class NoteSigner:
    def __init__(self, name: str, secret: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(secret)
        self.key = VerifierKey(name, self._private.public_key().public_bytes_raw())

    def sign(self, text: str) -> str:
        signature = Signature(self.key.name, self.key.id, self._private.sign(text.encode()))
        return str(Note(text, (signature,)))


def is_signed_text(note: str, text: str, keys: Iterable[VerifierKey]) -> bool:
    """Whether the note is exactly this text, signed by one of these keys."""
    try:
        found = Note.read(note)
    except Malformed:
        return False
    return found.text == text and any(found.is_signed_by(key) for key in keys)


def _signature(line: str) -> Signature:
    found = _SIGNATURE_LINE.fullmatch(line)
    if not found or len(data := from_base64(found[2])) <= 4:
        raise Malformed("a signature line is not a dash, a name and a signature")
    return Signature(found[1], data[:4], data[4:])
