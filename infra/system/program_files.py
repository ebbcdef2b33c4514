"""Digests of the program's own files, in a form that `sha256sum` reproduces."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

PACKAGES = ("api", "compat", "domain", "infra", "projections")
PROGRAM_ROOT = Path(__file__).parents[2]

# By path from the root, a file's SHA-256 in hex.
Manifest = Mapping[str, str]


def read_manifest(root: Path = PROGRAM_ROOT) -> Manifest:
    """Leaves out compiled bytecode, which Python writes as it runs."""
    files = {
        path.relative_to(root).as_posix(): path
        for package in PACKAGES
        for path in (root / package).rglob("*")
        if path.is_file() and path.parent.name != "__pycache__"
    }
    return {name: _digest_of_file(files[name]) for name in sorted(files)}


def listing_of(manifest: Manifest) -> str:
    return "".join(f"{digest}  {name}\n" for name, digest in manifest.items())


def digest_of(manifest: Manifest) -> str:
    return sha256(listing_of(manifest).encode(errors="surrogateescape")).hexdigest()


def differing_files(one: Manifest, other: Manifest) -> list[str]:
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))


def _digest_of_file(path: Path) -> str:
    try:
        return sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"
