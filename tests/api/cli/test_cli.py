import json
import socket

import pytest

from domain.games.catalogue import CATALOGUE
from infra.config.settings import Config, Settings
from tests.support.client import Staff, ok
from tests.support.felt import cases
from tests.support.processes import free_port, pitledger
from tests.support.site import forge, sql

SPLIT = {"game": "blackjack-one-deck", "bets": [{"spot": "1", "amount": 1000}]}
SPLIT |= {"cards": ["8s", "7d", "8h", "Tc", "Th", "As"], "actions": ["split", "stand", "stand"]}


def one_line(done, *words, status=2):
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    (line,) = done.stderr.splitlines()
    assert all(word in line for word in words), line
    return line


def create_key(config):
    return pitledger("keys", "create", "--role", "support", "--name", "[b]desk", config=config)


def test_deal_reads_cards_and_actions_as_people_type_them():
    arguments = ["deal", "blackjack-one-deck", "--cards", "8♠, 7D 8h,10c 10♥ AS", "--bet", "1=1000"]
    view = json.loads(pitledger(*arguments, "--actions", "Split, stand STAND", "--json").stdout)
    assert (view["cards"], view["status"], view["paid"]) == (SPLIT["cards"], "settled", 4000)
    shown = pitledger(*arguments).stdout
    assert "7d ??" in shown and "may now: hit, stand, double, split, surrender" in shown


@pytest.mark.parametrize("bets", [["1=100", "--bet", "2=200"], ["1=100", "2=200"], ["1=100,2=200"]])
def test_deal_takes_several_bets(bets):
    cards = ["--cards", "2c 3c 4c 5c 6c 7c"]
    done = pitledger("deal", "blackjack-open", *cards, "--json", "--bet", *bets)
    assert json.loads(done.stdout)["staked"] == 300


@pytest.mark.parametrize(
    ("cards", "bet", "actions", "words"),
    [
        ("As As 2c 3c", "1=100", "", "As is given 2 times"),
        ("As 2c", "1=100", "", "more than the 2 cards"),
        ("2c 3c 4c 5c", "1=1.50", "", "minor units"),
        ("2c 3c 4c 5c", "1=100", "split", "cannot split"),
        ("2c 3c 4c 5c", "1=100", "hit zz", "is no action"),
    ],
)
def test_deal_refuses_in_one_line(cards, bet, actions, words):
    arguments = ["--cards", cards, "--bet", bet, "--actions", actions]
    one_line(pitledger("deal", "blackjack-one-deck", *arguments), words)


def test_a_script_gets_one_answer_for_each_line_in_order(tmp_path):
    rounds = [case for case in cases("rounds.jsonl") if case["game"] in CATALOGUE]
    (tmp_path / "s").write_text("\n".join(map(json.dumps, rounds)))
    done = pitledger("deal", "--script", tmp_path / "s")
    assert done.returncode == 0
    for case, view in zip(rounds, map(json.loads, done.stdout.splitlines()), strict=True):
        if "error" in case["expect"]:
            assert view["error"]
        else:
            view["actions"].sort()
            assert {name: view[name] for name in case["expect"]} == case["expect"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_is_read_as_editors_save_it(tmp_path, encoding):
    line = json.dumps(SPLIT)
    (tmp_path / "s").write_bytes(f"{line}\r\n\r\n  \r\nnonsense\r\n{line}".encode(encoding))
    answers = map(json.loads, pitledger("deal", "--script", tmp_path / "s").stdout.splitlines())
    assert [answer.get("paid") or answer["line"] for answer in answers] == [4000, 4, 4000]


def test_keys_are_created_listed_and_revoked_while_the_server_runs(site):
    made = create_key(site.config)
    (key,) = made.stdout.splitlines()
    support = Staff(site.admin.http, key)
    ok(support.get("/v1/players"))
    listed = pitledger("keys", "list", config=site.config).stdout
    assert "[b]desk" in listed and key not in listed
    revoked = json.loads(pitledger("keys", "revoke", key, "--json", config=site.config).stdout)
    assert revoked["revoked_at"] and support.get("/v1/players").status_code == 401


def test_replay_needs_no_secret_and_fails_on_a_forgery(site):
    player = site.admin.new_player(currency="JPY")
    opened = site.deal(player, "T 78 T T")
    one_line(pitledger("replay", opened["id"], config=site.config), "still open")
    ended = player.finish(opened)
    (site.config.data / "master.key").unlink()

    shown = pitledger("replay", ended["id"], config=site.config)
    assert shown.returncode == 0 and shown.stdout.startswith("REPLAY")
    assert "Hand 1: win, staked 1,000 JPY, paid 2,000 JPY" in shown.stdout
    as_json = pitledger("replay", ended["id"], "--json", config=site.config).stdout
    assert json.loads(as_json) == ok(player.get(f"/v1/rounds/{ended['id']}/replay"))

    forge(site.config, ended["id"], 11, lambda state: state.replace("2000]", "9000]"))
    shown = pitledger("replay", ended["id"], config=site.config)
    assert shown.returncode == 1 and "NOT VERIFIED: event 11" in shown.stdout
    forge(site.config, ended["id"], 11, lambda state: state[1:])
    one_line(pitledger("replay", ended["id"], config=site.config), "event 11", status=1)


def test_a_missing_or_wrong_master_key_is_never_replaced(config):
    create_key(config)
    key_file = config.data / "master.key"
    assert key_file.stat().st_mode & 0o077 == 0
    key_file.unlink()
    one_line(pitledger("serve", "--port", 0, config=config), "master.key", "missing")
    one_line(create_key(config), "missing")
    assert not key_file.exists()
    key_file.write_text("ab" * 32)
    one_line(pitledger("serve", "--port", 0, config=config), "wrong master key")
    key_file.write_text("ab")
    one_line(pitledger("serve", "--port", 0, config=config), "damaged")


def test_a_port_in_use_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = pitledger("serve", "--port", port, "--data", tmp_path / "data")
    one_line(done, str(port), "in use")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://pit:hunter2@127.0.0.1:{port}/casino",
        "postgresql://pit:hunter2@[bad/casino",
        "mysql://pit:hunter2@127.0.0.1/casino",
    ],
)
def test_an_unusable_database_is_one_line_without_the_password(tmp_path, url):
    config = Config(tmp_path, Settings(), url.format(port=free_port()))
    line = one_line(pitledger("serve", "--port", 0, config=config))
    assert "postgresql" in line.lower() and "hunter2" not in line
    assert not (tmp_path / "master.key").exists()


