"""The daily verification's own process ends quietly, and leaves no file."""

import asyncio
import multiprocessing
import os
import signal
import tempfile
import threading
import time

import pytest

from infra.config.settings import Config, Settings
from projections.processes import daily_check


class Lingering:
    def __del__(self):
        (self.folder / "began").touch()
        time.sleep(30)


def linger_in_a_finalizer(config, *_):
    tempfile.mkdtemp()
    Lingering().folder = config.data
    threading.Event().wait(30)


@pytest.mark.parametrize("told", ["the server", "every process"])
def test_a_check_that_is_stopped_says_nothing_and_leaves_nothing(
    told, tmp_path, monkeypatch, capfd
):
    async def stop_midway():
        stop = asyncio.Event()
        check = asyncio.create_task(
            daily_check._verify_in_subprocess(Config(tmp_path, Settings()), stop)
        )
        while not ((tmp_path / "began").exists() or check.done()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        if told == "the server":
            stop.set()
        else:
            (child,) = set(multiprocessing.active_children()) - others
            os.kill(child.pid, signal.SIGTERM)
        return await asyncio.wait_for(check, 20)

    (scratch := tmp_path / "scratch").mkdir()
    others, fork = set(multiprocessing.active_children()), multiprocessing.get_context("fork")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    # A forked process starts at once, and has the stand-in.
    monkeypatch.setattr(multiprocessing, "get_context", lambda _: fork)
    monkeypatch.setattr("projections.processes.verification.verify_store", linger_in_a_finalizer)
    assert asyncio.run(stop_midway()) is None
    assert (capfd.readouterr().err, list(scratch.iterdir())) == ("", [])
