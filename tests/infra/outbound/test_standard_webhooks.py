import asyncio
import base64
import time
from email.utils import formatdate

import pytest

from domain.refusals import BadInput
from infra.config.webhooks import WebhookSettings, read_webhooks
from infra.outbound.standard_webhooks import Receiver, signature
from infra.system.errors import SetupError
from tests.support import receiver as far_side

HOOK = WebhookSettings("http://127.0.0.1:9/hook", "HOOK_SECRET")
OTHER = "whsec_" + base64.b64encode(b"x" * 64).decode()


@pytest.fixture
def keys_of(monkeypatch):
    def read(secret):
        monkeypatch.setenv("HOOK_SECRET", secret)
        return HOOK.signing_keys("hook")

    return read


def post(server, keys):
    async def run():
        receiver = Receiver(server.url, keys, 10)
        try:
            return await receiver.post("a", b'{"id": "a"}')
        finally:
            await receiver.close()

    return asyncio.run(run())


def test_the_published_vector(keys_of):
    """From the Standard Webhooks project's own tests."""
    [key] = keys_of("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    signed = signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}')
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize("known", [far_side.SECRET, OTHER])
def test_either_secret_verifies_during_a_rotation(keys_of, known):
    with far_side.Receiver(known) as server:
        assert post(server, keys_of(f"{OTHER} {far_side.SECRET}\n")) is None


@pytest.mark.parametrize(
    "secret",
    [
        "",
        "hunter2",
        "whsec_c2hvcnQ=",
        "whsec_" + "A" * 33,
        OTHER[6:],
        f"{OTHER} x",
        f"{OTHER} " * 4,
    ],
)
def test_a_bad_secret_is_refused_without_being_shown(keys_of, secret):
    with pytest.raises(SetupError, match=r"webhooks\.hook\.secret_env") as refusal:
        keys_of(secret)
    assert not secret or secret not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a b", {}),
        ("a", {"types": ["rounds."]}),
        ("a", {"types": [""]}),
        ("a", {"secret_env": "-"}),
    ],
)
def test_bad_settings_are_refused(name, change):
    with pytest.raises(BadInput, match="webhooks"):
        read_webhooks({name: {"url": HOOK.url, "secret_env": "A"} | change})


def test_what_each_answer_means(keys_of):
    keys = keys_of(far_side.SECRET)
    with far_side.Receiver() as server:

        def after(status, headers, body=b""):
            server.answers = [(status, headers, body)]
            return post(server, keys)

        assert after(200, {}, b"x" * 200_000) is None
        assert after(200, {"Content-Length": 5}) is None
        assert "redirects" in after(307, {"Location": server.url}).cause
        assert len(server.tries) == 3
        assert after(410, {}).is_gone and not after(404, {}).is_gone
        assert after(429, {"Retry-After": "7"}).wait_seconds == 7
        assert after(503, {"Retry-After": "soon"}).wait_seconds == 0
        later = formatdate(time.time() + 100, usegmt=True)
        assert 60 < after(503, {"Retry-After": later}).wait_seconds <= 100
