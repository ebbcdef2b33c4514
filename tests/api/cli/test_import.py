"""`pitledger import` as a real process."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import openpyxl
import pytest

from bench.importing import write_list
from infra.config.settings import Config, Settings
from infra.customer_lists.listing import MOST_ROWS
from infra.customer_lists.remarks import MOST_KEPT
from infra.spreadsheets.xlsx_rows import filled_rows
from tests.support.client import Staff, ok
from tests.support.processes import PITLEDGER, Server, environment, pitledger, wait_until
from tests.support.site import sql


@pytest.fixture
def new(tmp_path):
    return Config(tmp_path / "data", Settings())


def imported(config, file, *options, status=0):
    done = pitledger("import", file, "--json", *options, config=config)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def saved(tmp_path, text):
    (file := tmp_path / "customers.csv").write_text(text)
    return file


def count_of(config, topic):
    return sql(config, f"SELECT count(*) FROM events WHERE topic = '{topic}'")[0][0]


def test_a_dry_run_gives_totals_and_makes_no_casino(new, tmp_path):
    file = saved(
        tmp_path,
        "Customers;;\n\nExternal ID;Currency;Balance;Status;Excluded until;E-mail\n"
        "007;eur;1.234,50;Frozen;23.04.2927;a@example.invalid\n\n7;EUR;-2,5;;1.1.2020;\n"
        "Total;;1.232,00\n",
    )
    said = imported(new, file, "--dry-run")
    sums = {"accounts": 2, "balances": 123450, "debts": 250, "exclusions": 1, "frozen": 1}
    assert said["totals"] == [{"currency": "EUR", "exponent": 2, "test": False, "closed": 0} | sums]
    assert (said["ignored_columns"], said["past_exclusions"]) == (["E-mail"], 1)
    assert "1,234.50" in pitledger("import", file, "--dry-run", config=new).stdout
    assert not new.data.exists()
    assert imported(new, file)["opened"] == 2
    assert not any(b"example.invalid" in each.read_bytes() for each in new.data.glob("*.db*"))


def test_a_workbook_has_date_cells_and_padded_ids(new, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["external_id", "currency", "balance", "excluded_until"])
    book.active.append([7, "EUR", 0.1 + 0.2, date(2927, 3, 4)])
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "customers.xlsx")
    new.data.mkdir()
    (new.data / "pitledger.toml").write_text('time_zone = "Asia/Tokyo"')
    assert imported(new, tmp_path / "customers.xlsx")["opened"] == 1
    same = "external_id,currency,balance,excluded_until\n007,EUR,0.30,2927-03-04T15:00:00Z\n"
    assert imported(new, saved(tmp_path, same))["unchanged"] == 1
    assert imported(new, saved(tmp_path, same.replace("15:00:00", "15:00:01")))["updated"] == 1


def test_every_mistake_is_counted_and_nothing_is_made(new, tmp_path):
    rows = "".join(f"c{n},EUR,lots\n" for n in range(300))
    file = saved(tmp_path, f"external_id,currency,Balance\ngood,EUR,1\n{rows}")
    said = imported(new, file, status=2)
    assert (said["mistake_count"], len(said["mistakes"])) == (300, MOST_KEPT)
    printed = pitledger("import", file, config=new).stderr
    assert "row 3, column 'Balance': 'lots' is not an amount" in printed
    assert "and 100 more" in printed
    assert not new.data.exists()


def test_options_settle_what_the_file_leaves_in_doubt(new, tmp_path):
    header = "external_id,currency,balance,excluded_until,bonus_limit\n"
    file = saved(tmp_path, header + "a,EUR,1.000,03/04/2927,5\n")
    causes = [each["cause"] for each in imported(new, file, status=2)["mistakes"]]
    assert [each.split()[-1] for each in causes] == ["--ignore", "--date-order", "--decimal-mark"]
    options = ("--decimal-mark", "comma", "--date-order", "day-first", "--ignore", "bonus_limit")
    assert imported(new, file, "--dry-run", *options)["totals"][0]["balances"] == 100_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no header"),
        ("external_id,currency\n", "no customers"),
        ("external_id,currency\n" + "a,EUR\n" * (MOST_ROWS + 1), "more than 250,000"),
    ],
    ids=["empty", "header", "long"],
)
def test_a_file_that_cannot_be_used(new, tmp_path, text, cause):
    assert cause in imported(new, saved(tmp_path, text), status=2)["error"]


def test_killed_and_then_run_twice_at_once_it_doubles_nothing(config, tmp_path):
    file, rows = write_list(tmp_path / "customers.csv", 3000), 3000
    pitledger("keys", "create", "--role", "admin", "--name", "n", config=config, check=True)
    with subprocess.Popen([PITLEDGER, "import", file], env=environment(config)) as process:
        wait_until(lambda: count_of(config, "account.imported"))
        process.kill()
    assert (before := count_of(config, "account.imported")) < rows
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda _: imported(config, file), range(2)))
    # The kill may have left a commit on its way.
    assert rows - before - 250 <= sum(each["opened"] for each in both) <= rows - before
    assert count_of(config, "account.imported") == rows
    assert count_of(config, "account.limit_set") == rows // 3
    events = sql(config, "SELECT count(*) FROM events")
    assert imported(config, file)["unchanged"] == rows
    assert sql(config, "SELECT count(*) FROM events") == events
    verified = pitledger("verify", config=config)
    assert verified.returncode == 0, verified.stdout


def test_beside_a_server_whose_player_is_in_the_list_and_keeps_betting(config, tmp_path):
    file = write_list(tmp_path / "customers.csv", 2000)
    key = pitledger("keys", "create", "--role", "admin", "--name", "n", config=config).stdout
    with Server(config, tmp_path / "log") as server, ThreadPoolExecutor() as pool:
        admin = Staff.at(server.url, key.strip())
        account = ok(admin.post("/v1/players", {"external_id": "00000004", "currency": "DKK"}))
        ok(admin.pay(account["id"], "deposits", 10**7))
        player, balance = admin.sign_in(account["id"]), 10**7
        importing = pool.submit(imported, config, file)
        while not importing.done():
            ended = player.finish(ok(player.bet()))
            balance += ended["paid"] - ended["staked"]
        assert (importing.result()["opened"], importing.result()["updated"]) == (1999, 1)
        assert player.account()["balance"] == balance + 4 * 7919 - 500
        # The projections may still be catching up with the import.
        wait_until(lambda: admin.get("/v1/players", limit=1).status_code == 200)
        rows = ok(admin.get("/v1/reports/reconciliation", period="ltd"))["rows"]
        assert {row["result"] for row in rows} == {"ok"}


def test_a_workbooks_rows_are_counted_without_parsing_it(tmp_path):
    with write_list(tmp_path / "customers.xlsx", 40).open("rb") as file:
        assert filled_rows(file) == 41
