"""C2SP cosignatures with Ed25519 keys: https://c2sp.org/tlog-cosignature."""

from typing import NamedTuple, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from infra.keys.signed_notes import Note, Signature, key_id, key_text, read_key

_COSIGNATURE = b"\x04"
_TIME_BYTES = 8
# The end of the year 9999. No later time can be printed.
_LATEST_SECONDS = 253_402_300_799


class BadCosignature(ValueError):
    """A line bears a witness's name and key id, but is not its cosignature of this note."""


class Cosignature(NamedTuple):
    """`at_ms` is when the witness saw the checkpoint, by its own clock."""

    signature: Signature
    at_ms: int


class WitnessKey(NamedTuple):
    name: str
    public: bytes

    @classmethod
    def read(cls, text: str) -> Self:
        return cls(*read_key(text, _COSIGNATURE, "a witness's Ed25519 key, of type 0x04"))

    @property
    def id(self) -> bytes:
        return key_id(self.name, _COSIGNATURE, self.public)

    def __str__(self) -> str:
        return key_text(self.name, _COSIGNATURE, self.public)

    def lines_in(self, note: Note) -> list[Signature]:
        """The lines that claim to be this witness's. It checks none of them."""
        own = (self.name, self.id)
        return [each for each in note.signatures if each[:2] == own]

    def cosignature_of(self, note: Note) -> Cosignature | None:
        """Its earliest cosignature, if it has any. Raises BadCosignature if any is wrong."""
        found = [self._checked(each, note.text) for each in self.lines_in(note)]
        return min(found, key=lambda each: each.at_ms, default=None)

    def _checked(self, signature: Signature, text: str) -> Cosignature:
        seconds = int.from_bytes(signature.value[:_TIME_BYTES])
        if not 0 < seconds <= _LATEST_SECONDS:
            raise BadCosignature
        try:
            public = Ed25519PublicKey.from_public_bytes(self.public)
            public.verify(signature.value[_TIME_BYTES:], _message(text, seconds))
        except InvalidSignature:
            raise BadCosignature from None
        return Cosignature(signature, seconds * 1000)


class Cosigner:
    def __init__(self, name: str, secret: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(secret)
        self.key = WitnessKey(name, self._private.public_key().public_bytes_raw())

    def cosign(self, text: str, seconds: int) -> Signature:
        value = seconds.to_bytes(_TIME_BYTES) + self._private.sign(_message(text, seconds))
        return Signature(self.key.name, self.key.id, value)


def _message(text: str, seconds: int) -> bytes:
    return f"cosignature/v1\ntime {seconds}\n{text}".encode()
