"""Whoever runs the database, and even whoever holds the signing key, cannot cheat unseen."""

import json
import re
import sqlite3
from contextlib import closing
from typing import NamedTuple

import pytest

from domain.proof.leaves import read_leaf
from infra.config.settings import Config, Settings
from infra.keys.signed_notes import VerifierKey
from projections.tree.reading import rebuild_tree
from projections.tree.signer import SignerStopped
from tests.support.busy_day import busy_day
from tests.support.processes import pitledger
from tests.support.proof import copy_of, export, reasons, signer_of, verdict_on
from tests.support.site import Site, forge, sql, tamper


class Honest(NamedTuple):
    config: Config
    key: VerifierKey
    note: str
    # Position and event, by index.
    log: list
    day: object

    def find(self, topic, round_id):
        return next(
            index
            for index, (_, recorded) in enumerate(self.log)
            if recorded.event.topic == topic
            and round_id in (recorded.stream, getattr(recorded.event, "round", None))
        )


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def honest(request, tmp_path_factory):
    url = (
        request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    )
    config = Config(tmp_path_factory.mktemp("honest") / "data", Settings(), url)
    with Site(config, background=False) as site:
        day = busy_day(site)
        # The last round lies in the part of the tree that is not stored.
        player = site.admin.new_player()
        day.settled.append(player.finish(site.deal(player))["id"])
        site.services.projector.catch_up()
        signed = site.services.signer.sign()
        log = [(at, read_leaf(leaf)) for at, leaf in site.pit.casino.read_leaves(0, 100_000)]
    return Honest(config, VerifierKey.read(signed.keys[-1].verifier_key), signed.note, log, day)


@pytest.fixture
def config(honest, tmp_path, request):
    return copy_of(honest.config, tmp_path / "data", request)


def change_a_byte(config, position, recorded):
    """The last digit of its time, which no rule of the games would notice."""
    other = str(recorded.at_ms ^ 1)
    forge(
        config,
        recorded.stream,
        recorded.version,
        lambda was: was.replace(str(recorded.at_ms), other, 1),
    )


def drop(config, position, recorded):
    tamper(config, f"DELETE FROM events WHERE @position = {position}")


def add(config, position, recorded):
    tamper(
        config,
        f"UPDATE events SET @position = -@position - 1 WHERE @position >= {position}",
        "UPDATE events SET @position = -@position WHERE @position < 0",
        "INSERT INTO events (@position, originator_id, originator_version, topic, state)"
        f" SELECT {position}, originator_id, 999, topic, state FROM events"
        f" WHERE @position = {position + 3}",
    )


def move(config, position, recorded):
    tamper(
        config,
        f"UPDATE events SET @position = 0 WHERE @position = {position}",
        f"UPDATE events SET @position = {position} WHERE @position = {position + 1}",
        f"UPDATE events SET @position = {position + 1} WHERE @position = 0",
    )


def cut_the_tail(config, position, recorded):
    tamper(config, f"DELETE FROM events WHERE @position > {position}")


def both_verdicts(config, honest, tmp_path):
    exported = export(config, tmp_path / "export.jsonl")
    return [verdict_on(subject, trusted=[honest.key]) for subject in (config, exported)]


def test_an_honest_log_raises_no_alarm_and_its_voids_are_listed(config, honest, tmp_path):
    for verdict in both_verdicts(config, honest, tmp_path):
        assert (verdict.failures, verdict.trust.confirmed) == ([], True)
        assert verdict.examination.entries == len(honest.log)
        voided = {void.id for void in verdict.examination.voided if void.cards}
        assert voided == {*honest.day.voided_open, *honest.day.voided_settled}


@pytest.mark.parametrize("which", [0, -1], ids=["early", "last"])
@pytest.mark.parametrize("forgery", [change_a_byte, drop, add, move, cut_the_tail])
def test_a_forgery_in_the_database_is_located(config, honest, tmp_path, forgery, which):
    round_id = honest.day.settled[which]
    index = honest.find("round.bet_placed", round_id)
    forgery(config, *honest.log[index])

    for verdict in both_verdicts(config, honest, tmp_path):
        first = verdict.failures[0]
        # What is dropped from the very end of a section can only be named by its neighbour.
        assert first.index in ((index - 1, index) if forgery is drop else (index,)), first
        assert first.round == round_id
    with signer_of(config) as signer, pytest.raises(SignerStopped):
        signer.sign()


def raise_the_payout(state):
    time, event = json.loads(state)
    event[-1] += 100
    return json.dumps([time, event], separators=(",", ":"))


def swap_the_card(state):
    return re.sub(
        r'"([2-9TJQKA])([shdc])"', lambda c: f'"{c[1]}{"s" if c[2] != "s" else "h"}"', state
    )


@pytest.mark.parametrize(
    ("topic", "change"),
    [
        ("round.wager_settled", raise_the_payout),
        ("round.card_drawn", swap_the_card),
        ("account.paid", raise_the_payout),
    ],
)
def test_signing_a_forgery_with_the_real_key_does_not_hide_it(
    config, honest, tmp_path, topic, change
):
    round_id = honest.day.settled[-1]
    index = honest.find(topic, round_id)
    _, recorded = honest.log[index]
    forge(config, recorded.stream, recorded.version, change)
    (config.data / "signer.json").unlink()
    with signer_of(config) as signer:
        assert rebuild_tree(signer)

    for verdict in both_verdicts(config, honest, tmp_path):
        assert verdict.trust.confirmed
        assert (verdict.failures[0].index, verdict.failures[0].round) == (index, round_id)


def test_a_harmless_looking_rewrite_is_caught_by_a_kept_checkpoint(config, honest):
    change_a_byte(config, *honest.log[honest.find("round.bet_placed", honest.day.settled[0])])
    (config.data / "signer.json").unlink()
    with signer_of(config) as signer:
        assert rebuild_tree(signer)
    assert f"the log does not extend your checkpoint of {len(honest.log):,} entries" in reasons(
        config, since=honest.note
    )


def test_an_edited_projection_row_is_located(config, honest):
    round_id = honest.day.settled[0]
    edit = f"UPDATE projected_rounds SET paid = paid + 1 WHERE id = '{round_id}'"
    if config.database_url:
        sql(config, edit)
    else:
        with closing(sqlite3.connect(config.data / "projections.db")) as projections, projections:
            projections.execute(edit)
    (failure,) = verdict_on(config).failures
    assert failure.round == round_id
    assert "paid" in failure.reason


def test_the_commands_name_the_forgery_and_keep_the_evidence(config, honest, tmp_path):
    round_id = honest.day.settled[0]
    index = honest.find("round.bet_placed", round_id)
    change_a_byte(config, *honest.log[index])
    assert pitledger("rebuild", config=config).returncode == 1
    assert pitledger("export", "--out", tmp_path / "log", config=config).returncode == 1
    done = pitledger("verify", tmp_path / "log")
    assert done.returncode == 1
    assert f"FAILED entry {index}, event 3 of round {round_id} (round.bet_placed)" in done.stdout
