"""The pages behind `infra/deploy/nginx.conf`, on two workers and PostgreSQL."""

import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from tests.support.client import Staff, ok
from tests.support.nginx import NO_NGINX, Nginx, find_nginx
from tests.support.processes import Server, free_port, pitledger, wait_until

FRAMED = ("play", "rounds")
ASK = """async ([method, path, body, headers]) => {
  headers = { "Content-Type": "application/json", ...headers };
  const answer = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
  return [answer.status, await answer.json().catch(() => null)];
}"""
# Each message is far smaller than a proxy's buffer, so one that buffered would never pass it on.
LISTEN = """(path) => new Promise((resolve) => {
  const source = new EventSource(path);
  source.onopen = resolve;
  for (const name of ["message", "table"])
    source.addEventListener(name, ({ data }) => (window.heard = (window.heard ?? "") + data));
})"""


@pytest.fixture(scope="module", autouse=True)
def nginx_is_installed():
    if not find_nginx():
        (pytest.fail if os.environ.get("PITLEDGER_TEST_REQUIRE_NGINX") else pytest.skip)(NO_NGINX)


def workers_of(server):
    """The server's processes that hold its listening socket."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    (inode,) = (row[9] for row in rows if row[1:4:2] == [f"0100007F:{server.port:04X}", "0A"])
    main, found = server.process.pid, set()
    for pid in [main, *map(int, Path(f"/proc/{main}/task/{main}/children").read_text().split())]:
        for file in Path(f"/proc/{pid}/fd").glob("*"):
            with suppress(OSError):
                if file.readlink().name == f"socket:[{inode}]":
                    found.add(pid)
    return found


@contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_sign_in_commands_streams_and_framing_work_through_the_proxy(browser, postgres, tmp_path):
    config = Config(tmp_path / "data", Settings(), postgres.new_database())
    trusted, stranger = free_port(), free_port()
    config.data.mkdir()
    (config.data / "pitledger.toml").write_text(f'trusted_origins = ["http://127.0.0.1:{trusted}"]')
    made = pitledger("keys", "create", "--role", "admin", "--name", "proxy", config=config)
    server = Server(config, tmp_path / "log", "--workers", "2")
    proxy = Nginx(tmp_path, server.port)
    for port in (trusted, stranger):
        frames = (f'<iframe name={name} src="{proxy.url}/{name}"></iframe>' for name in FRAMED)
        proxy.add_page(port, "".join(frames))

    with server, proxy, browser.new_context(ignore_https_errors=True) as context:
        admin, page = Staff.at(server.url, made.stdout.strip()), context.new_page()

        def ask(method, path, body=None, **headers):
            return page.evaluate(ASK, [method, path, body, headers])

        page.goto(f"{proxy.url}/#key={admin.secret}")
        live = page.get_by_label("Live rounds", exact=True)
        expect(live.get_by_text("Live", exact=True)).to_be_visible()
        assert page.evaluate("performance.getEntries()[0].nextHopProtocol") == "h2"
        (cookie,) = context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")
        assert ask("GET", "/metrics")[0] == 404

        host, guest = admin.new_player(), admin.new_player()
        table = ok(host.post("/v1/tables", {}))["id"]
        for path in ("/v1/feed?topics=round.opened", f"/v1/tables/{table}/stream"):
            page.evaluate(LISTEN, path)
        dealt = ok(admin.new_player().bet())["id"]
        version = ok(guest.post(f"/v1/tables/{table}/join"))["version"]
        for news in (dealt, f'"version":{version},'):
            page.wait_for_function("(news) => window.heard?.includes(news)", arg=news)
        expect(live.get_by_role("link").first).to_have_attribute("title", dealt)

        # A page that asks for nothing by itself, so that no worker is paused in mid-request.
        page.goto(f"{proxy.url}/healthz")
        wait_until(lambda: len(workers_of(server)) == 2)
        for other in workers_of(server):
            with paused(other):
                proxy.restart()
                csrf = {"X-CSRF-Token": ask("GET", "/v1/me")[1]["csrf_token"]}
                player = {"external_id": f"without-{other}", "currency": "EUR"}
                assert ask("POST", "/v1/players", player)[0] == 403
                assert ask("POST", "/v1/players", player, **csrf)[0] == 201
        status, problem = ask("POST", "/v1/players", "x" * 70_000, **csrf)
        assert status == problem["status"] == 413
        assert ask("POST", "/v1/players", "x" * 200_000, **csrf) == [413, None]

        for port, allowed in ((trusted, ["play"]), (stranger, [])):
            page.goto(f"http://127.0.0.1:{port}")
            assert [
                each for each in FRAMED if page.frame(each).url.startswith(proxy.url)
            ] == allowed

        page.goto(proxy.url)
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        assert context.cookies() == []
        context.add_cookies([cookie])
        assert ask("GET", "/v1/me")[0] == 401
