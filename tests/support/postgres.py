"""A throwaway PostgreSQL server on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.support.processes import free_port, wait_until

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


class Postgres:
    def __init__(self, binaries, parent="/tmp"):
        self._binaries = binaries
        # Not under TMPDIR, which another user may be unable to enter.
        self._home = Path(tempfile.mkdtemp(prefix="pitledger-pg-", dir=parent))
        self._as_user = {}
        self.port = free_port()
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self._home, nobody.pw_uid, nobody.pw_gid)
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self):
        self.make_files()
        self.start()
        return self

    def make_files(self):
        self._run("initdb", "-U", "pit", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def __exit__(self, *_):
        self.remove()

    def remove(self):
        try:
            if self.is_running():
                self.stop()
        finally:
            shutil.rmtree(self._home)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._home}"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", self._home / "log")

    def stop(self):
        """As a power cut would: the next start must recover."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    @contextmanager
    def paused(self):
        """SIGSTOP for each of its processes. They are not in one process group."""

        def send(number, pids):
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)

        first = int((self._home / "data/postmaster.pid").read_text().split()[0])
        send(signal.SIGSTOP, pids := [first])
        try:
            listed = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid="], text=True)
            pairs = (map(int, line.split()) for line in listed.splitlines())
            pids += [pid for pid, parent in pairs if parent == first]
            send(signal.SIGSTOP, pids)
            yield
        finally:
            send(signal.SIGCONT, pids)

    def is_running(self):
        return (self._home / "data/postmaster.pid").exists()

    def answers(self):
        try:
            return bool(self.ask("SELECT 1"))
        except psycopg.OperationalError:
            return False

    def follow(self, primary, through_port=None):
        """Starts afresh as a copy of the primary, whose commits then wait for this server."""
        shutil.rmtree(self._home / "data", ignore_errors=True)
        source = ("-d", primary.url("postgres"), "--checkpoint=fast")
        self._run("pg_basebackup", *source, "--write-recovery-conf", "--no-sync")
        with (self._home / "data/postgresql.auto.conf").open("a") as settings:
            settings.write("wal_retrieve_retry_interval = '100ms'\n")
            if through_port:
                settings.write(
                    f"primary_conninfo = 'host=127.0.0.1 port={through_port} user=pit'\n"
                )
        self.start()
        primary.ask("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.ask("SELECT pg_reload_conf()")
        in_step = (
            "SELECT FROM pg_stat_replication WHERE (sync_state, state) = ('sync', 'streaming')"
        )
        wait_until(lambda: primary.ask(in_step))

    def promote(self):
        self._run("pg_ctl", "promote", "-w")

    def ask(self, query):
        """The number of rows."""
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            return connection.execute(query).rowcount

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
