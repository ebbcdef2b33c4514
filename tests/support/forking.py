"""Starts `pitledger` by forking a process that has done its imports, which take a second.

It can also run `python -m MODULE`. Each command is still a process of its own, with its own
environment, files and signals. A test of how the installed command starts should run `PITLEDGER`
with `subprocess` instead.
"""

import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from tests.support.paths import ROOT

_IMPORTED = ("api.server", "api.cli.verify", "infra.stores.postgres", "projections.crosscheck")
_LARGEST_REQUEST = 2**17
_starting = threading.Lock()


class Forked:
    """Has what the tests use of `subprocess.Popen`. It is the leader of a new session."""

    def __init__(self, arguments, env, cwd, stdin, stdout, stderr):
        self.args, self.returncode = arguments, None
        request = json.dumps([arguments, env, str(cwd or Path.cwd())]).encode()
        self._news, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, _starting:
            files = [each.fileno() for each in (stdin, stdout, stderr, theirs)]
            socket.send_fds(_forker()[0], [request], files)
        self.pid = int(self._news.recv(32))
        self._ending = threading.Lock()

    def poll(self, seconds=0):
        if self.returncode is None and select.select([self._news], [], [], seconds)[0]:
            with self._ending:
                if self.returncode is None:
                    self.returncode = int(self._news.recv(32))
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __del__(self):
        self._news.close()


@cache
def _forker():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-m", __name__]
        # Pipes, as a command's output is not a terminal. NumPy's threads would not survive a fork.
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return ours, subprocess.Popen(command, stdin=theirs, cwd=ROOT, env=env, **output)


def _fork_on_request():
    """Returns only in a process that is to run a command. It ends when the tests do."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, files, _, _ = socket.recv_fds(requests, _LARGEST_REQUEST, 4)
        if not request:
            os._exit(0)
        if not os.fork():
            requests.close()
            return _become(*json.loads(request), files)
        for each in files:
            os.close(each)


def _become(arguments, env, cwd, files):
    """Forks once more, so that there is a parent to report how the command ended."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    *standard, news = files
    if command := os.fork():
        with suppress(OSError):
            os.write(news, b"%d" % os.waitstatus_to_exitcode(os.waitpid(command, 0)[1]))
        os._exit(0)
    os.setsid()
    os.write(news, b"%d" % os.getpid())
    for number, each in enumerate(standard):
        os.dup2(each, number)
    for each in files:
        os.close(each)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv[:] = arguments


if __name__ == "__main__":
    from api.cli.main import app_for, main

    app_for([])
    for name in _IMPORTED:
        import_module(name)
    gc.freeze()
    _fork_on_request()
    if sys.argv[1:2] == ["-m"]:
        del sys.argv[:2]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        main()