def test_a_file_that_is_no_database_is_one_line(tmp_path):
    (tmp_path / "events.db").write_text(
        "not a database, though long enough to be taken for one" * 9
    )
    one_line(pitledger("serve", "--port", 0, "--data", tmp_path), "not a database")


def test_a_mistake_in_the_settings_is_one_line(tmp_path):
    (tmp_path / "pitledger.toml").write_text("guests = 'yes'")
    one_line(pitledger("serve", "--port", 0, "--data", tmp_path), "pitledger.toml", "guests")


@pytest.mark.parametrize("command", [["rebuild"], ["keys", "list"], ["replay", "f" * 32]])
def test_a_mistyped_folder_is_not_made_into_a_casino(tmp_path, command):
    one_line(pitledger(*command, "--data", tmp_path / "typo"), "no casino")
    assert not (tmp_path / "typo").exists()


def test_the_demo_keeps_out_of_a_real_casinos_folder(tmp_path):
    create_key(Config(tmp_path, Settings()))
    one_line(pitledger("demo", "--port", 0, "--data", tmp_path), "not a demo's folder")


def test_a_script_line_that_lacks_a_field_is_told_which(tmp_path):
    (tmp_path / "s").write_text('{"game": "baccarat"}')
    done = pitledger("deal", "--script", tmp_path / "s")
    assert json.loads(done.stdout)["error"].endswith("missing required field `bets`")


def test_a_script_of_refused_rounds_is_no_failure_but_a_file_with_no_round_is(tmp_path):
    (tmp_path / "s").write_text(json.dumps(SPLIT | {"bets": [{"spot": "1", "amount": 10.5}]}))
    done = pitledger("deal", "--script", tmp_path / "s")
    assert done.returncode == 0 and "bets[0].amount" in json.loads(done.stdout)["error"]
    (tmp_path / "s").write_text("game,cards")
    assert pitledger("deal", "--script", tmp_path / "s").returncode == 2


def test_deal_joins_repeated_options_and_asks_for_missing_quotes():
    start = ["deal", "blackjack-open", "--bet", "1=100", "--cards", "2c 9d 3c", "--cards", "Kd 4c"]
    done = pitledger(*start, "--actions", "hit", "--actions", "stand", "--json")
    assert json.loads(done.stdout)["hands"][0]["total"] == 9
    one_line(pitledger(*start, "--actions", "hit", "stand"), "quotes")


def test_a_lost_log_does_not_quietly_become_a_new_casino(config):
    create_key(config)
    (config.data / "events.db").unlink(missing_ok=True)
    one_line(create_key(Config(config.data, Settings())), "holds no log")


def test_rebuild_replaces_a_damaged_file(tmp_path):
    create_key(Config(tmp_path, Settings()))
    (tmp_path / "projections.db").write_text("garbage" * 1000)
    done = pitledger("rebuild", "--json", "--data", tmp_path)
    assert json.loads(done.stdout) == {"log_position": 4}


def test_postgres_tables_that_are_not_ours_are_left_alone(postgres, tmp_path):
    config = Config(tmp_path, Settings(), postgres.new_database())
    sql(config, "CREATE TABLE events (a int)", "CREATE TABLE players AS SELECT 7")
    one_line(create_key(config), "someone else's table")
    sql(config, "DROP TABLE events")
    create_key(config)
    assert pitledger("rebuild", config=config).returncode == 0
    assert sql(config, "SELECT * FROM players") == [(7,)]


def test_a_database_that_cannot_hold_all_text_is_refused(postgres, tmp_path):
    admin = Config(tmp_path, Settings(), postgres.url("postgres"))
    sql(admin, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    one_line(create_key(Config(tmp_path, Settings(), postgres.url("latin"))), "LATIN1", "UTF8")
