import json

import pytest
from sqlalchemy import select

from domain.events import BrokenStream
from projections.models import projector
from projections.reading import queries
from projections.storage import schema
from tests.support.client import ok, refused
from tests.support.desk import fill_the_desk
from tests.support.processes import pitledger
from tests.support.site import Site, forge


def play_a_little(site):
    """A loss on 1 January, a win on the 2nd and an open round on the 3rd; then another's round."""
    admin = site.admin
    player = admin.new_player()
    lost = player.finish(site.deal(player, "T 9 7 T"))
    site.clock.advance(hours=24)
    player = admin.sign_in(player.id)
    won = player.finish(site.deal(player, "T 7 9 T", amount=5000))
    site.clock.advance(hours=24)
    player = admin.sign_in(player.id)
    still_open = site.deal(player)
    ok(admin.pay(player.id, "withdrawals", 300, pending=True))
    other = admin.new_player(currency="JPY")
    elsewhere = other.finish(ok(other.bet(100, game="blackjack-european")))
    ok(admin.post("/v1/guests"))
    ok(other.post("/v1/tables", {}))
    site.run_timers()
    return player, [each["id"] for each in (lost, won, still_open, elsewhere)]


def contents(site):
    with site.services.projector.database.reading() as connection:
        return {
            name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.metadata.tables.items()
            if table is not schema.progress
        }


def test_rounds_are_found_by_player_game_time_status_and_win(site):
    player, (lost, won, still_open, elsewhere) = play_a_little(site)

    def found(**query):
        return [each["id"] for each in site.admin.items("/v1/rounds", **query)]

    assert found() == [elsewhere, still_open, won, lost]
    assert found(player=player.id) == [still_open, won, lost]
    assert found(game="blackjack-european") == [elsewhere]
    assert found(status="open") == [still_open]
    assert (found(min_win=5000), found(min_win=5001), found(min_paid=10_000)) == ([won], [], [won])
    assert found(max_win=-1000, status="settled") == [lost]
    assert found(**{"from": "2026-01-02", "to": "2026-01-02"}) == [won]
    assert found(to="2026-01-02T12:59:59+01:00") == [lost]


def test_pages_neither_skip_nor_repeat_while_the_log_grows(site):
    players = [site.admin.new_player(0).id for _ in range(5)]
    seen, cursor = [], {}
    while True:
        page = ok(site.admin.get("/v1/players", limit=2, **cursor))
        seen += [player["id"] for player in page["items"]]
        site.admin.new_player(0)
        if page["next"] is None:
            break
        cursor = {"cursor": page["next"]}
    assert seen == players[::-1]


def test_projected_balances_equal_the_accounts(site):
    play_a_little(site)
    listed = site.admin.items("/v1/players")
    assert len(listed) == 3
    assert listed == [ok(site.admin.get(f"/v1/players/{player['id']}")) for player in listed]


def test_the_audit_trail_says_who_did_what_when_with_the_balance_before_and_after(site):
    admin = site.admin
    player = admin.new_player(0)
    headers = {"Idempotency-Key": "k", "X-Request-ID": "ticket-7"}
    body = {"amount": 5000, "reference": "r"}
    payment = ok(admin.send("POST", f"/v1/players/{player.id}/deposits", headers, json=body))
    site.clock.advance(minutes=5)
    player.account()
    round_ = player.finish(site.deal(player, "T 7 9 T"))
    refused(player.bet(50_000), 409)

    trail = admin.items("/v1/audit", player=player.id)[::-1]
    key = admin.items("/v1/keys")[0]["id"]
    assert [
        (row["command"], row["actor"], row["subject"], row["balance_before"], row["balance_after"])
        for row in trail
    ] == [
        ("player.register", key, None, 0, 0),
        ("session.open", key, player.session, 0, 0),
        ("payment.deposit", key, payment["id"], 0, 5000),
        ("round.bet", player.id, round_["id"], 5000, 4000),
        ("round.act", player.id, round_["id"], 4000, 6000),
    ]
    assert admin.items("/v1/audit", request_id="ticket-7") == [trail[2]]
    assert (trail[4]["at"], trail[4]["session"]) == ("2026-01-01T12:05:00.000Z", player.session)
    assert admin.items("/v1/audit", subject=key)[0]["role"] == "console"


def test_rebuild_gives_the_same_rows_while_the_server_runs(site):
    play_a_little(site)
    fill_the_desk(site)
    site.run_timers()
    site.admin.items("/v1/rounds")
    before = contents(site)
    with site.services.projector.database.writing() as connection:
        connection.execute(schema.players.update().values(balance=1))
        connection.execute(schema.rounds.delete())
    done = pitledger("rebuild", "--json", config=site.config)
    assert json.loads(done.stdout) == {"log_position": site.pit.casino.head()}
    assert contents(site) == before
    assert [name for name, rows in before.items() if not rows] == [schema.wallet_transfers.name]


def test_batch_size_and_crashes_make_no_difference(config, monkeypatch):
    with Site(config, background=False) as site:
        play_a_little(site)
        fill_the_desk(site)
        follower = site.services.projector
        follower.clear()
        follower.catch_up()
        in_one_batch = contents(site)

        def crash(*_):
            raise KeyboardInterrupt

        follower.clear()
        monkeypatch.setattr(projector, "EVENTS_IN_A_BATCH", 3)
        while follower.progress().position < site.pit.casino.head():
            with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
                patch.setattr(projector, "_PROJECTIONS", (*projector._PROJECTIONS, crash))
                follower.step()
            follower.step()
        assert contents(site) == in_one_batch


def test_a_new_version_of_the_projections_is_rebuilt(config, monkeypatch):
    with Site(config, background=False) as site:
        follower = site.services.projector
        follower.catch_up()
        follower.prepare()
        assert follower.progress().position == site.pit.casino.head()
        monkeypatch.setattr(projector, "VERSION", schema.VERSION + 1)
        before = follower.progress()
        follower.prepare()
        assert follower.is_outdated() and follower.progress() == before
        follower.catch_up()
        assert not follower.is_outdated() and follower.progress().build != before.build


def test_a_search_says_so_when_the_projections_are_behind(config, monkeypatch):
    monkeypatch.setattr(queries, "CATCH_UP_SECONDS", 0.05)
    with Site(config, background=False) as site:
        refused(site.admin.get("/v1/players"), 503, "projections-behind")
        ok(site.admin.new_player().bet())


def test_a_search_does_the_projectors_work_while_there_is_none(config):
    with Site(config, background=False) as site:
        player = site.admin.new_player()
        assert site.admin.items("/v1/players") == [player.account()]


def test_a_balance_that_does_not_add_up_stops_the_projector(config):
    with Site(config, background=False) as site:
        player = site.admin.new_player(777)
        forge(config, player.id, 4, lambda state: state.replace("777]]", "999]]"))
        with pytest.raises(BrokenStream, match="balance of 999"):
            site.services.projector.catch_up()


def test_a_search_that_a_rebuild_overtakes_does_not_answer_with_nothing(config, monkeypatch):
    with Site(config, background=False) as site:
        site.admin.new_player()
        site.services.projector.catch_up()
        fetch = site.services.queries.fetch

        def fetch_after_a_rebuild_began(query):
            site.services.projector.clear()
            return fetch(query)

        monkeypatch.setattr(site.services.queries, "fetch", fetch_after_a_rebuild_began)
        refused(site.admin.get("/v1/players"), 503, "projections-behind")
