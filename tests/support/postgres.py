"""A throwaway PostgreSQL server on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_binaries():
    """The folder with initdb and pg_ctl, or None. PITLEDGER_TEST_PG_BIN overrides the search."""
    if given := os.environ.get("PITLEDGER_TEST_PG_BIN"):
        folders = [Path(given)]
    else:
        on_path = shutil.which("initdb")
        folders = [Path(on_path).resolve().parent] if on_path else []
        for pattern in _USUAL_PLACES:
            folders += sorted(Path("/").glob(pattern), reverse=True)
    return next((folder for folder in folders if (folder / "initdb").exists()), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, binaries):
        self._binaries = binaries
        # Not under TMPDIR, which another user may be unable to enter.
        self._home = Path(tempfile.mkdtemp(prefix="pitledger-pg-", dir="/tmp"))
        self._as_user = {}
        self.port = free_port()
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self._home, nobody.pw_uid, nobody.pw_gid)
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        self._run("initdb", "-U", "pit", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            shutil.rmtree(self._home)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._home}"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", self._home / "log")

    def stop(self):
        """As a power cut would: the next start must recover."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def url(self, database):
        return f"postgresql://pit@127.0.0.1:{self.port}/{database}"

    def new_database(self, copy_of=None):
        name = f"casino_{uuid.uuid4().hex}"
        template = copy_of.rpartition("/")[2] if copy_of else "template1"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._binaries / program, "-D", self._home / "data", *arguments],
            cwd=self._home,
            capture_output=True,
            text=True,
            **self._as_user,
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")
