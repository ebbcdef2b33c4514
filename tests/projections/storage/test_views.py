"""What the SQL views show, on both stores."""

import re
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from domain.times import rfc3339
from infra.config.settings import Config, Settings
from tests.projections.storage.test_rebuilding import operator
from tests.support.busy_day import busy_day
from tests.support.client import ok
from tests.support.paths import ROOT
from tests.support.site import Site
from tests.support.wallet import Wallet

MANUAL = (ROOT / "docs/integrate/sql.md").read_text()

# Users' programs rely on these. A column may be added at a view's end, and nothing else may change.
RELEASED = {
    "v1_players": """id external_id person currency wallet mode test:boolean real_money:boolean
        status closed:boolean opened_at:time excluded_until:time balance:money in_play:money
        pending_deposits:money pending_withdrawals:money debt:money owed:money
        balance_minor:bigint in_play_minor:bigint pending_deposits_minor:bigint
        pending_withdrawals_minor:bigint debt_minor:bigint owed_minor:bigint exponent:integer""",
    "v1_rounds": """id seat:integer player external_id game currency wallet mode test:boolean
        real_money:boolean status was_settled:boolean finished_by_house:boolean opened_at:time
        ended_at:time voided_at:time day:date voided_day:date staked:money paid:money ggr:money
        staked_minor:bigint paid_minor:bigint ggr_minor:bigint exponent:integer""",
    "v1_payments": """id player external_id direction status reference method currency mode
        test:boolean real_money:boolean requested_at:time ended_at:time day:date amount:money
        reversed:money amount_minor:bigint reversed_minor:bigint exponent:integer""",
    "v1_postings": """day:date currency wallet account book game kind debit:money credit:money
        debit_minor:bigint credit_minor:bigint exponent:integer""",
    "v1_revenue": """day:date currency wallet game kind corrects_day:date rounds:bigint
        staked:money paid:money ggr:money staked_minor:bigint paid_minor:bigint ggr_minor:bigint
        exponent:integer""",
}
IN_POSTGRES = {"money": "numeric", "time": "timestamptz", "boolean": "bool"}
IN_POSTGRES |= {"integer": "int4", "bigint": "int8"}
IN_SQLITE = {"money": float, "boolean": int, "integer": int, "bigint": int}


def released(view):
    return [(*each.split(":"), "text")[:2] for each in RELEASED[view].split()]


def ask(config, query):
    with operator(config) as connection:
        if config.database_url:
            connection.execute("SET search_path = pitledger_views; SET TimeZone = 'Asia/Tokyo'")
            connection.execute("SET enable_seqscan = off")
        cursor = connection.execute(query)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def as_in_the_api(config, view):
    """A view's rows with times and days as text, and amounts in minor units."""

    def plain(value):
        if isinstance(value, datetime):
            return value.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
        return str(value) if isinstance(value, date) else value

    return [
        {name: plain(row.get(f"{name}_minor", value)) for name, value in row.items()}
        for row in ask(config, f"SELECT * FROM {view}")
    ]


def sums(rows, keys, amounts):
    totals = Counter()
    for row in rows:
        for amount in amounts:
            totals[*(row[key] for key in keys), amount] += row[amount]
    return {key: total for key, total in totals.items() if total}


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def busy(request, tmp_path_factory):
    on_postgres = request.param == "postgres"
    url = request.getfixturevalue("postgres").new_database() if on_postgres else None
    with Wallet() as wallet:
        config = Config(tmp_path_factory.mktemp("data"), Settings(wallets=wallet.settings()), url)
        with Site(config, background=False) as site:
            busy_day(site)
            site.clock.advance(seconds=0.007)
            site.on_wallet = wallet.new_player(site.admin)
            site.on_wallet.finish(site.deal(site.on_wallet, "T 9 7 T"))
            site.dinars = site.admin.new_player(1_234_567, "KWD")
            site.dinars.finish(site.deal(site.dinars, "T 9 7 T"))
            site.barred = site.admin.new_player(1250, "JPY").id
            ok(site.admin.post(f"/v1/players/{site.barred}/exclusions", {"indefinite": True}))
            frozen = {"status": "frozen", "reason": "a check"}
            ok(site.admin.send("PUT", f"/v1/players/{site.barred}/status", json=frozen))
            site.services.projector.catch_up()
            yield site


@pytest.mark.parametrize("view", RELEASED)
def test_the_columns_and_types_are_as_released(busy, view):
    rows, columns = ask(busy.config, f"SELECT * FROM {view}"), released(view)
    assert list(rows[0]) == [name for name, _ in columns]
    if busy.config.database_url:
        types = f"""SELECT udt_name FROM information_schema.columns WHERE table_name = '{view}'
            AND table_schema = 'pitledger_views' AND is_updatable = 'NO'
            ORDER BY ordinal_position"""
        found = [row["udt_name"] for row in ask(busy.config, types)]
        assert found == [IN_POSTGRES.get(kind, kind) for _, kind in columns]
    else:
        for name, kind in columns:
            assert {type(row[name]) for row in rows} <= {IN_SQLITE.get(kind, str), type(None)}, name


