"""The `pitledger` command and its server, as real processes."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx

from tests.support.forking import Forked
from tests.support.paths import ROOT

PITLEDGER = str(Path(sys.executable).with_name("pitledger"))

_CAN_FORK = sys.platform == "linux"
_AT_START = ("PYTHON", "LD_", "LC_", "LANG")
_COMMAND_SECONDS = 120


def environment(config=None):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PITLEDGER")}
    if config:
        clean["PITLEDGER_DATA"] = str(config.data)
        if config.database_url:
            clean["PITLEDGER_DATABASE_URL"] = config.database_url
        if config.projections_url:
            clean["PITLEDGER_PROJECTIONS_URL"] = config.projections_url
    return clean


def pitledger(*arguments, config=None, check=False, cwd=None, **options):
    return run([PITLEDGER, *map(str, arguments)], environment(config), check, cwd, **options)


def run(command, env, check=False, cwd=None, seconds=_COMMAND_SECONDS, **options):
    if options or not _CAN_FORK:
        options |= {"capture_output": True, "text": True, "timeout": seconds}
        return subprocess.run(command, env=env, check=check, cwd=cwd, **options)
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        process = _start(command, env, cwd, out, err)
        try:
            process.wait(seconds)
        finally:
            process.kill()
        out.seek(0), err.seek(0)
        done = subprocess.CompletedProcess(command, process.returncode, out.read(), err.read())
    if check:
        done.check_returncode()
    return done


def _start(command, env, cwd, stdout, stderr, forked=True):
    """What only takes effect as Python starts, such as another PYTHONPATH, needs a real start."""
    at_start = {name: env[name] for name in env if name.startswith(_AT_START)}
    is_plain = at_start.items() <= {*os.environ.items(), ("PYTHONPATH", str(ROOT))}
    is_ours = command[0] == PITLEDGER or list(command[:2]) == [sys.executable, "-m"]
    if forked and _CAN_FORK and is_ours and is_plain:
        with Path(os.devnull).open() as nothing:
            return Forked(list(map(str, command)), env, cwd, nothing, stdout, stderr)
    return subprocess.Popen(
        command, env=env, cwd=cwd, stdout=stdout, stderr=stderr, start_new_session=True
    )


def free_port():
    """One below the range of outgoing connections, which could take it before it is used."""
    while True:
        port = random.SystemRandom().randrange(11_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {seconds} s: {condition}")
        time.sleep(0.02)
    return result


class Server:
    """`forked=False` starts it as an operator would, for measuring its start-up or memory."""

    def __init__(
        self, config, log, *arguments, command=(PITLEDGER, "serve"), env=None, forked=True
    ):
        self._forked = forked
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = log
        self._command = [*command, "--port", str(self.port), *arguments]
        self._env = environment(config) | (env or {})

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def start(self):
        with self.log.open("ab") as log:
            self.process = _start(self._command, self._env, self.log.parent, log, log, self._forked)
        wait_until(self._answers)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        """Only the first process: its children must notice by themselves."""
        self.process.kill()
        self.process.wait()

    def _answers(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"the server exited: {self.log.read_text()}")
        try:
            # Making an HTTP client is slow, so first see that anything listens.
            socket.create_connection(("127.0.0.1", self.port)).close()
            options = {"trust_env": False, "verify": False, "timeout": 60}
            return httpx.get(f"{self.url}/healthz", **options) is not None
        except (OSError, httpx.TransportError):
            return False
