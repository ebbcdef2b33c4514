"""What the events say: honest logs pass, voids are listed, and nothing crashes the check."""

import json
import multiprocessing
import subprocess
import sys
from random import Random

import pytest

from domain.accounts.account import CommitmentIssued
from domain.games.shuffle import SealedSeed
from domain.house.custody import MasterKeyReplaced
from domain.house.house import HOUSE
from infra.commands import custody, tables
from infra.config.settings import Config, Settings
from infra.keys.signing_keys import SigningKeys
from infra.runner.callers import THE_CONSOLE, Call
from projections.processes.retirement import retire_commitments
from projections.verifier import redeal_pool, scratch
from projections.verifier.examination import examine
from tests.support.busy_day import GROUNDS, Floor, busy_day
from tests.support.forged_log import ForgedLog, examined, honest_leaves, leaves_of
from tests.support.long_log import long_log
from tests.support.site import Site


@pytest.fixture
def honest():
    return honest_leaves()


@pytest.fixture
def log(honest):
    return ForgedLog(honest)


def test_a_busy_day_raises_no_alarm(site):
    day = busy_day(site)
    leaves, topics = leaves_of(site.pit.casino), [each.event.topic for each in site.log()]
    found = examined(leaves)
    assert (found.failures, found.failure_count) == ([], 0)
    assert (found.entries, found.open_rounds) == (len(leaves), len(day.left_open))
    assert found.rounds == topics.count("round.opened")
    assert found.closed_days == topics.count("day.closed") > 3
    assert found.house == site.pit.casino.load(HOUSE).state
    assert {void.id for void in found.voided if void.was_open} == set(day.voided_open)
    assert {void.id for void in found.voided if not void.was_open} == set(day.voided_settled)


def test_a_log_may_stop_after_any_command_but_not_inside_one(honest, log):
    records = [n for n, entry in enumerate(log.entries) if entry.event.topic == "command.recorded"]
    for end in records[::13]:
        assert examined(honest[:end]).failures == []
    [failure] = examined(honest[: log.find("round.card_drawn")]).failures
    assert "ends in the middle" in failure.reason


def test_what_is_set_aside_on_disk_comes_back_the_same(honest, monkeypatch):
    in_memory = examined(honest)
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0)
    assert examined(honest) == in_memory


def test_a_voided_winner_is_listed_with_what_it_would_have_paid(shared_site):
    def wins_by_standing(game):
        waits = game.turn and "stand" in game.turn.offers
        while game.turn:
            game.choose(game.house_choice(game.turn))
        ended.append(game)
        return (
            waits and game.events[-1].topic == "round.wager_settled" and game.events[-1].paid > 1000
        )

    floor, ended = Floor(shared_site), []
    round_ = floor.deal(floor.player(), "blackjack-six-deck", wanted=wins_by_standing)
    floor.void(round_.id)
    [void] = examined(leaves_of(shared_site.pit.casino)).voided
    assert (void.id, void.staked, void.paid, void.would_have_paid) == (round_.id, 1000, 0, 2000)
    assert void.hands == ended[-1].dealer.hands
    assert void.next_cards == tuple(ended[-1].dealer.deal("spare") for _ in range(5))
    assert void.voided_by.startswith("pit boss (admin key")
    assert (void.reason, void.approval_reference) == ("the table's camera failed", "ticket-7")


def test_commitments_may_be_retired_once_after_a_new_master_key(log):
    player = log.stream(log.find("account.opened"))
    log.append((HOUSE, MasterKeyReplaced("new")))
    log.append((player, CommitmentIssued(SealedSeed("a", "new", "b"))))
    found = examined(log.leaves())
    assert (found.failures, found.retired_commitments) == ([], 1)
    again = log.append((player, CommitmentIssued(SealedSeed("c", "new", "d"))))
    assert [failure.index for failure in examined(log.leaves()).failures] == [again]


def test_a_new_master_key_and_a_restore_raise_no_alarm(tmp_path):
    with Site(Config(tmp_path, Settings()), background=False) as site:
        floor, console = Floor(site), Call(THE_CONSOLE)
        one, two = floor.player(), floor.player()
        table, begun = floor.table(one), floor.deal(two, "blackjack-open", offering="stand")
        floor.do(tables.offer_bet, one, table.id, 1000, "s", None)
        site.run(custody.replace_master_key(site.pit, console))
        site.run(retire_commitments(site.pit, site.services.projector))
        at_table = floor.deal_at(table, one)
        lost = {"last_checkpoint": None, "last_keys": (), "kept": 0, "lost": 0}
        site.run(custody.declare_restore(site.pit, console, SigningKeys(tmp_path), GROUNDS, **lost))
        site.run(retire_commitments(site.pit, site.services.projector))
        floor.win(two)
        found = examined(leaves_of(site.pit.casino))
    assert (found.failures, found.retired_commitments) == ([], 5)
    assert {void.id: void.voided_by for void in found.voided} == {
        begun.id: "house",
        at_table.id: "house",
    }


def test_other_processes_find_what_one_process_finds(monkeypatch):
    log = ForgedLog(leaf for command in long_log(120, players=5) for leaf in command)
    forged = [log.change(log.find("round.card_drawn", after=n), card="1x") for n in (50, 700, 1600)]
    monkeypatch.setattr(redeal_pool, "ROUNDS_IN_A_BATCH", 7)
    monkeypatch.setattr(redeal_pool, "BATCHES_DEALT_INLINE", 1)
    others, helpers = set(multiprocessing.active_children()), set()

    def batches():
        yield log.leaves()
        helpers.update(set(multiprocessing.active_children()) - others)

    found = examine(batches(), jobs=2)
    assert [failure.index for failure in found.failures] == forged
    assert found == examined(log.leaves())
    assert helpers and not any(helper.is_alive() for helper in helpers)


def test_only_the_first_failures_are_kept_and_all_are_counted():
    found = examined([b"[" * 5000, b"", b"\xff"] * 100)
    assert [failure.index for failure in found.failures] == list(range(100))
    assert (found.failure_count, found.house) == (300, None)


def test_absurd_values_give_printable_failures_and_no_crash(honest):
    chance = Random(5)
    numbers, words = (-1, 10**13, int("9" * 4299)), ("", "../\x1b[2J" * 999, "9999-12-31")

    def spoil(value):
        if isinstance(value, list) and value:
            place = chance.randrange(len(value))
            return [*value[:place], spoil(value[place]), *value[place + 1 :]]
        return chance.choice(words if isinstance(value, str) else numbers)

    for _ in range(12):
        leaves = list(honest)
        for index in chance.sample(range(len(leaves)), 40):
            stream, version, topic, (at_ms, event) = json.loads(leaves[index])
            leaves[index] = json.dumps([stream, version, topic, [at_ms, spoil(event)]]).encode()
        found = examined(leaves)
        assert found.failures
        assert all(each.reason.isprintable() and len(each.reason) < 500 for each in found.failures)
        assert "\x1b" not in str(found.voided)


def test_the_examination_loads_no_store():
    program = "import sys, projections.verifier.examination; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"infra", "eventsourcing", "sqlalchemy", "psycopg"} & set(loaded)
