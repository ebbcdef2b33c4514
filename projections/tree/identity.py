"""The id under which a server's signer raises an alarm, and by which it later clears it."""

import socket
from contextlib import suppress
from pathlib import Path

from infra.keys.key_files import write_durably
from infra.system.ids import derived_id, is_id

ALARM_FILE = "alarm.id"


class SignerIdentity:
    """Derived from the host name and the data folder's path, so a full disk cannot lose it.

    While an alarm is raised the id is also saved in the folder, because the server may come back
    under another host name or path, as when a container is replaced.
    """

    def __init__(self, data: Path, salt: str) -> None:
        self._path = data / ALARM_FILE
        self._derived = derived_id("signer", salt, socket.gethostname(), str(data.resolve()))

    def all(self) -> set[str]:
        return {self._derived, self._saved_id() or self._derived}

    def save(self) -> str:
        if saved := self._saved_id():
            return saved
        with suppress(OSError):
            write_durably(self._path, f"{self._derived}\n".encode())
        return self._derived

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _saved_id(self) -> str | None:
        with suppress(OSError, ValueError), self._path.open() as file:
            if is_id(text := file.read(64).strip()):
                return text
        return None
