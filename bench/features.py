"""Turns on what a casino may run beside play: approvals, a witness and a webhook.

The case rules, player protection, the signer and the projections are on in any casino.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

import httpx

from domain.house.house import HOUSE
from domain.house.notice_types import NOTICE_TYPES
from infra.config.settings import SETTINGS_FILE, Config
from infra.keys.signed_notes import VerifierKey
from infra.stores.casino import Casino
from tests.support.paths import ROOT
from tests.support.processes import Server, pitledger
from tests.support.receiver import SECRET
from tests.support.witnesses import OutsideWitness

ALL_BUT_SETTLED_ROUNDS = [name for name in NOTICE_TYPES if name != "round.settled"]

_SECRET_ENV = "BENCH_WEBHOOK_SECRET"
os.environ[_SECRET_ENV] = SECRET


def outsiders_settings(webhook_url: str, types: Sequence[str], witness: OutsideWitness) -> str:
    return (
        f'[webhooks.site]\nurl = "{webhook_url}"\nsecret_env = "{_SECRET_ENV}"\n'
        f"types = {json.dumps(types)}\n"
        f'[witnesses.{witness.name}]\nurl = "{witness.url}"\nkey = "{witness.key}"\n'
    )


def key_of_the_log(config: Config) -> VerifierKey:
    with closing(Casino.open(config, create=False)) as casino:
        return VerifierKey.read(casino.load(HOUSE).state.signing_keys[-1].verifier_key)


@contextmanager
def everything_on(
    config: Config, notices: Sequence[str] = ALL_BUT_SETTLED_ROUNDS
) -> Iterator[Callable[[], int]]:
    """Writes the settings, and yields a function that counts the notices delivered so far."""
    pitledger("keys", "create", "--role", "auditor", "--name", "first", config=config, check=True)
    command, path = (sys.executable, "-m", "bench.sink"), {"PYTHONPATH": str(ROOT)}
    with (
        Server(config, config.data / "sink.log", command=command, env=path) as sink,
        OutsideWitness("outside") as witness,
    ):
        witness.trust(key_of_the_log(config))
        settings = outsiders_settings(sink.url, notices, witness)
        (config.data / SETTINGS_FILE).write_text(
            f"{settings}[approvals]\nadjustment_over = 10_000\n"
        )
        yield lambda: int(httpx.get(sink.url, trust_env=False).text)
        if not witness.requests:
            raise RuntimeError("the witness was never asked to cosign")
