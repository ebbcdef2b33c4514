"""A sign-in is in the log, so that it can be ended on every server, and seen by an auditor."""

from contextlib import contextmanager

import pytest

from api.http import failed_sign_ins, feed_reader
from domain.house.sign_in import SignInsFailed
from infra.commands.custody import replace_master_key
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_CONSOLE, Call
from infra.system.errors import Unavailable
from tests.support.client import fresh, ok, refused
from tests.support.forged_log import ForgedLog, examined, leaves_of
from tests.support.processes import pitledger, wait_until
from tests.support.site import Site, tamper

WRONG_KEY = "plk_" + "0" * 64


def sign_in(site, key=None):
    """The headers that a copy of the cookie would be sent with."""
    http = site.admin.http
    answer = http.post("/v1/sign-in", json={"key": key or site.admin.secret})
    http.cookies.clear()
    cookie = {"Cookie": answer.headers["set-cookie"].partition(";")[0]}
    return cookie | {"X-CSRF-Token": ok(http.get("/v1/me", headers=cookie))["csrf_token"]}


def sign_out(site, cookie):
    assert ok(site.admin.http.delete("/v1/sign-in", headers=cookie)) == {"signed_in": False}


def me(site, cookie):
    return site.admin.http.get("/v1/me", headers=cookie)


def register(site, cookie):
    body = {"external_id": fresh(), "currency": "EUR"}
    return site.admin.http.post("/v1/players", json=body, headers=cookie)


def fail(site, key=WRONG_KEY):
    return site.admin.http.post("/v1/sign-in", json={"key": key})


def counts(site):
    return [each.event.attempts for each in site.log() if isinstance(each.event, SignInsFailed)]


@contextmanager
def feed_that_ends_with_nothing_sent(site, cookie):
    with site.admin.http.stream("GET", "/v1/feed?topics=account.", headers=cookie) as feed:
        assert feed.status_code == 200
        yield
        site.admin.new_player()
        assert not any(line.startswith("data:") for line in feed.iter_lines())


def test_signing_out_ends_every_copy_on_every_server_and_no_other_sign_in(site):
    with Site(site.config, site.clock, background=False) as other:
        copy, another = sign_in(site), sign_in(site)
        ok(register(other, copy), 201)
        with feed_that_ends_with_nothing_sent(other, copy):
            sign_out(site, copy)
        for server in (site, other):
            refused(register(server, copy), 401, "session-ended")
            refused(me(server, copy), 401, "session-ended")
            # Base64 has other spellings of the same bytes.
            refused(me(server, {"Cookie": copy["Cookie"] + "="}), 401)
            ok(me(server, another))
        sign_out(other, copy)
    found = site.admin.items("/v1/significant-events", kind="sign")
    assert [each["kind"] for each in found] == ["sign-out", "sign-in", "sign-in"]
    assert found[0]["subject"] == found[2]["subject"] and found[0]["who"].startswith("admin: tests")
    trail = site.admin.items("/v1/audit", subject=found[0]["subject"])
    assert [each["command"] for each in trail] == ["sign_in.end", "sign_in.open"]
    leaves = leaves_of(site.pit.casino)
    assert examined(leaves).failures == []
    for private in ("127.0.0.1", copy["Cookie"].partition("=")[2], site.admin.secret):
        assert private.encode() not in b"".join(leaves)


def test_a_feed_ends_when_its_cookie_expires(shared_site, monkeypatch):
    monkeypatch.setattr(feed_reader, "KEY_CHECK_SECONDS", 0)
    with feed_that_ends_with_nothing_sent(shared_site, sign_in(shared_site)):
        shared_site.clock.advance(hours=12)


def test_a_new_master_key_ends_every_sign_in_and_seals_the_later_ones(tmp_path):
    config = Config(tmp_path, Settings())
    with Site(config) as site, Site(config, background=False) as other:
        before = sign_in(site)
        ok(me(other, before))
        site.run(replace_master_key(site.pit, Call(THE_CONSOLE)))
        refused(me(other, before), 401, "session-ended")
        after = sign_in(other)
        ok(me(site, after))
    keys = tmp_path / "master.key"
    keys.write_text(keys.read_text().split()[-1])
    with Site(config) as site:
        ok(me(site, after))


def test_a_restore_that_loses_the_sign_out_does_not_revive_the_cookie(tmp_path):
    config = Config(tmp_path, Settings())
    with Site(config, background=False) as site:
        cookie, head = sign_in(site), site.pit.casino.head()
        sign_out(site, cookie)
    tamper(config, f"DELETE FROM events WHERE @position > {head}")
    assert pitledger("restore", "--reason", "lost", config=config).returncode == 0
    with Site(config) as site:
        refused(me(site, cookie), 401, "session-ended")
        ok(me(site, sign_in(site)))


def test_a_flood_of_failures_is_a_few_events_that_count_them_all(tmp_path, monkeypatch):
    monkeypatch.setattr(failed_sign_ins, "PAUSES_SECONDS", (600,))
    config = Config(tmp_path, Settings())
    with Site(config) as site:
        refused(fail(site), 401)
        assert wait_until(lambda: counts(site)) == [1]
        for _ in range(40):
            refused(fail(site), 401)
        refused(fail(site, "a password"), 422)
        assert counts(site) == [1]
    with Site(config) as site:
        found = site.admin.items("/v1/significant-events", kind="sign-in-failed")
        assert [each["subject"] for each in found] == ["41 attempts", "1 attempt"]
        assert examined(leaves_of(site.pit.casino)).failures == []


def test_a_count_whose_outcome_is_unknown_is_recorded_once(tmp_path, monkeypatch):
    record, calls = failed_sign_ins.record_failures, []

    async def lose_the_first_answer(*arguments):
        await record(*arguments)
        calls.append(arguments)
        if len(calls) == 1:
            raise Unavailable("store-unavailable", "no answer")

    monkeypatch.setattr(failed_sign_ins, "PAUSES_SECONDS", (0.05,))
    monkeypatch.setattr(failed_sign_ins, "record_failures", lose_the_first_answer)
    with Site(Config(tmp_path, Settings())) as site:
        fail(site)
        wait_until(lambda: len(calls) == 2)
        fail(site)
        wait_until(lambda: len(calls) == 3)
        assert counts(site) == [1, 1]


@pytest.mark.parametrize(
    ("topic", "change", "reason"),
    [
        ("sign_in.opened", {"key_id": "f" * 32}, "not for the staff key"),
        ("sign_in.opened", {"expires_at_ms": 0}, "not a live sign-in"),
        ("sign_in.failed", {"attempts": 0}, "no count of failed sign-ins"),
    ],
)
def test_verify_finds_a_forged_sign_in(shared_site, topic, change, reason):
    ok(register(shared_site, sign_in(shared_site)))
    fail(shared_site)
    wait_until(lambda: counts(shared_site))
    log = ForgedLog(leaves_of(shared_site.pit.casino))
    log.change(max(n for n, each in enumerate(log.entries) if each.event.topic == topic), **change)
    assert any(reason in failure.reason for failure in examined(log.leaves()).failures)
