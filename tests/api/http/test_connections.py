"""What stock clients and proxies do with a connection."""

import json
import socket
import time
from contextlib import closing
from http.client import HTTPResponse
from urllib.parse import urlsplit

import pytest

from infra.config.settings import Config, Settings
from tests.support.client import fresh
from tests.support.site import Site

H2C = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQCAAAA\r\n"
WEBSOCKET = "Connection: Upgrade\r\nUpgrade: websocket\r\n"
TLS_THEN_CLOSE = "Connection: close, upgrade\r\nUpgrade: TLS/1.2\r\n"


def connect(site):
    connection = socket.create_connection(("127.0.0.1", urlsplit(site.url).port), timeout=60)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def registration(site, external_id, offer, *, chunked=False):
    body = json.dumps({"external_id": external_id, "currency": "EUR"})
    framed = f"Content-Length: {len(body)}\r\n\r\n{body}"
    if chunked:
        chunks = "".join(f"{len(part):x}\r\n{part}\r\n" for part in (body[:9], body[9:], ""))
        framed = f"Transfer-Encoding: chunked\r\n\r\n{chunks}"
    return (
        f"POST /v1/players HTTP/1.1\r\nHost: casino\r\n{offer}Content-Type: application/json\r\n"
        f"Authorization: Bearer {site.admin.secret}\r\n{framed}"
    ).encode()


def answer_on(connection):
    with closing(HTTPResponse(connection)) as answer:
        answer.begin()
        return answer.status, json.loads(answer.read()).get("external_id")


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("packet_bytes", [7, 4096])
def test_an_offer_to_upgrade_is_ignored_and_the_body_is_read(shared_site, chunked, packet_bytes):
    with connect(shared_site) as connection:
        for offer in (H2C, "", WEBSOCKET, H2C, TLS_THEN_CLOSE):
            request = registration(shared_site, name := fresh(), offer, chunked=chunked)
            for start in range(0, len(request), packet_bytes):
                connection.sendall(request[start : start + packet_bytes])
                time.sleep(0.001)
            assert answer_on(connection) == (201, name)
        assert connection.recv(1) == b""


def test_requests_that_follow_an_offer_in_its_packet_are_answered_in_order(shared_site):
    first, second = fresh(), fresh()
    with connect(shared_site) as connection:
        connection.sendall(
            f"GET /healthz HTTP/1.1\r\nHost: casino\r\n{H2C}\r\n".encode()
            + registration(shared_site, first, H2C)
            + registration(shared_site, second, TLS_THEN_CLOSE)
        )
        answers = connection.makefile().read().split("HTTP/1.1 ")[1:]
    assert [answer[:3] for answer in answers] == ["200", "201", "201"]
    assert first in answers[1] and second in answers[2]


@pytest.mark.parametrize(
    "head",
    [
        "CONNECT /healthz HTTP/1.1\r\n",
        f"POST /v1/guests HTTP/1.1\r\n{H2C}Content-Length: 2\r\nTransfer-Encoding: chunked\r\n",
    ],
)
def test_a_tunnel_or_a_body_of_doubtful_length_is_refused(shared_site, head):
    with connect(shared_site) as connection:
        connection.sendall(f"{head}\r\n".encode())
        assert connection.makefile().read().startswith("HTTP/1.1 400")


def test_an_idle_connection_is_kept_as_long_as_the_settings_say(tmp_path):
    with (
        Site(Config(tmp_path / "a", Settings(keep_alive_seconds=600))) as patient,
        Site(Config(tmp_path / "b", Settings())) as usual,
        connect(patient) as kept,
        connect(usual) as closed,
    ):
        for site, connection in ((patient, kept), (usual, closed)):
            connection.sendall(registration(site, "first", ""))
            assert answer_on(connection) == (201, "first")
        assert closed.recv(1) == b""
        kept.sendall(registration(patient, "second", ""))
        assert answer_on(kept) == (201, "second")
