"""A webhook's receiver on loopback, which checks signatures with the standard's own package."""

import base64
import threading
import time
from http.server import BaseHTTPRequestHandler

from standardwebhooks import Webhook

from tests.support.loopback import LoopbackServer
from tests.support.processes import wait_until

SECRET = "whsec_" + base64.b64encode(b"a secret that only tests ever use").decode()


class Receiver:
    """`answers` are given first, each a status, headers and a body. After them comes `status`."""

    def __init__(self, secret=SECRET):
        self.secret, self.status, self.answers = secret, 204, []
        self.tries, self.taken = [], []
        self.may_answer = threading.Event()
        self.may_answer.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status, headers, text = receiver._answer(body, dict(self.headers))
                self.send_response(status)
                for name, value in ({"Content-Length": len(text)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text)

            def log_message(self, *_):
                pass

        self._server = LoopbackServer(Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, **more):
        return {"url": self.url, "secret_env": "HOOK_SECRET", **more}

    def distinct(self):
        return list({notice["id"]: notice for notice in list(self.taken)}.values())

    def wait_for(self, notices):
        wait_until(lambda: notices[-1] in self.taken, 60)
        assert self.distinct()[: len(notices)] == notices

    def verified(self, body, headers):
        return Webhook(self.secret).verify(body, headers)

    def _answer(self, body, headers):
        notice = self.verified(body, headers)
        assert headers["webhook-id"] == notice["id"]
        self.tries.append((time.monotonic(), headers))
        self.may_answer.wait()
        answer = self.answers.pop(0) if self.answers else (self.status, {}, b"")
        if answer[0] < 300:
            self.taken.append(notice)
        return answer
