"""`pitledger odds`, `simulate` and `rng`, as real processes."""

import hashlib
import hmac
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from math import hypot
from statistics import fmean, stdev

import pytest
from msgspec.structs import replace

from domain.games.baccarat import Baccarat
from domain.games.cards import DECK
from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet
from domain.games.events import WagerSettled
from domain.games.rule_set import digest_of
from domain.games.shuffle import shuffled_shoe
from infra.odds import par_sheets
from tests.support.processes import PITLEDGER, environment, pitledger

BACCARAT = CATALOGUE["baccarat"]


@pytest.fixture(scope="module", autouse=True)
def shared_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "pitledger"


def answer(*arguments, **options):
    done = pitledger(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def simulated(game, rounds, *arguments):
    found = answer("simulate", game, "--rounds", rounds, *arguments)
    assert found.pop("rounds_per_second") > 0
    return found


def python(code, *arguments):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=120)


@contextmanager
def started(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    with subprocess.Popen(
        [PITLEDGER, *arguments],
        env=environment() | {"TERM": "xterm"},
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def terminal():
    """The end that a person reads, and the end that a program writes to."""
    ends = pty.openpty()
    try:
        yield ends
    finally:
        for end in ends:
            os.close(end)


def server_seed(seed, number):
    return hashlib.sha256(f"{seed}:{number}".encode()).digest()


def test_odds_and_simulations_need_no_data_folder(tmp_path):
    answer("simulate", "baccarat", "--rounds", 1, cwd=tmp_path)
    sheet = answer("odds", "baccarat", cwd=tmp_path)
    assert round(sheet["edge_percent"]["banker"], 4) == 1.0579
    assert round(sheet["return_percent"]["banker"], 4) == 98.9421
    assert (sheet["basis"], sheet["rules_digest"]) == ("exact", digest_of(BACCARAT.text()))
    assert sheet["method"] and sheet["charts"] and "playbook" not in sheet
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("game", "shown"), [("baccarat", "2,292,252,566,437,888"), ("blackjack-six-deck", "0.6004")]
)
def test_a_sheet_says_how_it_is_known_and_fits_a_terminal(game, shown):
    page = pitledger("odds", game).stdout
    assert shown in page
    assert f" {par_sheets.par_sheet_for(CATALOGUE[game]).basis}" in page
    assert max(map(len, page.splitlines())) <= 80


def test_a_sheet_is_cached_until_it_is_asked_for_afresh(cache):
    first = answer("odds", "baccarat")
    (file,) = cache.iterdir()
    written = file.stat().st_ino
    assert answer("odds", "baccarat") == first
    assert file.stat().st_ino == written
    assert answer("odds", "baccarat", "--no-cache") == first
    assert file.stat().st_ino != written
    assert list(cache.iterdir()) == [file]


@pytest.mark.parametrize(
    "damage",
    [lambda good: b"", lambda good: good[:200], lambda good: good.replace(b"1.0579", b"1.0578")],
    ids=["empty", "cut short", "one digit"],
)
def test_a_damaged_cache_is_mended(cache, damage):
    sheet = par_sheets.par_sheet_for(BACCARAT)
    (file,) = cache.iterdir()
    good = file.read_bytes()
    file.write_bytes(damage(good))
    assert par_sheets.par_sheet_for(BACCARAT) == sheet
    assert file.read_bytes() == good


def test_odds_need_no_cache_that_can_be_written(cache):
    cache.parent.write_text("a file where the folder should be")
    assert answer("odds", "baccarat")["basis"] == "exact"


def test_other_rules_and_other_versions_have_their_own_sheets(cache, monkeypatch):
    one_deck = replace(BACCARAT, rules=Baccarat(decks=1))
    assert par_sheets.par_sheet_for(BACCARAT) != par_sheets.par_sheet_for(one_deck)
    monkeypatch.setattr(par_sheets, "SOFTWARE_VERSION", "99")
    par_sheets.par_sheet_for(BACCARAT)
    assert len(list(cache.iterdir())) == 3


@pytest.mark.parametrize("game", CATALOGUE)
def test_a_short_simulation_agrees_with_the_odds(game, monkeypatch):
    rule_set = CATALOGUE[game]
    if rule_set.rules.family == "poker":
        # The command finds this sheet in the cache: at full size, its own simulation is slow.
        # Only Russian poker's edge comes from that simulation.
        rounds = 100_000 if rule_set.rules.style == "russian" else 200
        monkeypatch.setattr("domain.odds.poker.SIMULATED_ROUNDS", rounds)
        par_sheets.par_sheet_for(rule_set)
    found = simulated(game, 20_000, "--seed", 1, "--jobs", 1)
    sheet = par_sheets.par_sheet_for(rule_set)
    spot = {"blackjack": "1", "baccarat": "banker", "poker": "ante"}[rule_set.rules.family]
    assert (found["rounds"], found["spot"]) == (20_000, spot)
    assert found["edge_percent"] == found["spots"][spot]["edge_percent"]
    assert found["spots"].keys() == sheet.edge_percent.keys()
    for each, measured in found["spots"].items():
        error = hypot(measured["standard_error_percent"], sheet.standard_error_percent or 0)
        distance = (measured["edge_percent"] - sheet.edge_percent[each]) / error
        assert abs(distance) < 3
        assert measured["standard_errors_from_theory"] == pytest.approx(distance)


def test_a_simulations_figures_are_those_of_its_rounds_dealt_one_by_one():
    kept = []
    for number in range(2500):
        game = BACCARAT.deal([Bet("tie", 100)], shuffled_shoe(server_seed(7, number), "trial", 8))
        kept += [each.staked - each.paid for each in game.events if isinstance(each, WagerSettled)]
    found = simulated("baccarat", 2500, "--seed", 7, "--spot", "tie", "--jobs", 1)
    error = stdev(kept) / 50
    assert found["edge_percent"] == pytest.approx(fmean(kept))
    assert found["standard_error_percent"] == pytest.approx(error)
    distance = (fmean(kept) - 14.35963) / error
    assert found["standard_errors_from_theory"] == pytest.approx(distance, abs=1e-4)


def test_the_seed_that_was_chosen_repeats_the_result_on_any_number_of_jobs():
    first = simulated("blackjack-one-deck", 6001, "--jobs", 1)
    assert simulated("blackjack-one-deck", 6001, "--jobs", 3, "--seed", first["seed"]) == first
    assert simulated("blackjack-one-deck", 1)["seed"] != first["seed"]


def test_a_single_round_is_shown_without_a_distance():
    page = pitledger("simulate", "baccarat", "--rounds", 1, "--seed", "abc").stdout
    assert "seed abc" in page and "(exact)" in page
    assert [line.split()[-2:] for line in page.splitlines() if line.startswith("tie")] == [
        ["14.3596", "-"]
    ]


@pytest.mark.parametrize(
    ("stop", "status"),
    [
        pytest.param(lambda process: os.killpg(process.pid, signal.SIGINT), 130, id="Ctrl-C"),
        pytest.param(lambda process: process.kill(), -signal.SIGKILL, id="killed"),
    ],
)
def test_a_stopped_simulation_leaves_no_worker_and_no_traceback(stop, status):
    arguments = ("simulate", "baccarat", "--rounds", "1000000000", "--jobs", "2", "--json")
    with terminal() as (screen, line), started(*arguments, stderr=line) as process:
        shown = b""
        while b"000/1000000000" not in shown:
            shown += os.read(screen, 4096)
        stop(process)
        # The workers share standard output, so it ends only when the last of them has.
        assert process.communicate(timeout=60)[0] == b""
        assert process.returncode == status
        os.write(line, b"the end")
        while b"the end" not in shown:
            shown += os.read(screen, 4096)
    assert b"Traceback" not in shown


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("odds roulette", "choose from blackjack-one-deck"),
        ("simulate baccarat --rounds 0", "--rounds"),
        ("simulate baccarat --rounds 9 --jobs 0", "--jobs"),
        ("simulate baccarat --rounds 9 --spot ante", "choose from player, banker"),
        ("simulate baccarat --rounds 9 --seed é", "--seed"),
        ("rng --shoes 999", "--shoes"),
        ("rng cards --depth 53", "at most 52"),
        ("rng --seed 1 cards", "options go after"),
        ("rng bytes --endless --out stream", "--endless"),
        ("rng bytes --out missing/stream", "No such file"),
    ],
)
def test_bad_input_is_named(arguments, named, tmp_path):
    done = pitledger(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr and "Traceback" not in done.stderr


def test_other_commands_start_without_numpy():
    every_command = "import sys, api.cli.main; api.cli.main.app_for([])"
    assert python(f"{every_command}; print('numpy' in sys.modules)").stdout == "False\n"


def test_plain_rng_runs_the_tests():
    found = answer("rng", "--shoes", 2000, "--seed", 1)
    assert found == answer("rng", "test", "--shoes", 2000, "--seed", 1)
    assert found["passed"]
    assert {"card-by-place", "serial-correlation", "runs"} < {t["test"] for t in found["tests"]}


def test_a_shuffle_that_fails_gives_exit_status_1():
    unshuffled = (
        "import api.cli.rng, api.cli.main, domain.games.cards;"
        "api.cli.rng.shoe_for = lambda *_: iter(domain.games.cards.DECK);"
        "api.cli.main.main()"
    )
    done = python(unshuffled, "rng", "--shoes", "1000")
    assert done.returncode == 1
    assert "FAILED" in done.stdout


def test_exported_bytes_are_the_documented_stream(tmp_path):
    pitledger("rng", "bytes", "--count", 300, "--seed", 5, "--out", tmp_path / "stream")
    blocks = [
        hmac.digest(server_seed(5, number), f"trial:{block}".encode(), "sha256")
        for number in range(2)
        for block in range(8)
    ]
    assert (tmp_path / "stream").read_bytes() == b"".join(blocks)[:300]


def test_exported_cards_are_the_real_shuffles_of_the_reported_seed():
    arguments = ("rng", "cards", "--shoes", 3, "--decks", 2)
    names = pitledger(*arguments)
    seed = names.stderr.split()[-1]
    shoes = [list(shuffled_shoe(server_seed(seed, number), "trial", 2)) for number in range(3)]
    assert [line.split() for line in names.stdout.splitlines()] == shoes
    numbers = pitledger(*arguments, "--seed", seed, "--depth", 4, "--format", "numbers").stdout
    assert [DECK[int(n)] for n in numbers.split()] == [card for shoe in shoes for card in shoe[:4]]


def test_a_closed_pipe_ends_an_export_quietly():
    with started("rng", "bytes", "--endless", "--seed", "1") as process:
        assert len(process.stdout.read(2**21)) == 2**21
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_raw_bytes_are_kept_off_a_terminal():
    with terminal() as (_, line), started("rng", "bytes", "--count", "9", stdout=line) as process:
        assert b"terminal" in process.communicate(timeout=60)[1]
        assert process.returncode == 2
