import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from infra.runner import pit
from infra.stores.casino import Stream
from infra.stores.codec import SNAPSHOT_LAYOUT
from projections.crosscheck import MOST_FAILURES, check_derived
from projections.models import projector
from projections.storage import schema
from projections.storage.database import Database
from tests.projections.models.test_projections import contents, play_a_little
from tests.support.client import ok
from tests.support.desk import fill_the_desk
from tests.support.processes import pitledger
from tests.support.site import Site, forge, sql

on_one_store = pytest.mark.parametrize("config", ["sqlite"], indirect=True)


@pytest.fixture
def still(config, monkeypatch):
    """No projector runs by itself, and snapshots are frequent."""
    monkeypatch.setattr(pit, "SNAPSHOT_INTERVAL", 4)
    with Site(config, background=False) as site:
        yield site


def check(site):
    return check_derived(site.pit.casino, site.services.projector.database)


def reasons(site):
    return [failure.reason for failure in check(site)]


def edit(site, *statements):
    with site.services.projector.database.writing() as connection:
        for statement in statements:
            if isinstance(statement, str):
                connection.exec_driver_sql(statement)
            else:
                connection.execute(statement)


def test_an_honest_store_passes_unchanged_until_a_row_is_taken_from_each_table(still):
    play_a_little(still)
    fill_the_desk(still)
    still.services.projector.catch_up()
    before = contents(still), list(still.pit.casino.read_snapshots())
    assert check(still) == []
    assert (contents(still), list(still.pit.casino.read_snapshots())) == before and all(before)

    # This casino has no wallet.
    skipped = (schema.progress, schema.wallet_transfers)
    filled = [table for table in schema.metadata.sorted_tables if table not in skipped]
    for table in filled:
        (key,) = table.primary_key
        edit(still, table.delete().where(key == select(key).limit(1).scalar_subquery()))
    found = reasons(still)
    assert [reason.partition(":")[0] for reason in found] == [table.name for table in filled]
    assert all(reason.endswith("is missing") for reason in found)


def test_edited_and_added_rows_are_named_with_their_round_and_player(still):
    player, (_, won, *_) = play_a_little(still)
    rounds, players = schema.rounds, schema.players
    copied = [999_999 if column.primary_key else column for column in rounds.c]
    edit(
        still,
        players.update().where(players.c.id == player.id).values(external_id=None),
        rounds.insert().from_select(rounds.c, select(*copied).where(rounds.c.id == won)),
        rounds.update().where(rounds.c.id == won).values(paid=7),
    )
    renamed, edited, added = check(still)
    assert f"player '{player.id}', has external_id = None, but" in renamed.reason
    assert edited.reason.startswith("projected_rounds: the row with position ")
    assert edited.reason.endswith(f"player '{player.id}', has paid = 7, but the log gives 10000")
    assert "position 999999" in added.reason and "does not come from the log" in added.reason
    assert edited.round == added.round == won

    edit(still, "UPDATE projected_booking SET day = 'infinity'")
    assert "projected_booking: the row with day 'infinity' does not come" in "".join(reasons(still))

    edit(still, "UPDATE projected_audit_trail SET at_ms = 0, role = '\x1b[2J', command = ''")
    assert len(found := reasons(still)) == MOST_FAILURES and "\x1b" not in "".join(found)


def test_tables_that_are_behind_older_or_not_made_yet_are_no_failure(still):
    follower = still.services.projector
    assert check(still) == []
    player = still.admin.new_player()
    follower.catch_up()
    ok(player.bet())
    assert check(still) == []
    edit(still, schema.players.delete(), schema.progress.update().values(version=0))
    assert check(still) == []
    # Or marking the tables as old would hide an edit for as long as the server ran.
    follower.step()
    assert len(contents(still)[schema.players.name]) == 1
    with_views = " CASCADE" if still.config.database_url else ""
    edit(still, *(f"DROP TABLE {name}{with_views}" for name in schema.metadata.tables))
    assert check(still) == []


@on_one_store
def test_progress_that_no_projector_could_have_made_is_a_failure(still):
    still.admin.new_player()
    still.services.projector.catch_up()
    head, progress = still.pit.casino.head(), schema.progress
    for change, told in (
        (progress.update().values(position=head + 1), f"but the log ends at {head}"),
        (progress.update().values(position=head - 1), f"position = {head - 1}, but"),
        (progress.update().values(position=head, landmark="x"), "has landmark = 'x'"),
        ("DROP TABLE projected_payments", "projected_payments is missing"),
        (progress.update().values(version=schema.VERSION + 1), "but this release makes"),
        (progress.delete(), "must have exactly one row"),
    ):
        edit(still, change)
        (reason,) = reasons(still)
        assert told in reason


@on_one_store
def test_a_damaged_log_is_one_failure(still):
    player = still.admin.new_player()
    round_id = still.deal(player)["id"]
    still.services.projector.catch_up()
    for change, told in (
        (lambda state: state.replace(player.id, "f" * 32), "cannot be projected: KeyError"),
        (lambda state: state[:-1], "is unreadable"),
    ):
        forge(still.config, round_id, 2, change)
        (reason,) = reasons(still)
        assert reason.startswith("the log is damaged") and told in reason


def test_wrong_snapshots_are_named_and_rebuild_discards_only_those(still):
    casino, player = still.pit.casino, still.admin.new_player(777)
    honest, account = list(casino.read_snapshots()), casino.load(player.id)
    early = casino.load(player.id, 2)
    casino.keep_snapshots(
        [
            casino.load(player.id, 1),
            replace(early, state=replace(early.state, balance=10**6)),
            Stream(player.id, 2**31 - 1, account.state),
            Stream("f" * 32, 1, account.state),
        ]
    )
    key = SNAPSHOT_LAYOUT.key(player.id, SNAPSHOT_LAYOUT.topics["snapshot.account"])
    first = f"originator_id = '{key}' AND originator_version = 1"
    sql(still.config, f"UPDATE snapshots_1 SET state = NULL WHERE {first}")

    found = {(each.stream, each.version): each.reason for each in check(still)}
    assert found.pop((player.id, 1)).endswith("is unreadable")
    assert found.pop((player.id, 2)).endswith("state.balance = 1000000, but the log gives 0")
    assert found.pop((player.id, 2**31 - 1)).endswith(f"the log gives {account.version}")
    assert found.keys() == {("f" * 32, 1)}

    done = pitledger("rebuild", config=still.config)
    assert done.returncode == 0 and "wrong snapshots discarded: 4" in done.stderr
    assert list(casino.read_snapshots()) == honest != []
    assert casino.load(player.id) == account


def test_play_and_rebuilds_during_the_check_raise_no_alarm(site, monkeypatch):
    monkeypatch.setattr(pit, "SNAPSHOT_INTERVAL", 4)
    monkeypatch.setattr(projector, "EVENTS_IN_A_BATCH", 200)
    player, stop, turns = site.admin.new_player(), threading.Event(), []

    def disturb():
        with closing(Database(site.config)) as database:
            while not stop.wait(0.02):
                player.finish(ok(player.bet(100)))
                if len(turns) % 2:
                    projector.Projector(site.pit.casino, database).clear()
                turns.append(True)

    with ThreadPoolExecutor(1) as pool:
        disturbing = pool.submit(disturb)
        try:
            while len(turns) < 6 and not disturbing.done():
                assert check(site) == []
        finally:
            stop.set()
        disturbing.result()
