"""Filled casinos on either store, which a folder can keep from one run to the next."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvloop

from bench.filling import fill
from infra.config.settings import Config, Settings
from tests.support.client import Staff
from tests.support.postgres import Postgres, find_binaries
from tests.support.processes import Server, pitledger, wait_until

# As a database of several gigabytes would be given. PostgreSQL's own defaults are 128 MB and 1 GB.
_SIZES = "shared_buffers = 2GB\nmax_wal_size = 8GB\n"


class KeptPostgres(Postgres):
    """Its files stay in the folder. As root, the user `nobody` must be able to enter that."""

    def __init__(self, folder: Path) -> None:
        super().__init__(find_binaries())
        owner = self._home.stat()
        self._home.rmdir()
        self._home = folder.resolve() / "postgres"
        self._home.mkdir(parents=True, exist_ok=True)
        os.chown(self._home, owner.st_uid, owner.st_gid)

    def __enter__(self) -> "KeptPostgres":
        if not (self._home / "data").exists():
            self.make_files()
            (self._home / "data/postgresql.auto.conf").write_text(_SIZES)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._run("pg_ctl", "stop", "-w", "-t", "600", "-m", "fast")


def filled(folder: Path, rounds: int, players: int, postgres: Postgres | None = None) -> Config:
    """One that an earlier run left in the folder is used again."""
    name = f"{rounds}_rounds_{players}_players" + ("_on_postgres" if postgres else "")
    data, url = folder / name, postgres and postgres.url(f"with_{name}")
    if not data.exists():
        shutil.rmtree(draft := folder / f"{name}_filling", ignore_errors=True)
        if postgres:
            postgres.ask(f"DROP DATABASE IF EXISTS with_{name}")
            postgres.ask(f"CREATE DATABASE with_{name}")
        uvloop.run(fill(Config(draft, Settings(), url), rounds, players))
        draft.rename(data)
    return Config(data, Settings(), url)


@contextmanager
def serving(casino: Config) -> Iterator[tuple[Server, Staff]]:
    key = pitledger("keys", "create", "--role", "admin", "--name", "bench", config=casino).stdout
    with Server(casino, casino.data / "log", forked=False) as server:
        staff = Staff.at(server.url, key.strip())
        wait_until(lambda: b'"items"' in staff.get("/v1/alerts").content)
        yield server, staff
