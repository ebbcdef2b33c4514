"""Real server processes, on both stores."""

import json
import os
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import httpx
import pytest

from domain.games.shuffle import shuffled_shoe
from infra.config.settings import Config, Settings
from infra.keys.master_keys import MasterKeys
from infra.stores.casino import Casino
from tests.support.client import Player, Staff, ok, refused
from tests.support.postgres import Postgres
from tests.support.processes import PITLEDGER, Server, pitledger, wait_until
from tests.support.site import seed_for, sql


def staff_of(server, config, role="admin"):
    made = pitledger("keys", "create", "--role", role, "--name", role, config=config)
    return Staff.at(server.url, made.stdout.strip())


def next_seed(config, player):
    with closing(Casino.open(config, create=False)) as casino:
        return MasterKeys(config.data).unseal(casino.load(player.id).state.seed)


def deal_open_round(config, player, **more):
    return ok(player.bet(client_seed=seed_for(next_seed(config, player), "T 789 789 T"), **more))


def at_once(count, send):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(send, range(count)))


def test_simultaneous_requests_to_two_servers_have_one_effect(config, tmp_path):
    with Server(config, tmp_path / "1.log") as one, Server(config, tmp_path / "2.log") as two:
        admin = staff_of(one, config)
        admins = [admin, Staff.at(two.url, admin.secret)]

        def on_both(player):
            return [Player(each.http, player.secret, player.id, player.session) for each in admins]

        # The bet that is taken loses at once, so only the balance stands in the others' way.
        player = admin.new_player(balance=1000)
        loses, seats = seed_for(next_seed(config, player), "9 T 9 A"), on_both(player)
        answers = at_once(50, lambda n: seats[n % 2].bet(client_seed=loses))
        assert Counter(answer.json().get("code") for answer in answers) == {
            None: 1,
            "insufficient-funds": 49,
        }
        assert [seat.account()["balance"] for seat in seats] == [0, 0]

        seats = on_both(admin.new_player())
        answers = at_once(50, lambda n: seats[n % 2].bet(key="one request"))
        assert len({(answer.status_code, answer.content) for answer in answers}) == 1
        assert sum("Idempotent-Replayed" in answer.headers for answer in answers) == 49
        assert len(seats[0].items("/v1/rounds")) == 1

        answers = at_once(50, lambda n: admins[n % 2].pay(player.id, "deposits", 7, reference="r"))
        assert Counter(answer.status_code for answer in answers) == {201: 1, 200: 49}

        answers = at_once(50, lambda n: admins[n % 2].pay(player.id, "deposits", 1))
        assert sorted(ok(answer, 201)["balance"] for answer in answers) == list(range(8, 58))

        assert pitledger("keys", "revoke", "admin", config=config).returncode == 0
        refused(admins[0].pay(player.id, "deposits", 1), 401, "key-revoked")
        refused(admins[1].get("/v1/players"), 401, "key-revoked")


def test_a_kill_in_mid_round_loses_nothing_and_leaves_no_process(config, tmp_path):
    with Server(config, tmp_path / "log", "--workers", "2") as server:
        player = staff_of(server, config).new_player()
        opened = deal_open_round(config, player)
        server.kill()
        wait_until(lambda: not children(server))

        server.start()
        assert ok(player.get(f"/v1/rounds/{opened['id']}")) == opened
        ended = player.finish(opened)
        assert ended["balance"] == 99_000 + ended["paid"]
        assert [found["status"] for found in player.items("/v1/rounds")] == ["settled"]
        assert pitledger("replay", ended["id"], config=config).returncode == 0
        assert server.stop() == 0


def children(server):
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,pgid=,args="], text=True)
    rows = [line.split(maxsplit=2) for line in listing.splitlines()]
    group = str(server.process.pid)
    return [int(pid) for pid, pgid, args in rows if pgid == group and "spawn_main" in args]


def test_the_timer_runs_by_itself_even_after_its_process_is_killed(tmp_path):
    config = Config(tmp_path, Settings())
    (tmp_path / "pitledger.toml").write_text("round_timeout_seconds = 1")
    with Server(config, tmp_path / "log") as server:
        player = staff_of(server, config).new_player()
        (background,) = wait_until(lambda: children(server))
        os.kill(background, signal.SIGKILL)
        opened = deal_open_round(config, player)
        wait_until(lambda: player.account()["open_round"] is None)
        assert ok(player.get(f"/v1/rounds/{opened['id']}"))["finished_by_house"]


