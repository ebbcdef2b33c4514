"""The shipped nginx configuration, run on loopback with a self-signed certificate."""

import shutil
import socket
import subprocess
from contextlib import suppress

from tests.support.paths import ROOT
from tests.support.processes import free_port, wait_until

NO_NGINX = "nginx was not found, so nothing was tested behind a TLS proxy"

_SCRATCH = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
_SELF_SIGN = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    " -keyout privkey.pem -out fullchain.pem"
)


def find_nginx():
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


class Nginx:
    def __init__(self, folder, upstream_port):
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self._folder = folder
        subprocess.run(_SELF_SIGN.split(), cwd=folder, check=True, capture_output=True)
        self._site = (ROOT / "infra/deploy/nginx.conf").read_text()
        for placeholder, value in {
            "server 127.0.0.1:8000": f"server 127.0.0.1:{upstream_port}",
            "listen 80;": f"listen 127.0.0.1:{free_port()};",
            "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            "casino.example": "127.0.0.1",
            "/etc/ssl/pitledger": str(folder),
        }.items():
            assert placeholder in self._site
            self._site = self._site.replace(placeholder, value)

    def add_page(self, port, page):
        """Another site, which answers every request with this HTML."""
        self._site += f"""
            server {{ listen 127.0.0.1:{port}; default_type text/html; return 200 '{page}'; }}"""

    def __enter__(self):
        scratch = "".join(f"{name}_temp_path {name};" for name in _SCRATCH)
        # The header is common in an `http` block, and must not reach the pages from there.
        (self._folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {scratch} add_header X-Frame-Options DENY;\n{self._site}\n}}"
        )
        command = [find_nginx(), "-p", self._folder, "-c", "nginx.conf", "-e", "stderr"]
        self._process = subprocess.Popen(command)
        wait_until(self._listens)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def restart(self):
        """Drops every connection, also the idle ones that it keeps to the server."""
        self.__exit__()
        self.__enter__()

    def _listens(self):
        assert self._process.poll() is None, "nginx refused its configuration"
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
