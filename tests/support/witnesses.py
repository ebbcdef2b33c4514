"""A witness on loopback that is the `witness-log` package, and a casino that is wired to some."""

import secrets
import tempfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from witness_log import WitnessService

from infra.config.settings import Settings
from infra.keys.checkpoints import Checkpoint
from tests.support.client import ok
from tests.support.loopback import LoopbackServer
from tests.support.processes import wait_until
from tests.support.proof import key_of, note_of
from tests.support.site import Site


class OutsideWitness:
    """While `answer` is a status and a text, it gives those instead of the package's."""

    def __init__(self, name):
        self.name, self.answer, self.requests = name, None, []
        self._seed, self._folder = secrets.token_bytes(32), tempfile.TemporaryDirectory()
        self._state = Path(self._folder.name, "state.json")
        WitnessService.create_state(str(self._state))
        self._start_service()
        self.key = self.service.vkey()
        self.may_answer = threading.Event()
        self.may_answer.set()
        witness, self._deciding = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                assert self.path == "/add-checkpoint"
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                witness.requests.append(body)
                witness.may_answer.wait()
                with witness._deciding:
                    status, text = witness.answer or witness.service.handle_add_checkpoint(body)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = LoopbackServer(Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()
        self._folder.cleanup()

    def trust(self, key, origin=None):
        assert self.service.add_log(origin or key.name, str(key))

    def replace_key(self, old, new):
        """The package has one key for each origin, and only its state file can change that."""
        with self._deciding:
            del self.service
            self._state.write_text(self._state.read_text().replace(str(old), str(new)))
            self._start_service()

    def _start_service(self):
        name = f"witness.example/{self.name}"
        self.service = WitnessService.new(name, self._seed, str(self._state))


def witnessed(config, *witnesses):
    """Begins the casino, tells the witnesses its key, and names them in its settings."""
    with Site(config, background=False) as site:
        key = key_of(site)
    for each in witnesses:
        each.trust(key)
    return naming(config, *witnesses), key


def naming(config, *witnesses):
    sections = {each.name: {"url": each.url, "key": each.key} for each in witnesses}
    (config.data / "pitledger.toml").write_text(
        "".join(f'[witnesses.{w.name}]\nurl = "{w.url}"\nkey = "{w.key}"\n' for w in witnesses)
    )
    return replace(config, settings=Settings(witnesses=sections))


def policy_file(path, key, *witnesses, needed="all"):
    lines = [f"log {key}", *(f"witness {each.name} {each.key}" for each in witnesses)]
    group = f"group enough {needed} {' '.join(each.name for each in witnesses)}"
    path.write_text("\n".join([*lines, group, "quorum enough", ""]))
    return path


def states(site):
    return {each["name"]: each["state"] for each in ok(site.admin.get("/v1/log"))["witnesses"]}


def cosigned_note(site, *witnesses):
    """Waits until these witnesses have cosigned one checkpoint of all that the log has now."""
    origin, size, _ = Checkpoint.read(note_of(site))

    def caught_up():
        answer = site.admin.anonymous().get("/v1/log/checkpoint", cosigned="true")
        if answer.status_code == 404:
            return None
        found = Checkpoint.read(answer.text)
        has_all = all(f"— {each.key.partition('+')[0]} " in answer.text for each in witnesses)
        return has_all and found.origin == origin and found.size >= size and answer.text

    return wait_until(caught_up, 60)
