"""A disk that can be filled: a tmpfs where one can be mounted, or else a limit on file size."""

import errno
import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self


class Disk:
    def __init__(self, may_mount: bool) -> None:
        # Not under TMPDIR, which PostgreSQL's user may be unable to enter.
        self.path = Path(tempfile.mkdtemp(prefix="pitledger-disk-", dir="/tmp"))
        self.path.chmod(0o755)
        mount = ["mount", "-t", "tmpfs", "-o", "size=512m,mode=755", "tmpfs", str(self.path)]
        self.was_full = False
        self.is_mounted = (
            may_mount
            and os.geteuid() == 0
            and subprocess.run(mount, capture_output=True).returncode == 0
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_mounted:
            subprocess.run(["umount", "--lazy", self.path], check=True)
        shutil.rmtree(self.path)

    @property
    def method(self) -> str:
        return "ENOSPC on a tmpfs" if self.is_mounted else "RLIMIT_FSIZE on the server's processes"

    @contextmanager
    def full(self, processes: Sequence[int]) -> Iterator[None]:
        ballast, self.was_full = self.path / "ballast", True
        try:
            if self.is_mounted:
                _fill(ballast)
            else:
                _limit_files(processes, 0)
            yield
        finally:
            if self.is_mounted:
                ballast.unlink()
            else:
                _limit_files(processes, resource.getrlimit(resource.RLIMIT_FSIZE)[0])


def _fill(ballast: Path) -> None:
    with ballast.open("wb") as file:
        size = 0
        while free := shutil.disk_usage(ballast.parent).free:
            try:
                # By halves, since the servers are taking space too.
                os.posix_fallocate(file.fileno(), size, more := max(free // 2, 4096))
                size += more
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise


def _limit_files(processes: Sequence[int], largest_bytes: int) -> None:
    hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    for process in processes:
        with suppress(ProcessLookupError):
            resource.prlimit(process, resource.RLIMIT_FSIZE, (largest_bytes, hard))
