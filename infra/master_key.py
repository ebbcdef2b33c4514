"""The master key turns a public salt into a secret server seed. It lives outside the database."""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from domain.events import BrokenStream
from domain.shuffle import SealedSeed, commitment_to
from infra.errors import SetupError
from infra.text_files import read_text

MASTER_KEY_FILE = "master.key"

_KEY_BYTES = 32
_SALT_BYTES = 16


class MasterKey:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self.id = hashlib.sha256(b"pitledger master key\0" + secret).hexdigest()[:8]

    def seal_new_seed(self) -> SealedSeed:
        salt = secrets.token_bytes(_SALT_BYTES)
        return SealedSeed(commitment_to(self._seed(salt)), self.id, salt.hex())

    def unseal(self, sealed: SealedSeed) -> bytes:
        seed = self._seed(bytes.fromhex(sealed.salt))
        if commitment_to(seed) != sealed.commitment:
            raise BrokenStream(f"master key {self.id} does not open {sealed.commitment}")
        return seed

    def derive(self, purpose: str) -> bytes:
        """A secret for some other use. Its message is longer than a salt, so it is never a seed."""
        return hmac.digest(self._secret, f"pitledger secret for {purpose}".encode(), "sha256")

    def _seed(self, salt: bytes) -> bytes:
        return hmac.digest(self._secret, salt, "sha256")


def read_master_key(data: Path) -> MasterKey:
    path = data / MASTER_KEY_FILE
    try:
        with path.open("rb") as file:
            secret = bytes.fromhex(read_text(file, largest_bytes=1024))
    except FileNotFoundError:
        raise SetupError(
            f"the master key {path} is missing: restore it from your backup,"
            " because a new key could not open this log's seeds"
        ) from None
    except OSError as error:
        raise SetupError(f"cannot read the master key {path}: {error.strerror}") from None
    except ValueError:
        secret = b""
    if len(secret) != _KEY_BYTES:
        raise SetupError(f"the master key {path} is damaged: it should be 64 hex digits")
    return MasterKey(secret)


def create_master_key(data: Path) -> None:
    """Only for an empty log. A key that is already there, or that appears meanwhile, is kept."""
    with tempfile.NamedTemporaryFile("w", dir=data) as draft:
        draft.write(secrets.token_hex(_KEY_BYTES) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, data / MASTER_KEY_FILE)
    folder = os.open(data, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
