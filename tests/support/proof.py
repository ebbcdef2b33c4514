"""Copying a casino, and verifying it as an auditor would."""

import shutil
from contextlib import closing, contextmanager

from infra.config.settings import Config
from infra.keys.signed_notes import VerifierKey
from infra.stores.casino import Casino
from projections.processes.verification import verify_store
from projections.tree.reading import latest_signed, signed_sections
from projections.tree.signer import open_signer
from projections.verifier.exports import export_lines
from projections.verifier.verdict import VerifyOptions, verify_file
from tests.support.client import ok


def unwatched(done, total):
    pass


def copy_of(config, folder, request):
    """Of a casino that is not running."""
    shutil.copytree(config.data, folder)
    url = config.database_url
    url = url and request.getfixturevalue("postgres").new_database(copy_of=url)
    return Config(folder, config.settings, url)


@contextmanager
def signer_of(config):
    with (
        closing(Casino.open(config, create=False)) as casino,
        open_signer(config, casino) as signer,
    ):
        yield signer


def export(config, path):
    with signer_of(config) as signer:
        signed, _ = latest_signed(signer)
        sections = signed_sections(signer.tree, signed)
        path.write_bytes(b"".join(export_lines(signed.note, signed.keys, sections)))
    return path


def verdict_on(subject, **terms):
    if isinstance(subject, Config):
        return verify_store(subject, VerifyOptions(**terms), unwatched, unwatched)
    return verify_file(subject, VerifyOptions(**terms), unwatched)


def reasons(subject, **terms):
    return [failure.reason for failure in verdict_on(subject, **terms).failures]


def key_of(site):
    return VerifierKey.read(site.admin.anonymous().get("/v1/log/key").text.strip())


def note_of(site):
    answer = site.admin.anonymous().get("/v1/log/checkpoint")
    assert answer.headers["content-type"] == "text/plain; charset=utf-8"
    return answer.text


def play(site, rounds, player=None):
    """Baccarat, whose rounds end at once. Gives their ids."""
    player = player or site.admin.new_player()
    bet = {"bets": [{"spot": "banker", "amount": 100}], "game": "baccarat"}
    return [ok(player.bet(**bet))["id"] for _ in range(rounds)]
