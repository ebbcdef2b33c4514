import io
import json

import pytest
from sqlalchemy import Engine, event

from api.report_files import ReportWriter
from infra.config.settings import Config, Settings
from projections.reports import players
from tests.support.client import GAME, ok, refused
from tests.support.site import Site

WINS, LOSES, PUSHES = "T 7 9 T", "T 9 7 T", "T 9 9 T"


@pytest.fixture
def quiet(tmp_path):
    settings = Settings(session_idle_seconds=10**7)
    with Site(Config(tmp_path, settings), background=False) as site:
        yield site


def cells(report, *names):
    return [tuple(row[name] for name in names) for row in report["rows"]]


def play(site, player, ranks, amount=1000):
    return player.finish(site.deal(player, ranks, amount))


def void(site, round_):
    ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "a fault"}))


def little_play(site, player):
    names = ("flag", "amount", "deposits", "staked", "stakes_required")
    rows = cells(site.report("aml", player=player.id), *names)
    return [figures for flag, *figures in rows if flag == "little-play"]


def test_a_statement_has_every_void_and_the_debt_that_they_left(site):
    admin, player = site.admin, site.admin.new_player(10_000)
    played = [play(site, player, ranks) for ranks in [LOSES] * 5 + [WINS] * 2]
    ok(admin.pay(player.id, "withdrawals", 7000))
    for round_ in reversed(played):
        void(site, round_)
    statement = site.report("statement", player=player.id)
    assert cells(statement, "kind", "details", "amount", "balance", "debt_change", "debt")[-7:] == [
        ("correction", GAME, 0, 0, 1000, 1000),
        ("correction", GAME, 0, 0, 1000, 2000),
        *(("correction", GAME, 1000, 1000 * n, 0, 2000) for n in range(1, 6)),
    ]
    assert "Debt to the house: 0.00 EUR at opening; 20.00 EUR at closing." in statement["notes"]
    problem = refused(admin.pay(player.id, "withdrawals", 5000), 409, "insufficient-funds")
    assert "3000 is available, since the player has a debt of 2000" in problem["detail"]


def test_a_statement_follows_a_debt_from_an_earlier_day_to_its_end(quiet):
    admin, player = quiet.admin, quiet.admin.new_player(0)
    deposit = ok(admin.pay(player.id, "deposits", 5000, reference="first"))
    pushed = play(quiet, player, PUSHES)
    ok(admin.pay(player.id, "withdrawals", 5000))
    ok(admin.post(f"/v1/payments/{deposit['id']}/reverse", {}))
    names = ("kind", "details", "amount", "debt_change", "debt")
    first_day = quiet.report("statement", player=player.id)
    assert cells(first_day, *names)[-1] == ("reversal", "first", 0, 5000, 5000)
    quiet.clock.advance(hours=24)
    void(quiet, pushed)
    ok(admin.pay(player.id, "deposits", 2000, reference="second"))
    for how, amount in (("collect", 2000), ("write-off", 3000)):
        ok(
            admin.post(
                f"/v1/players/{player.id}/debt", {"how": how, "amount": amount, "reason": "r"}
            )
        )
    assert cells(quiet.report("statement", player=player.id, to="today"), *names) == [
        ("correction", GAME, 0, 0, 5000),
        ("deposit", "second", 2000, 0, 5000),
        ("debt-collected", None, -2000, -2000, 3000),
        ("debt-written-off", None, 0, -3000, 0),
    ]


def test_a_longer_statement_takes_no_more_queries(quiet, monkeypatch):
    player, projector = quiet.admin.new_player(), quiet.services.projector

    def statement_after(rounds):
        for _ in range(rounds):
            ok(player.bet(game="baccarat", bets=[{"spot": "banker", "amount": 100}]))
        projector.catch_up()
        queries, file = [], io.BytesIO()

        def count(*_):
            queries.append(1)

        event.listen(Engine, "before_cursor_execute", count)
        days = {"since": None, "until": "today", "period": None}
        ReportWriter(projector, quiet.clock(), 0).write_report(
            file, "statement", "json", player=player.id, **days
        )
        event.remove(Engine, "before_cursor_execute", count)
        return len(queries), json.loads(file.getvalue())["rows"]

    (few, _), (many, rows) = statement_after(1), statement_after(20)
    assert few == many > 0
    assert {row["details"] for row in rows[1:]} == {"baccarat"}
    # A batch may end between a stake and its payout.
    monkeypatch.setattr(players, "_EVENTS_IN_A_BATCH", 2)
    assert statement_after(0)[1] == rows


def test_only_what_was_staked_after_a_deposit_counts_as_its_play(site):
    admin, player = site.admin, site.admin.new_player(30_000)
    for _ in range(3):
        play(site, player, PUSHES, 30_000)
    site.clock.advance(minutes=1)
    ok(admin.pay(player.id, "deposits", 150_000))
    play(site, player, PUSHES, 1000)
    ok(admin.pay(player.id, "withdrawals", 150_000))
    assert little_play(site, player) == [[150_000, 150_000, 1000, 75_000]]
    assert cells(site.report("aml"), "deposited_at") == [("2026-01-01T12:01:00.000Z",)]


def test_what_follows_a_request_neither_raises_nor_clears_its_flag(quiet):
    admin = quiet.admin
    cleared, honest = admin.new_player(10_000), admin.new_player(2000)
    ok(admin.pay(cleared.id, "withdrawals", 4000, pending=True))
    play(quiet, cleared, PUSHES, 6000)
    ok(admin.pay(cleared.id, "withdrawals", 500))
    play(quiet, honest, PUSHES, 1000)
    ok(admin.pay(honest.id, "withdrawals", 2000))
    ok(admin.pay(honest.id, "deposits", 50_000))
    assert little_play(quiet, cleared) == [[4000, 10_000, 0, 5000]]
    assert little_play(quiet, honest) == []


def test_a_void_takes_back_only_the_play_that_its_round_gave(quiet):
    admin = quiet.admin
    early, late = admin.new_player(2000), admin.new_player(10_000)
    quiet.clock.advance(hours=24)
    play(quiet, early, PUSHES, 1000)
    before_the_deposit = play(quiet, early, PUSHES, 2000)
    after_the_deposit = play(quiet, late, PUSHES, 9000)
    quiet.clock.advance(hours=24)
    ok(admin.pay(early.id, "deposits", 2000))
    ok(admin.pay(late.id, "withdrawals", 100, pending=True))
    quiet.clock.advance(hours=24)
    for player in (early, late):
        play(quiet, player, PUSHES, 1000)
    quiet.clock.advance(hours=24 * 30)
    for player, round_ in ((early, before_the_deposit), (late, after_the_deposit)):
        void(quiet, round_)
        ok(admin.pay(player.id, "withdrawals", 3000))
    assert little_play(quiet, early) == []
    # The deposit is far outside the window, and is shown all the same.
    assert little_play(quiet, late) == [[3000, 10_000, 1000, 5000]]
