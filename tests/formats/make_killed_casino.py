"""Writes a casino that was killed in mid-round, once on each store.

Run it at each release, and never replace a file that was released:
`python -m tests.formats.make_killed_casino FILE`. Its keys guard nothing.
"""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import infra.runner.pit
from domain.house.server_run import ServerStarted
from domain.protection.restraints import ExclusionRequest, LimitRequest
from infra.commands import house, protection
from infra.config.settings import Config, read_settings
from infra.runner.callers import Caller
from infra.stores.postgres_admin import make_tables
from infra.system.ids import new_id
from tests.support.busy_day import Floor
from tests.support.client import ok
from tests.support.postgres import Postgres, find_binaries
from tests.support.proof import key_of, note_of, play
from tests.support.site import Site

SETTINGS = 'operator = "Format test"\ntime_zone = "Europe/Copenhagen"\n'
DAYS = {"from": "2026-01-01", "to": "2026-01-01"}


def live(site):
    floor, admin = Floor(site), site.admin
    site.run(house.record_run(site.pit, new_id(site.clock()), ServerStarted("0.1.0")))
    first_day = admin.new_player()
    play(site, 3, first_day)
    floor.wait(hours=24)
    closed = site.report("revenue", **DAYS)["rows"]

    solo, absent, limited, excluded, one, two = (admin.new_player() for _ in range(6))
    floor.staff(protection.set_limit, limited.id, LimitRequest("stake", "week", 1500, "operator"))
    floor.staff(protection.exclude, excluded.id, ExclusionRequest(30, "operator", "asked by phone"))
    limited.finish(site.deal(limited))
    payment = ok(admin.pay(solo.id, "withdrawals", 5000, pending=True))
    seed = site.seed_for(solo, "T 789 789 T")
    bet = ok(solo.bet(key="kept", client_seed=seed))
    abandoned = site.deal(absent)
    site.services.projector.catch_up()
    verifier_key, checkpoint = key_of(site), note_of(site)

    # From here on the projections and the signer are behind the log.
    seated = [Caller("player", player.id, player.session) for player in (one, two)]
    table = floor.table(*seated)
    shared = floor.deal_at(table, *seated)
    players = {"solo": solo, "absent": absent, "limited": limited, "excluded": excluded}
    players |= {"one": one, "two": two}
    return {
        "now_ms": site.clock(),
        "verifier_key": str(verifier_key),
        "checkpoint": checkpoint,
        "admin_key": admin.secret,
        "players": {
            name: {"id": each.id, "token": each.secret, "session": each.session}
            for name, each in players.items()
        },
        "accounts": {name: each.account() for name, each in players.items()},
        "bet": {"key": "kept", "client_seed": seed, "answer": bet},
        "abandoned": abandoned["id"],
        "payment": payment["id"],
        "table": table.id,
        "shared_round": shared.id,
        "days": DAYS,
        "revenue": closed,
    }


def play_until_killed(folder, url):
    # So that a short log has a snapshot of every kind.
    infra.runner.pit.SNAPSHOT_INTERVAL = 2
    (data := folder / "data").mkdir(parents=True)
    (data / "pitledger.toml").write_text(SETTINGS)
    with Site(Config(data, read_settings(data), url), background=False) as site:
        (folder / "kept.json").write_text(json.dumps(live(site)))
        os.kill(os.getpid(), signal.SIGKILL)


def killed(folder, url=None):
    process = multiprocessing.Process(target=play_until_killed, args=(folder, url))
    process.start()
    process.join()
    if process.exitcode != -signal.SIGKILL:
        sys.exit("the casino did not live until it was killed")


def killed_on_postgres(folder):
    """With the roles of a real deployment, whose server cannot change the schema."""
    binaries, roles = find_binaries(), Path(infra.__file__).parent / "deploy" / "roles.sql"
    passwords = {f"PITLEDGER_{role}_PASSWORD": "none" for role in ("OWNER", "SERVER", "AUDITOR")}
    with Postgres(binaries) as postgres:
        psql = [binaries / "psql", "-Xq", postgres.url("postgres"), "-f", roles]
        subprocess.run(psql, env=os.environ | passwords, check=True)
        url = postgres.url("pitledger")
        make_tables(url.replace("pit@", "pitledger_owner@"))
        killed(folder, url.replace("pit@", "pitledger_server@"))
        dump = [binaries / "pg_dumpall", "--no-role-passwords", "-d", postgres.url("postgres")]
        lines = subprocess.check_output(dump, text=True).splitlines(keepends=True)
    # Every test cluster has this role, and older clients know no \restrict.
    left_out = ("CREATE ROLE pit;", "\\restrict", "\\unrestrict")
    (folder / "cluster.sql").write_text("".join(x for x in lines if not x.startswith(left_out)))


def main(out):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        killed(folder / "sqlite")
        killed_on_postgres(folder / "postgres")
        with zipfile.ZipFile(out, "w", zipfile.ZIP_LZMA) as archive:
            for path in sorted(folder.rglob("*")):
                if path.is_file():
                    archive.write(path, path.relative_to(folder))


if __name__ == "__main__":
    main(sys.argv[1])
