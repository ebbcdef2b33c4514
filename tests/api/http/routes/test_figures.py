"""The dashboard's figures, against the reports that are counted by other code."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from io import BytesIO

import pytest
from pypdf import PdfReader
from sqlalchemy import event

from domain.accounts.account import Paid
from infra.config.settings import Config, Settings
from projections.models import projector
from projections.storage import schema
from tests.support.busy_day import Floor, busy_day
from tests.support.client import ok, refused
from tests.support.proof import play
from tests.support.site import Clock, Site

SUMS = ("rounds", "staked", "paid", "ggr")
CURRENCIES = ("EUR", "GBP", "JPY")


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def busy(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None
    settings = Settings(time_zone="America/New_York", cutoff_hour=4)
    with Site(Config(tmp_path_factory.mktemp("busy"), settings, url), background=False) as site:
        busy_day(site)
        yield site


def figures(site, path="/v1/figures", currency="EUR", **query):
    site.services.projector.catch_up()
    return ok(site.admin.get(path, currency=currency, **query))


def summed(rows, key):
    sums = defaultdict(Counter)
    for row in rows:
        sums[row[key]].update({name: row[name] for name in SUMS})
    return {name: dict(each) for name, each in sums.items() if any(each.values())}


@pytest.mark.parametrize("by", ["day", "hour"])
def test_figures_are_the_revenue_and_liability_reports_to_the_cent(busy, by):
    revenue, liability = (busy.report(name)["rows"] for name in ("revenue", "liability"))
    assert any(row["kind"] == "correction" for row in revenue)
    assert any(row["in_play"] for row in liability)
    for currency in CURRENCIES:
        found = figures(busy, currency=currency, days=7, by=by)
        earned = [row for row in revenue if row["currency"] == currency]
        assert summed(found["series"], "day") == summed(earned, "day") != {}
        assert summed(found["games"], "game") == summed(earned, "game")
        assert found["totals"]["ggr"] == sum(row["ggr"] for row in earned)
        corrections = sum(row["ggr"] for row in earned if row["kind"] == "correction")
        assert found["totals"]["corrections"] == corrections
        at_days_end = {point["day"]: point for point in found["series"]}
        for row in (row for row in liability if row["currency"] == currency):
            that_day = figures(busy, currency=currency, to=row["day"])["totals"]
            for point in (at_days_end[row["day"]], that_day):
                assert (point["liability"], point["in_play"]) == (row["liability"], row["in_play"])


def test_one_games_figures_are_its_row_among_all_the_games(busy):
    for row in figures(busy, days=7)["games"]:
        own = figures(busy, days=7, game=row["game"])
        assert own["games"] == [row]
        assert all(own["totals"][name] == row[name] for name in (*SUMS, "players"))


def test_play_money_and_test_accounts_are_left_out(busy):
    listed = {row["code"]: row for row in busy.admin.with_role("support").items("/v1/currencies")}
    assert list(listed) == ["EUR", "FUN", "GBP", "JPY"]
    assert listed["JPY"] == {"code": "JPY", "exponent": 0, "real_money": True}
    assert not listed["FUN"]["real_money"]
    assert not any(figures(busy, currency="FUN", days=7)["totals"].values())


def test_top_players_are_ranked_by_their_rounds_that_still_stand(busy):
    real = {row["player"] for row in busy.report("player-summary")["rows"]}
    nets = Counter()
    for round_ in busy.admin.items("/v1/rounds", status="settled"):
        if round_["currency"] == "EUR" and round_["player"] in real:
            nets[round_["player"]] += round_["paid"] - round_["staked"]
    ranked = sorted(nets.items(), key=lambda each: (-abs(each[1]), each[0]))
    top = figures(busy, "/v1/figures/players", days=7, limit=2)
    assert top["winners"]
    for side, sign in (("winners", 1), ("losers", -1)):
        expected = [each for each in ranked if each[1] * sign > 0][:2]
        assert [(row["player"], row["net"]) for row in top[side]] == expected


def test_a_games_running_return_ends_at_the_game_performance_report(busy):
    reported = [row for row in busy.report("game-performance")["rows"] if row["verdict"]]
    assert {row["version"] for row in reported} == {1, 2}
    for row in reported:
        series = figures(busy, f"/v1/games/{row['game']}/returns", row["currency"], days=7)[
            "series"
        ]
        last = [point for point in series if point["version"] == row["version"]][-1]
        assert last.items() - row.items() == {("day", last["day"])}


def test_the_odds_of_each_game_and_version_need_no_play(busy):
    odds = {each["game"]: each for each in busy.admin.items("/v1/odds")}
    assert list(odds) == [game["id"] for game in busy.admin.items("/v1/games")]
    assert odds["baccarat"]["edge_percent"]["banker"] == 1.0579
    assert odds["blackjack-open"]["version"] == 3
    (first,) = busy.admin.items("/v1/odds", game="blackjack-open", version=1)
    assert (first["version"], first["edge_percent"]["1"]) == (1, 0.4306)
    for query in ({"game": "dice"}, {"version": 1}, {"game": "blackjack-open", "version": 4}):
        assert busy.admin.get("/v1/odds", **query).status_code == 422


def test_a_band_over_few_rounds_is_put_in_words_for_people_but_not_for_programs(busy):
    def report(format):
        return busy.admin.get("/v1/reports/game-performance", period="ltd", format=format)

    few = [row for row in ok(report("json"))["rows"] if row["verdict"] == "too-few-rounds"]
    low = min(row["low_percent"] for row in few)
    assert low < 0 and str(low) in report("csv").text
    printed = " ".join(
        page.extract_text() for page in PdfReader(BytesIO(report("pdf").content)).pages
    )
    assert " ".join(printed.split()).count("too few rounds") == 2 * len(few)
    assert f"{low:,.2f}%" not in printed


def test_a_games_versions_say_what_changed(busy):
    third, second, first = busy.admin.items("/v1/games/blackjack-open/versions")
    assert [each["version"] for each in (third, second, first)] == [3, 2, 1]
    assert third["rules_digest"] == first["rules_digest"] and first["after"] is None
    assert second["limits"]["min"] == 500 and "limits.min = 500" in second["after"]


def test_the_hours_do_not_depend_on_where_batches_were_cut(busy, monkeypatch):
    def rows():
        busy.services.projector.catch_up()
        with busy.services.projector.database.reading() as connection:
            kept = (schema.play_hours, schema.currencies, schema.booking, schema.players)
            return [set(connection.execute(table.select())) for table in kept]

    before = rows()
    for size in (97, 20_000):
        monkeypatch.setattr(projector, "EVENTS_IN_A_BATCH", size)
        busy.services.projector.clear()
        assert rows() == before


def test_figures_and_the_quick_reconciliation_read_no_table_of_rounds(busy):
    statements, engine = [], busy.services.projector.database._engine
    busy.services.projector.catch_up()

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    event.listen(engine, "before_cursor_execute", note)
    for path in ("/v1/figures", "/v1/figures/players", "/v1/games/baccarat/returns"):
        figures(busy, path, days=30)
    assert ok(busy.admin.get("/v1/reconciliation"))["reconciled"]
    event.remove(engine, "before_cursor_execute", note)
    asked = " ".join(statements)
    assert schema.play_hours.name in asked
    assert schema.rounds.name not in asked and schema.audit.name not in asked


def test_a_player_counts_once_in_any_period_however_often_they_come(tmp_path):
    habits = [range(9), (0, 1, 5), (2, 8), (4,), (0, 8)]
    with Site(Config(tmp_path, Settings()), background=False) as site:
        floor = Floor(site)
        players = [floor.player().id for _ in habits]
        for day in range(9):
            for hour in (13, 15):
                site.clock.set(f"2026-01-0{day + 1}T{hour}:00:00Z")
                for player, days in zip(players, habits, strict=True):
                    if day in days:
                        play(site, 2, site.admin.sign_in(player))
        assert sum(isinstance(each.event, Paid) for each in site.log()) == 68
        for first in range(9):
            for last in range(first, 9):
                period = {"from": f"2026-01-0{first + 1}", "to": f"2026-01-0{last + 1}"}
                found = figures(site, **period)
                came = sum(any(first <= day <= last for day in days) for days in habits)
                assert found["totals"]["players"] == found["games"][0]["players"] == came
        hours = figures(site)["series"]
        assert {p["hour"]: p["players"] for p in hours if p["players"]} == {13: 3, 15: 3}


def test_today_is_set_against_yesterday_and_last_week_up_to_the_same_hour(tmp_path):
    with Site(Config(tmp_path, Settings()), background=False) as site:
        player = site.admin.new_player().id
        sittings = {"01T13": 1, "01T15": 8, "07T14": 2, "07T15": 16, "08T14": 4}
        for when, rounds in sittings.items():
            site.clock.set(f"2026-01-{when}:30:00Z")
            play(site, rounds, site.admin.sign_in(player))
        today = figures(site)
        assert (today["through_hour"], len(today["series"])) == (14, 15)
        periods = [today, *today["earlier"]]
        assert [(each["to"][-2:], each["totals"]["rounds"]) for each in periods] == [
            ("08", 4),
            ("07", 2),
            ("01", 1),
        ]
        assert sum(point["rounds"] for point in today["earlier"][0]["series"]) == 18
        assert figures(site, to="yesterday")["totals"]["rounds"] == 18
        assert figures(site, days=7)["earlier"][0]["totals"]["rounds"] == 1


def test_a_day_on_which_the_clocks_go_back_has_25_hours(tmp_path):
    settings = Settings(time_zone="Europe/Copenhagen", cutoff_hour=6)
    with Site(Config(tmp_path, settings), Clock("2026-10-25T04:59:00Z"), background=False) as site:
        player = site.admin.new_player()
        play(site, 1, player)
        site.clock.advance(minutes=1)
        play(site, 2, player)
        # A clock that is behind does not reopen an hour.
        site.clock.advance(minutes=-5)
        play(site, 1, player)
        today = figures(site)
        long_day = today["earlier"][0]["series"]
        assert (len(long_day), long_day[0]["starts_at"]) == (25, "2026-10-24T04:00:00.000Z")
        assert (long_day[24]["rounds"], today["series"][0]["rounds"]) == (1, 3)


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ({"currency": "eur"}, "currency"),
        ({"days": 93}, "days"),
        ({"from": str(date(2026, 1, 1) - timedelta(92))}, "from"),
        ({"from": "2026-01-02"}, "from"),
        ({"from": "today", "days": 1}, "days"),
        ({"to": "soon"}, "to"),
        ({"days": 8, "by": "hour"}, "by"),
        ({"game": "snap"}, "game"),
    ],
)
def test_a_question_that_has_no_answer_is_refused_by_its_field(shared_site, query, field):
    answer = shared_site.admin.get("/v1/figures", **{"currency": "EUR"} | query)
    assert refused(answer, 422)["detail"].startswith(f"{field}: ")
