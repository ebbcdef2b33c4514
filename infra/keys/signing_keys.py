"""The keys that sign checkpoints. They live outside the database; the log says which is in use."""

from pathlib import Path

from domain.house.custody import first_origin
from domain.house.house import House
from infra.keys.key_files import KeyFile
from infra.keys.signed_notes import NoteSigner
from infra.system.errors import SetupError

SIGNING_KEY_FILE = "signing.key"

_ADVICE = (
    "copy it from another server or your backup, or run `pitledger keys rotate signing --lost`"
)


class SigningKeys:
    def __init__(self, data: Path) -> None:
        self.file = KeyFile(data / SIGNING_KEY_FILE, "signing key", _ADVICE)

    def of_log(self, log_id: str) -> list[NoteSigner]:
        return [NoteSigner(first_origin(log_id), secret) for secret in self.file.read()]

    def in_use(self, house: House) -> NoteSigner:
        wanted = house.signing_keys[-1].verifier_key
        for signer in reversed(self.of_log(house.log_id)):
            if str(signer.key) == wanted:
                return signer
        raise SetupError(f"{self.file.path} lacks the key that this log is signed with: {_ADVICE}")