def test_an_open_rounds_seed_and_hole_card_appear_nowhere(config, tmp_path):
    with Server(config, tmp_path / "log") as server:
        admin = staff_of(server, config)
        player = admin.new_player()
        seed = next_seed(config, player)
        opened = deal_open_round(config, player)
        hole = next(islice(shuffled_shoe(seed, opened["fairness"]["client_seed"], 6), 3, None))
        clients = [player, admin, *map(admin.with_role, ("operator", "support", "auditor"))]
        admin.send("GET", f"/v1/rounds/{player.secret}", {"X-Request-ID": player.secret[:60]})

        def everything():
            paths = ok(admin.get("/openapi.json"))["paths"]
            # These never end. `test_the_feed_holds_no_secret` searches the first, and the second
            # sends only a number.
            del paths["/v1/feed"], paths["/v1/feed/position"]
            for path in (path for path in paths if "get" in paths[path]):
                path = path.replace("{round_id}", opened["id"]).replace("{player_id}", player.id)
                yield from (client.get(path).content for client in clients)
            yield pitledger("replay", opened["id"], "--json", config=config).stdout.encode()
            yield server.log.read_bytes()
            yield from (path.read_bytes() for path in database_files(config))

        def found(*needles):
            return [needle for text in everything() for needle in needles if needle in text]

        hidden = (seed, seed.hex().encode(), f'"{hole}"'.encode())
        secrets = [client.secret[4:40].encode() for client in clients]
        master = (config.data / "master.key").read_text().strip().encode()
        assert found(*hidden, *secrets, master, next_seed(config, player).hex().encode()) == []
        # The same search finds both once the round has ended.
        player.finish(opened)
        assert set(found(*hidden)) == set(hidden[1:])


def database_files(config):
    if not config.database_url:
        return list(config.data.glob("*.db*"))
    query = (
        "SELECT current_setting('data_directory') || '/' || pg_relation_filepath(relid)"
        " FROM pg_stat_user_tables"
    )
    return [config.data / path for (path,) in sql(config, "CHECKPOINT", query)]


def test_each_request_is_one_json_line_with_its_ids(tmp_path):
    config = Config(tmp_path, Settings())
    with Server(config, tmp_path / "log") as server:
        player = staff_of(server, config).new_player()
        bet = player.bet()
        refusal = player.act(ok(bet), "hit", step=0)
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    for answer, code in ((bet, None), (refusal, "stale-step")):
        (line,) = [
            each for each in lines if each.get("request_id") == answer.headers["X-Request-ID"]
        ]
        assert (line["player_id"], line["round_id"]) == (player.id, ok(bet)["id"])
        assert (line["status"], line.get("code")) == (answer.status_code, code)


def test_play_goes_on_after_postgres_crashes(postgres_binaries, tmp_path):
    with Postgres(postgres_binaries) as postgres:
        config = Config(tmp_path, Settings(), postgres.new_database())
        with Server(config, tmp_path / "log") as server:
            player = staff_of(server, config).new_player()
            opened = deal_open_round(config, player)
            postgres.stop()
            answer = player.act(opened, "stand", key="k")
            refused(answer, 503, "store-unavailable")
            assert answer.headers["Retry-After"]
            postgres.start()
            wait_until(lambda: player.get("/readyz").status_code == 200)
            assert ok(player.act(opened, "stand", key="k"))["status"] == "settled"
            wait_until(lambda: player.get("/v1/rounds", status="settled").json().get("items"))


def test_after_sigterm_the_port_is_free(tmp_path):
    with Server(Config(tmp_path, Settings()), tmp_path / "log") as server:
        assert server.stop() == 0
        with pytest.raises(httpx.ConnectError):
            httpx.get(server.url, trust_env=False)
    assert "Traceback" not in server.log.read_text()


def test_play_goes_on_when_nothing_reads_the_log_any_more(tmp_path):
    config = Config(tmp_path, Settings())
    into_a_closed_pipe = ("bash", "-c", 'exec "$0" serve "$@" 2> >(true)', PITLEDGER)
    with Server(config, tmp_path / "log", command=into_a_closed_pipe) as server:
        player = staff_of(server, config).new_player()
        player.finish(ok(player.bet()))
        assert len(player.items("/v1/rounds")) == 1


def test_ctrl_c_while_the_helpers_start_is_quiet(tmp_path):
    with Server(Config(tmp_path, Settings()), tmp_path / "log", "--workers", "2") as server:
        os.killpg(server.process.pid, signal.SIGINT)
        assert server.process.wait(30) == 0
    assert "Traceback" not in server.log.read_text()


def test_a_real_server_runs_a_tables_clocks_and_sigterm_ends_its_streams(config, tmp_path):
    config.data.mkdir()
    clocks = "table_deal_seconds = 1\ntable_turn_seconds = 1"
    (config.data / "pitledger.toml").write_text(clocks)
    with Server(config, tmp_path / "log") as server:
        admin = staff_of(server, config)
        one, two = admin.new_player(), admin.new_player()
        path = f"/v1/tables/{ok(one.post('/v1/tables'))['id']}"
        ok(two.post(f"{path}/join"))
        watching = {"Authorization": f"Bearer {two.secret}"}
        with two.http.stream("GET", f"{path}/stream", headers=watching) as stream:
            ok(one.post(f"{path}/bet", {"amount": 100, "client_seed": "s"}))
            ok(one.post(f"{path}/deal"))
            views = (json.loads(line[5:]) for line in stream.iter_lines() if line[:5] == "data:")
            ended = next(v["round"] for v in views if v["round"] and v["status"] == "betting")
            assert ok(one.get(f"/v1/rounds/{ended['id']}/replay"))["verified"]
            assert server.stop() == 0
            assert list(views) == []
    assert "error" not in server.log.read_text()
