"""The cookie that stands in for a staff key, and what other sites' pages may do."""

import httpx
import pytest

from infra.config.settings import Config, Settings
from tests.support.client import fresh, ok, refused
from tests.support.site import Site

ELSEWHERE = "https://casino.example"


@pytest.fixture
def browser(shared_site):
    with httpx.Client(base_url=shared_site.url, trust_env=False) as client:
        yield client


def sign_in(browser, key, **headers):
    answer = browser.post("/v1/sign-in", json={"key": key}, headers=headers)
    assert answer.status_code == 200
    return answer.headers["set-cookie"]


def test_a_cookie_changes_nothing_without_its_csrf_token(shared_site, browser):
    assert shared_site.admin.secret not in sign_in(browser, shared_site.admin.secret)
    token = {"X-CSRF-Token": ok(browser.get("/v1/me"))["csrf_token"]}

    def register(headers):
        body = {"external_id": fresh(), "currency": "EUR"}
        return browser.post("/v1/players", json=body, headers=headers)

    for headers in ({}, {"X-CSRF-Token": "0" * 64}, token | {"Sec-Fetch-Site": "same-site"}):
        refused(register(headers), 403, "forbidden")
    ok(register(token), 201)


def test_only_a_staff_key_signs_in_and_only_from_our_own_page(shared_site, browser):
    def attempt(key, **headers):
        return browser.post("/v1/sign-in", json={"key": key}, headers=headers)

    refused(attempt("plk_" + "0" * 64), 401)
    refused(attempt(shared_site.admin.new_player(0).secret), 422)
    refused(attempt(shared_site.admin.secret, **{"Sec-Fetch-Site": "cross-site"}), 403)
    assert not browser.cookies


def test_a_cookie_has_its_keys_role_and_lasts_a_shift(shared_site, browser):
    sign_in(browser, shared_site.admin.with_role("support").secret)
    may = ok(browser.get("/v1/me"))["may"]
    assert "search_rounds" in may
    assert "list_reports" not in may
    refused(browser.get("/v1/reports"), 403)
    shared_site.clock.advance(hours=12, seconds=1)
    refused(browser.get("/v1/rounds"), 401, "session-ended")
    assert ok(browser.get("/v1/sign-in")) == {"signed_in": False}


@pytest.mark.parametrize("cookie", [b"x", b"gAAAA" * 40, b"\xff\xfe"])
def test_a_made_up_cookie_is_refused(browser, cookie):
    refused(browser.get("/v1/me", headers={"Cookie": b"pitledger_staff=" + cookie}), 401)


def test_the_cookie_is_secure_behind_https(shared_site, browser):
    assert "Secure" not in sign_in(browser, shared_site.admin.secret)
    assert "Secure" in sign_in(browser, shared_site.admin.secret, Origin=ELSEWHERE)


@pytest.mark.parametrize("path", ["/", "/rounds/abc", "/play", "/docs"])
def test_pages_may_load_nothing_from_elsewhere_and_run_nothing_inline(browser, path):
    policy = browser.get(path).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self'")
    assert "frame-ancestors 'none'" in policy
    assert not any(word in policy for word in ("unsafe", "http", "*"))


def test_other_origins_get_in_only_when_trusted_and_never_with_the_cookie(browser, tmp_path):
    def preflight(client, origin):
        asked = {"Access-Control-Request-Method": "POST", "Origin": origin}
        return client.options("/v1/rounds", headers=asked).headers

    assert "access-control-allow-origin" not in preflight(browser, ELSEWHERE)
    with Site(Config(tmp_path, Settings(trusted_origins=(ELSEWHERE,)))) as site:
        client = site.admin.http
        assert preflight(client, ELSEWHERE)["access-control-allow-origin"] == ELSEWHERE
        assert "access-control-allow-credentials" not in preflight(client, ELSEWHERE)
        assert "access-control-allow-origin" not in preflight(client, "https://other.example")
        assert client.get("/play").headers["content-security-policy"].endswith(ELSEWHERE)
        assert client.get("/").headers["content-security-policy"].endswith("'none'")
