"""Par sheets, kept in the user's cache folder because some take a while to work out."""

import fcntl
import hashlib
import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from domain.games.rule_set import RuleSet, digest_of
from domain.odds.par_sheet import ParSheet
from domain.odds.registry import analyse
from infra.system.version import SOFTWARE_VERSION


def par_sheet_for(
    rule_set: RuleSet, *, recompute: bool = False, data: Path | None = None
) -> ParSheet:
    """Loads or computes a par sheet. It is cached in `data` if the user's cache is read-only."""
    if not recompute and (sheet := cached_par_sheet(rule_set, data)):
        return sheet
    encoded = msgspec.json.encode(analyse(rule_set.rules))
    for folder in _folders(data):
        with suppress(OSError):
            _write(folder, _name(rule_set), encoded)
            break
    # Decode it from its JSON, so that a new sheet has exactly the same types as a cached one.
    return msgspec.json.decode(encoded, type=ParSheet)


def cached_par_sheet(rule_set: RuleSet, data: Path | None = None) -> ParSheet | None:
    name = _name(rule_set)
    for folder in _folders(data):
        with suppress(OSError, msgspec.DecodeError):
            checksum, _, encoded = (folder / name).read_bytes().partition(b"\n")
            if checksum == _checksum(name, encoded):
                return msgspec.json.decode(encoded, type=ParSheet)
    return None


def shared_edges(rule_set: RuleSet, data: Path | None) -> dict[str, float]:
    """Returns the edges under a file lock, so that only one of a server's workers computes them."""
    with ExitStack() as held:
        if data:
            with suppress(OSError):
                fcntl.flock(held.enter_context((data / "odds.lock").open("ab")), fcntl.LOCK_EX)
        return par_sheet_for(rule_set, data=data).edge_percent


def _name(rule_set: RuleSet) -> str:
    return f"par-sheet-{SOFTWARE_VERSION}-{digest_of(rule_set.text())}"


def _folders(data: Path | None) -> list[Path]:
    chosen, folders = Path(os.environ.get("XDG_CACHE_HOME", "")), []
    # `Path.home` raises RuntimeError for a user who has no home folder.
    with suppress(RuntimeError):
        folders.append((chosen if chosen.is_absolute() else Path.home() / ".cache") / "pitledger")
    return [*folders, data / "cache"] if data else folders


def _checksum(name: str, encoded: bytes) -> bytes:
    """Covers the name and content, since a changed digit or a swapped file is still valid JSON."""
    return hashlib.sha256(name.encode() + encoded).hexdigest().encode()


def _write(folder: Path, name: str, encoded: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, name)
        draft.write_bytes(_checksum(name, encoded) + b"\n" + encoded)
        draft.replace(folder / name)