def test_the_manual_lists_exactly_those_columns():
    listed = {
        view: [
            (name, kind)
            for names, kind in re.findall(r"^\| (`.*?) \| (\w+) \|", section, re.MULTILINE)
            for name in re.findall(r"\w+", names)
        ]
        for view, section in re.findall(r"^### (\w+)\n(.*?)(?=^#)", MANUAL, re.M | re.DOTALL)
    }
    assert listed == {view: released(view) for view in RELEASED}


def test_the_manuals_queries_find_rows(busy):
    queries = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
    assert queries and all(ask(busy.config, query) for query in queries)


@pytest.mark.parametrize("kind", ["players", "rounds", "payments"])
def test_rows_say_what_the_api_says(busy, kind):
    def key(row):
        return row["id"], row.get("seat")

    rows = sorted(as_in_the_api(busy.config, f"v1_{kind}"), key=key)
    for row, item in zip(rows, sorted(busy.admin.items(f"/v1/{kind}"), key=key), strict=True):
        if kind == "players" and item["wallet"]:
            item["balance"] = None
        shared = row.keys() & item.keys()
        assert len(shared) > 10 and all(row[name] == item[name] for name in shared), (row, item)


def test_revenue_is_the_reports_with_its_corrections(busy):
    keys = ("day", "currency", "game", "kind", "corrects_day")
    amounts = ("rounds", "staked", "paid", "ggr")
    rows = as_in_the_api(busy.config, "v1_revenue")
    assert {row["kind"] for row in rows} == {"play", "correction"}
    assert sums(rows, keys, amounts) == sums(busy.report("revenue")["rows"], keys, amounts)
    of_wallet = busy.report("revenue", wallet="site")["rows"]
    on_wallet = [row for row in rows if row["wallet"] == "site"]
    assert sums(on_wallet, keys, amounts) == sums(of_wallet, keys, amounts) != {}

    rounds = [row for row in as_in_the_api(busy.config, "v1_rounds") if row["real_money"]]
    assert sums(rounds, ["currency"], ["ggr"]) == sums(rows, ["currency"], ["ggr"])
    ended = [row for row in rounds if row["was_settled"]]
    play = [row for row in rows if row["kind"] == "play"]
    assert sums(ended, keys[:3], amounts[1:3]) == sums(play, keys[:3], amounts[1:3])


def test_postings_are_the_trial_balance_and_agree_with_the_payments(busy):
    keys, amounts = ("currency", "account"), ("debit", "credit")
    report = [row for row in busy.report("trial-balance")["rows"] if row["account"] != "total"]
    rows = as_in_the_api(busy.config, "v1_postings")
    assert sums(rows, keys, amounts) == sums(report, keys, amounts) != {}

    deposits = [
        row | {"debit": row["amount"]}
        for row in as_in_the_api(busy.config, "v1_payments")
        if row["real_money"] and row["direction"] == "deposit"
        if row["status"] in ("confirmed", "reversed")
    ]
    booked, by_day = [row for row in rows if row["kind"] == "deposit"], ("day", "currency")
    assert sums(deposits, by_day, ["debit"]) == sums(booked, by_day, ["debit"])


def test_amounts_are_in_major_units_of_each_currency(busy):
    places = {"JPY": 0, "KWD": 3}
    for view in RELEASED:
        rows = ask(busy.config, f"SELECT * FROM {view}")
        assert {row["currency"] for row in rows} >= {"EUR", "JPY", "KWD"}
        for row in rows:
            for name in (name for name, kind in released(view) if kind == "money"):
                if (minor := row[f"{name}_minor"]) is None:
                    assert row[name] is None
                    continue
                exact = Decimal(minor).scaleb(-places.get(row["currency"], 2))
                assert str(row[name]) == str(exact if busy.config.database_url else float(exact))


def test_a_wallets_balance_is_not_stated_and_an_endless_exclusion_has_a_time(busy):
    players = {row["id"]: row for row in as_in_the_api(busy.config, "v1_players")}
    assert players[busy.on_wallet.id]["balance"] is None
    assert players[busy.dinars.id]["balance"] == 1_233_567
    assert players[busy.dinars.id]["opened_at"] == rfc3339(busy.clock())
    assert players[busy.dinars.id]["excluded_until"] is None
    assert players[busy.barred]["excluded_until"] == "9999-12-31T00:00:00.000Z"


@pytest.mark.parametrize(
    ("view", "column"),
    [
        *((view, "id") for view in ("players", "rounds", "payments")),
        *((view, "external_id") for view in ("players", "rounds", "payments")),
        *((view, "player") for view in ("rounds", "payments")),
    ],
)
def test_a_look_up_by_id_uses_an_index(busy, view, column):
    query = f"SELECT * FROM v1_{view} WHERE {column} = '{busy.dinars.id}'"
    if busy.config.database_url:
        plan = str(ask(busy.config, f"EXPLAIN {query}"))
        assert re.search(rf"Index Cond: [^:]*(::[^=]*)?= '{busy.dinars.id}'", plan), plan
    else:
        plan = str(ask(busy.config, f"EXPLAIN QUERY PLAN {query}"))
        assert not re.search(r"SCAN [prm]\b", plan), plan
