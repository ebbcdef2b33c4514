"""Par sheets, kept in the user's cache folder because some take a while to work out."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec

from domain.games.rule_set import RuleSet, digest_of
from domain.odds.par_sheet import ParSheet
from domain.odds.registry import analyse
from infra.version import SOFTWARE_VERSION

# `Path.home` raises RuntimeError for an account that has none.
_NO_CACHE = (OSError, RuntimeError)


def par_sheet_for(rule_set: RuleSet, *, recompute: bool = False) -> ParSheet:
    name = f"par-sheet-{SOFTWARE_VERSION}-{digest_of(rule_set.text())}"
    if not recompute and (sheet := _read(name)):
        return sheet
    encoded = msgspec.json.encode(analyse(rule_set.rules))
    with suppress(*_NO_CACHE):
        _write(name, encoded)
    # Read back from its JSON, so that a new sheet and a cached one are alike to the last type.
    return msgspec.json.decode(encoded, type=ParSheet)


def _folder() -> Path:
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "pitledger"


def _checksum(name: str, encoded: bytes) -> bytes:
    """A changed digit leaves good JSON, and so does another game's sheet under this name."""
    return hashlib.sha256(name.encode() + encoded).hexdigest().encode()


def _read(name: str) -> ParSheet | None:
    with suppress(*_NO_CACHE, msgspec.DecodeError):
        checksum, _, encoded = (_folder() / name).read_bytes().partition(b"\n")
        if checksum == _checksum(name, encoded):
            return msgspec.json.decode(encoded, type=ParSheet)
    return None


def _write(name: str, encoded: bytes) -> None:
    folder = _folder()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, name)
        draft.write_bytes(_checksum(name, encoded) + b"\n" + encoded)
        draft.replace(folder / name)
