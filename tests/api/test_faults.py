"""The short form of `make faults`: every kind of fault once, on real processes."""

import asyncio
import json
import sys
from contextlib import ExitStack
from copy import deepcopy

import pytest

from bench.faults import outages, wallet_faults
from bench.faults.audit import audit, check_books, check_store
from bench.faults.kinds import KINDS
from bench.faults.rig import SETUPS, Rig
from bench.faults.trial import pack_of, plan, run_trial
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import to_base64
from tests.support.site import tamper

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the harness needs Linux's /proc")

ONCE = {
    "sqlite": [
        *("wallet-kill", "wallet-down", "wallet-decimals"),
        *("lost-answer", "full-disk", "kill-both", "clock-forward", "clock-into-yesterday"),
        *("webhook", "witness"),
    ],
    "postgres": [
        *("wallet-void", "wallet-garbled", "wallet-refusal"),
        "lost-commit",
        "kill-background",
        "postgres-restart",
        "kill-server",
        "stalled-connection",
        "paused-database",
        "vacuum",
    ],
    "cluster": [
        *("wallet-time-out", "wallet-5xx", "wallet-repeat"),
        "exclusion",
        "revoked-key",
        "clock-back",
        "failover",
        "frozen-server",
        "wrong-master-key",
        *("split-server", "split-standby", "split-primaries"),
    ],
}


@pytest.fixture
def break_things(tmp_path, monkeypatch):
    # `make faults` holds servers to the promised times. Here other tests share the machine.
    monkeypatch.setattr(outages, "ANSWER_SECONDS", 45)
    monkeypatch.setattr(outages, "TAKEOVER_SECONDS", 90)
    monkeypatch.setattr(wallet_faults, "QUICK_SECONDS", 9)

    def run(setup):
        rig = Rig(setup, tmp_path, stack, may_mount=False)
        trial = asyncio.run(run_trial(rig, ONCE[setup], seed=1))
        assert trial.books.violations == []
        assert audit(rig, trial.books) == []
        assert list(trial.counts) == ONCE[setup]
        return rig, trial

    with ExitStack() as stack:
        yield run


def test_the_short_form_and_the_default_plan_have_every_kind_of_fault():
    assert sorted(kind for kinds in ONCE.values() for kind in kinds) == sorted(KINDS)
    pack = pack_of(SETUPS, KINDS)
    planned = plan(7, len(pack), pack)
    assert planned == plan(7, len(pack), pack) != plan(8, len(pack), pack)
    for name, kind in KINDS.items():
        assert {setup for setup in SETUPS if name in planned[setup]} == set(kind.setups)


def test_nothing_is_lost_on_sqlite_and_the_audit_would_see_it(break_things):
    rig, trial = break_things("sqlite")
    assert trial.counts["lost-answer"]["replays"] > 0
    assert trial.counts["full-disk"]["retries"] > 0

    books = deepcopy(trial.books)
    books.acknowledged.remove(disowned := min(books.acknowledged))
    books.refused.add(disowned)
    books.acknowledged.add("faults-never-sent")
    books.balances[player := min(books.balances)] += 1
    note = min(books.checkpoints)
    books.checkpoints.add(note.replace(to_base64(Checkpoint.read(note).root), to_base64(bytes(32))))
    books.balances[on_wallet := min(books.wallet_accounts)] += 2
    books.wallet_stakes[unpaid := min(books.wallet_stakes)] += 1
    books.alarms.add("the log is another")
    with rig.nodes[0].log.open("a") as log:
        print("", json.dumps({"status": 500}), sep="\n", file=log)
    rig.receiver.taken.insert(3, {"id": "ntc_forged"})
    found = "\n".join(check_books(rig, books))
    assert f"{disowned} is in the log, and was refused" in found
    assert "faults-never-sent was acknowledged, and is in the log 0 times" in found
    assert f"player {player} has a balance of" in found
    assert "does not extend the checkpoint" in found
    assert "a signer's alarm: the log is another" in found
    assert f"for player {on_wallet}, who counted" in found and f"round {unpaid} staked" in found
    assert "has a 500" in found
    assert "the webhook was sent {'id': 'ntc_forged'} where" in found

    rig.nodes[0].kill_all()
    tamper(rig.nodes[0].config, "DELETE FROM events WHERE @position = 100")
    assert next(check_store(rig.nodes[0])).startswith("verify failed")


@pytest.mark.usefixtures("postgres_binaries")
def test_nothing_is_lost_on_postgres(break_things):
    rig, _ = break_things("postgres")
    assert (rig.proxy.lost, rig.proxy.stalled) == (1, 1)


@pytest.mark.usefixtures("postgres_binaries")
def test_three_servers_are_one_casino_and_outlive_their_primary(break_things):
    rig, _ = break_things("cluster")
    assert rig.primary.ask("SELECT FROM pg_control_checkpoint() WHERE timeline_id = 3")
