"""Moves customers into PostgreSQL from a workbook, plays, and adds the revenue up in three ways.

`python -m bench.moving_in` exits 1 unless a webhook's receiver and a SQL query match the report.
"""

import argparse
import json
import secrets
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

from bench.importing import write_list
from bench.timing import run
from infra.config.settings import SETTINGS_FILE, Config, Settings
from tests.support.client import Staff, ok
from tests.support.notices import notices_of
from tests.support.postgres import Postgres, find_binaries
from tests.support.processes import Server, pitledger, wait_until
from tests.support.receiver import SECRET, Receiver

ROUNDS_EACH = 5
VOID_ONE_IN = 50

_QUERY = "SELECT currency, sum(ggr_minor) FROM pitledger_views.v1_revenue GROUP BY currency"


def revenue_three_ways(config: Config, customers: int, playing: int) -> dict[str, dict[str, int]]:
    """Gross gaming revenue by currency, as the report, the receiver and the query each have it."""
    took = run(config, "import", write_list(config.data / "customers.xlsx", customers)).seconds
    print(f"Imported {customers:,} customers in {took:.1f} s.")
    key = pitledger("keys", "create", "--role", "admin", "--name", "bench", config=config).stdout
    with Receiver() as receiver:
        (config.data / SETTINGS_FILE).write_text(
            f'[webhooks.sums]\nurl = "{receiver.url}"\nsecret_env = "SUMS"\ntypes = ["round."]\n'
        )
        with Server(config, config.data / "log", env={"SUMS": SECRET}) as server:
            staff = Staff.at(server.url, key.strip())
            rounds = _play(staff, playing)
            due = notices_of(staff, types="round.")
            wait_until(lambda: len(receiver.distinct()) >= len(due))
            print(f"Played {rounds:,} rounds, and received {len(receiver.distinct()):,} notices.")
            report = ok(staff.get("/v1/reports/revenue", period="ltd"))["rows"]
    reported, received = Counter[str](), Counter[str]()
    for row in report:
        reported[row["currency"]] += row["ggr"]
    for notice in receiver.distinct():
        data, sign = notice["data"], 1 if notice["type"] == "round.settled" else -1
        received[data["currency"]] += sign * (data["staked"] - data["paid"])
    with psycopg.connect(config.database_url or "") as connection:
        queried = {currency: int(ggr) for currency, ggr in connection.execute(_QUERY)}
    return {"report": dict(reported), "webhook": dict(received), "SQL": queried}


def _play(staff: Staff, most: int) -> int:
    wait_until(lambda: staff.get("/v1/players", limit=1).status_code == 200)
    listed = staff.items("/v1/players", status="active", restraints=True)
    able = [each["id"] for each in listed if each["balance"] >= 1000 and not each["excluded"]]

    def visit(player_id: str) -> list[str]:
        player, bets = staff.sign_in(player_id), [{"spot": "banker", "amount": 100}]
        slips = (
            {"game": "baccarat", "bets": bets, "client_seed": secrets.token_hex(4)}
            for _ in range(ROUNDS_EACH)
        )
        return [ok(player.post("/v1/rounds", slip))["id"] for slip in slips]

    with ThreadPoolExecutor(4) as pool:
        rounds = [each for played in pool.map(visit, able[:most]) for each in played]
    for round_id in rounds[::VOID_ONE_IN]:
        ok(staff.post(f"/v1/rounds/{round_id}/void", {"reason": "a drill"}))
    return len(rounds)


def main() -> int:
    parser = argparse.ArgumentParser("bench.moving_in", description=__doc__)
    parser.add_argument("--customers", type=int, default=20_000)
    parser.add_argument("--playing", type=int, default=900)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Postgres(find_binaries()) as postgres:
        config = Config(Path(folder), Settings(), postgres.new_database())
        sums = revenue_three_ways(config, options.customers, options.playing)
    for source, by_currency in sums.items():
        print(f"GGR in minor units, by the {source}: {json.dumps(by_currency, sort_keys=True)}")
    return int(not (sums["report"] and sums["report"] == sums["webhook"] == sums["SQL"]))


if __name__ == "__main__":
    sys.exit(main())
