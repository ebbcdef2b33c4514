"""`pitledger witness` as a real process, with a real casino."""

import hashlib
import re
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import httpx

from tests.support.processes import PITLEDGER, environment, wait_until
from tests.support.proof import key_of, play
from tests.support.site import Site
from tests.support.witnesses import cosigned_note, naming, states


@contextmanager
def running_witness(log_key, state):
    command = [PITLEDGER, "witness", "--log-key", str(log_key), "--state", state, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(), cwd=state.parent, **pipes) as process:
        try:
            key, said = process.stdout.readline().strip(), process.stderr.readline()
            url = re.search(r"http://\S+", said)[0]
            yield SimpleNamespace(name="regulator", key=key, url=url, process=process)
        finally:
            process.kill()


def test_it_remembers_through_a_kill_and_keeps_the_evidence_of_a_fork(on_sqlite, tmp_path):
    with Site(on_sqlite, background=False) as site:
        log_key = key_of(site)
    fork = replace(on_sqlite, data=shutil.copytree(on_sqlite.data, tmp_path / "fork"))
    state, origin_hash = tmp_path / "state", hashlib.sha256(log_key.name.encode()).hexdigest()
    with running_witness(log_key, state) as witness, Site(naming(on_sqlite, witness)) as site:
        play(site, 1)
        note = cosigned_note(site, witness)
    with Site(fork, background=False) as site:
        play(site, 5)

    with running_witness(log_key, state) as again:
        assert again.key == witness.key
        with httpx.Client(base_url=again.url, trust_env=False, timeout=60) as http:
            assert http.get(f"/{origin_hash}/checkpoint").text == note
            assert http.post("/add-checkpoint", content=b"x" * 70_000).status_code == 413
            stale = http.post("/add-checkpoint", content=f"old 0\n\n{note}")
            assert (stale.status_code, stale.headers["content-type"]) == (409, "text/x.tlog.size")
        with Site(naming(fork, again)) as site:
            wait_until(lambda: states(site) == {"regulator": "conflict"}, 60)
        again.process.terminate()
        assert again.process.wait(30) == 0
    assert {case.read_text() for case in state.glob("evidence/unproven-*/held.txt")} == {note}
    assert not (tmp_path / "pitledger-data").exists()
