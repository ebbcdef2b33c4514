"""Master keys, which turn a public salt into a secret server seed. No database holds them."""

import hashlib
import hmac
import secrets
from pathlib import Path

from domain.events import BrokenStream
from domain.games.shuffle import SealedSeed, commitment_to
from domain.house.custody import master_key_of
from infra.keys.key_files import KeyFile
from infra.system.errors import SetupError, Unavailable

MASTER_KEY_FILE = "master.key"

_SALT_BYTES = 16


def master_key_file(data: Path) -> KeyFile:
    advice = "restore it from your backup, because a new key could not open this log's seeds"
    return KeyFile(data / MASTER_KEY_FILE, "master key", advice)


class MasterKeys:
    """The keys in `master.key`. The log names the one for new seeds; older ones open old seeds."""

    def __init__(self, data: Path) -> None:
        self.file = master_key_file(data)
        self._secrets: dict[str, bytes] = {}
        self.ids()

    def ids(self) -> list[str]:
        """Reads the file again and returns its keys' ids, oldest first."""
        found = {_id_of(secret): secret for secret in self.file.read()}
        self._secrets |= found
        return list(found)

    def seal_new_seed(self, key_id: str) -> SealedSeed:
        salt = secrets.token_bytes(_SALT_BYTES)
        return SealedSeed(commitment_to(self._seed(key_id, salt)), key_id, salt.hex())

    def unseal(self, sealed: SealedSeed) -> bytes:
        seed = self._seed(sealed.key_id, bytes.fromhex(sealed.salt))
        if commitment_to(seed) != sealed.commitment:
            raise BrokenStream(f"master key {sealed.key_id} does not open {sealed.commitment}")
        return seed

    def derive(self, purpose: str, key_id: str | None = None) -> bytes:
        """Derives a secret for another purpose, by default from the oldest key.

        The HMAC's message is longer than a salt, so the result can never be a server seed.
        """
        message = f"pitledger secret for {purpose}".encode()
        return self._seed(key_id or next(iter(self._secrets)), message)

    def _seed(self, key_id: str, salt: bytes) -> bytes:
        wanted = master_key_of(key_id)
        if wanted not in self._secrets:
            # It may have been added since this process began.
            try:
                self.ids()
            except SetupError as error:
                raise _lacks(wanted) from error
            if wanted not in self._secrets:
                raise _lacks(wanted)
        return hmac.digest(self._secrets[wanted], salt, "sha256")


def _id_of(secret: bytes) -> str:
    return hashlib.sha256(b"pitledger master key\0" + secret).hexdigest()[:8]


def _lacks(key_id: str) -> Unavailable:
    return Unavailable("master-key-missing", f"this server has not been given master key {key_id}")
