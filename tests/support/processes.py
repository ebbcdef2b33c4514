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

import httpx

PITLEDGER = str(Path(sys.executable).with_name("pitledger"))


def environment(config=None):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PITLEDGER")}
    if config:
        clean["PITLEDGER_DATA"] = str(config.data)
        if config.database_url:
            clean["PITLEDGER_DATABASE_URL"] = config.database_url
    return clean


def pitledger(*arguments, config=None, **options):
    return subprocess.run(
        [PITLEDGER, *map(str, arguments)],
        env=environment(config),
        capture_output=True,
        text=True,
        timeout=120,
        **options,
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
    def __init__(self, config, log, *arguments, command=(PITLEDGER, "serve"), env=None):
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
            self.process = subprocess.Popen(
                self._command,
                env=self._env,
                cwd=self.log.parent,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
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
            return httpx.get(f"{self.url}/healthz", trust_env=False, timeout=60) is not None
        except (OSError, httpx.TransportError):
            return False
