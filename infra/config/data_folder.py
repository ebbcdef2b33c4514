"""Recognises a casino's own files, so that no command overwrites one by mistake."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_OWN_NAMES = ("pitledger.toml", "signer.json", "this-is-a-demo", "month.played")
_OWN_ENDINGS = (".db", ".key", ".id", ".lock")
# SQLite creates and removes these beside a database while it runs.
_SQLITE_ENDINGS = ("-wal", "-shm", "-journal")
_MARKER_FILES = ("master.key", "signing.key", "log.id", "events.db", "pitledger.toml")


def belongs_to_a_casino(path: Path, data_folders: Iterable[Path]) -> bool:
    """Whether the path is a casino's file or a link to one. The file need not exist yet.

    Besides `data_folders`, it looks at the path's own folder if that holds a casino.
    """
    target = _resolved(path)
    nearby = [
        folder
        for folder in (path.parent, target.parent)
        if any(os.path.lexists(folder / name) for name in _MARKER_FILES)
    ]
    for folder in (*data_folders, *nearby):
        if any(_is_own(each.name) and _is_same(each.parent, folder) for each in (path, target)):
            return True
        if any(_is_same(target, own) for own in _own_files(folder)):
            return True
    return False


def _is_own(name: str) -> bool:
    # Some file systems ignore case.
    name = name.lower()
    for ending in _SQLITE_ENDINGS:
        name = name.removesuffix(ending)
    return name in _OWN_NAMES or name.endswith(_OWN_ENDINGS)


def _own_files(folder: Path) -> Iterator[Path]:
    """Yields the real paths of the casino's files, since any may be a link to another disk."""
    with suppress(OSError):
        for path in folder.iterdir():
            if _is_own(path.name):
                yield (real := _resolved(path))
                if path.suffix == ".db":
                    yield from (Path(f"{real}{ending}") for ending in _SQLITE_ENDINGS)


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return _resolved(one) == _resolved(other)


def _resolved(path: Path) -> Path:
    """Resolves links. Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(os.path.realpath(path))
