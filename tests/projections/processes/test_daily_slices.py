"""A store's verification that goes on from a state checks what is new, and a slice of the rest."""

import pytest
from sqlalchemy import select

from infra.runner import pit
from projections.crosscheck import slices, snapshots, tables, texts
from projections.processes import verification
from projections.storage import schema
from projections.verifier.sections import SECTION_SIZE
from projections.verifier.verdict import VerifyOptions
from tests.support.busy_day import Floor, busy_day
from tests.support.client import ok
from tests.support.desk import fill_the_desk
from tests.support.processes import pitledger
from tests.support.site import Site, forge, sql, tamper


@pytest.fixture
def site(config, monkeypatch):
    monkeypatch.setattr(pit, "SNAPSHOT_INTERVAL", 16)
    monkeypatch.setattr(verification, "OLD_SECTIONS_IN_A_SLICE", 1)
    monkeypatch.setattr(slices, "OLD_ROWS_OF_A_TABLE", 5)
    monkeypatch.setattr(snapshots, "SNAPSHOTS_IN_A_SLICE", 2)
    monkeypatch.setattr(texts, "TEXTS_IN_A_SLICE", 2)
    with Site(config, background=False) as site:
        site.floor = Floor(site)
        yield site


def verify(site, state=True):
    site.services.projector.catch_up()
    terms = VerifyOptions(state=site.config.data / "state" if state else None)
    return verification.verify_store(site.config, terms, lambda *_: None, lambda *_: None)


def play(site, rounds):
    player = site.floor.player()
    for _ in range(rounds):
        site.floor.deal(player, "baccarat")


def days_until_found(site):
    for day in range(1, 40):
        if failures := verify(site).failures:
            # It stays found until it is mended.
            assert verify(site).failures
            return day, failures
    raise AssertionError("never found")


def edit(site, statement):
    with site.services.projector.database.writing() as connection:
        assert connection.execute(statement).rowcount == 1


def test_an_honest_store_passes_each_day_without_a_whole_comparison(site, monkeypatch):
    first = verify(site)
    with monkeypatch.context() as patch:
        patch.delattr(tables, "_wrong_in_whole")
        for story in (fill_the_desk, busy_day, lambda _: play(site, 3), lambda _: None):
            story(site)
            known, first = first.checkpoint.size, verify(site)
            assert (first.failures, first.resumed_at) == ([], known)
        for _ in range(8):
            assert verify(site).failures == []
    assert first.examination == verify(site, state=False).examination


def test_a_new_row_is_compared_at_once_and_an_old_one_in_its_turn(site):
    play(site, 12)
    verify(site)
    play(site, 1)
    site.services.projector.catch_up()
    rounds = schema.rounds
    with site.services.projector.database.reading() as connection:
        *_, old, new = connection.scalars(select(rounds.c.position).order_by(rounds.c.position))
    edit(site, rounds.update().where(rounds.c.position == new).values(staked=1))
    day, [failure] = days_until_found(site)
    assert day == 1 and "staked = 1" in failure.reason

    site.services.projector.rebuild()
    edit(site, rounds.delete().where(rounds.c.position == old))
    day, [failure] = days_until_found(site)
    assert day == 3 and failure.reason.endswith("is missing")


def test_an_old_entry_that_was_changed_is_located_in_its_turn(site):
    play(site, 130)
    assert verify(site).checkpoint.size > 3 * SECTION_SIZE
    entries = site.pit.casino.read_log(SECTION_SIZE + 20, 30)
    bet = next(each for _, each in entries if each.event.topic == "round.opened")
    forge(site.config, bet.stream, 1, lambda state: state.replace("baccarat", "baccarax"))
    day, failures = days_until_found(site)
    assert day == 2 and failures[0].round == bet.stream


def test_a_restored_log_is_checked_from_its_first_entry(config):
    with Site(config, background=False) as site:
        site.floor = Floor(site)
        play(site, 1)
        cut_at = site.pit.casino.head()
        play(site, 3)
        verify(site)
    tamper(config, f"DELETE FROM events WHERE @position > {cut_at}")
    done = pitledger("restore", "--reason", "the disk failed", config=config)
    assert done.returncode == 0, done.stderr
    with Site(config, background=False) as site:
        whole, next_day = verify(site), verify(site)
    assert (whole.failures, whole.resumed_at) == ([], 0)
    assert (next_day.failures, next_day.resumed_at) == ([], whole.checkpoint.size)


def test_a_wrong_snapshot_is_found_in_its_turn(site):
    play(site, 60)
    verify(site)
    last = "(SELECT max(originator_version) FROM snapshots_1)"
    sql(site.config, f"UPDATE snapshots_1 SET state = NULL WHERE originator_version = {last}")
    day, [failure] = days_until_found(site)
    assert day > 1 and failure.reason.endswith("is unreadable")


def test_a_missing_text_is_found_in_its_turn(site):
    for number in range(7):
        frozen = {"status": "frozen", "reason": f"reason {number}"}
        ok(site.admin.send("PUT", f"/v1/players/{site.floor.player().id}/status", json=frozen))
    verify(site)
    sql(site.config, "DELETE FROM kept_texts WHERE digest = (SELECT max(digest) FROM kept_texts)")
    day, [failure] = days_until_found(site)
    assert day > 1 and "is missing" in failure.reason
