"""The manual's commands, and installing the product, as a newcomer would."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from domain.games.catalogue import CATALOGUE
from tests.support.client import Staff, ok
from tests.support.processes import PITLEDGER, Server, environment, free_port, pitledger, wait_until

ROOT = Path(__file__).parents[2]


def commands_in(page):
    return "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def test_the_readme_goes_from_the_demo_to_a_verified_replay(tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    # The demo must keep out of the casino that the environment names.
    elsewhere = {"PITLEDGER_DATA": str(tmp_path / "real"), "PITLEDGER_DATABASE_URL": "unusable"}
    with Server(None, tmp_path / "log", command=(PITLEDGER, "demo"), env=elsewhere) as demo:
        script = commands_in("README.md").replace("http://127.0.0.1:8000", demo.url)
        done = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=tmp_path,
            env=environment() | {"no_proxy": "127.0.0.1"},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (done.returncode, done.stderr) == (0, "")
        assert "Verified: the seed fits its commitment" in done.stdout
        assert "every round ended exactly once" in done.stdout
        assert "Staked 2000, paid 4000." in done.stdout

        admin = Staff.at(demo.url, re.search(r"plk_\w+", demo.log.read_text())[0])
        first = admin.items("/v1/audit", command="player.register")[-1]
        last = admin.items("/v1/rounds", limit=2)[-1]
        span = datetime.fromisoformat(last["opened_at"]) - datetime.fromisoformat(first["at"])
        assert span.days >= 28
        for game in CATALOGUE:
            played = admin.items("/v1/rounds", game=game, status="settled", limit=1)[0]
            assert ok(admin.get(f"/v1/rounds/{played['id']}/replay"))["verified"]
        assert admin.items("/v1/audit", command="table.deal")
        ok(admin.anonymous().post("/v1/guests"), 201)
        check_that_the_demo_has_something_for_every_page(admin)
        # The wallet has a new port and secret after a restart, and must still have its books.
        assert demo.stop() == 0
        demo.start()
        check_the_demos_wallet(demo)
    assert not (tmp_path / "real").exists()
    verified = pitledger("verify", "--data", tmp_path / "pitledger-demo")
    assert verified.returncode == 0, verified.stdout


def check_the_demos_wallet(demo):
    printed = demo.log.read_text()
    admin = Staff.at(demo.url, re.findall(r"plk_\w+", printed)[-1])
    transfers = admin.items("/v1/wallet-transfers", wallet="demo-wallet")
    assert any(each["purpose"] == "table-bet" for each in transfers)
    stuck = admin.items("/v1/wallet-transfers", state="refused", kind="credit")
    assert len(stuck) == 2
    for each in stuck:
        retried = admin.post(f"/v1/wallet-transfers/{each['id']}/retry", {"reason": "Unfrozen"})
        assert ok(retried)["state"] == "delivered"
    visitor = Staff.at(demo.url, re.findall(r"/play#token=(\w+)", printed)[-1])
    bet = {"game": "baccarat", "bets": [{"spot": "player", "amount": 100}], "client_seed": "a"}
    played = ok(visitor.post("/v1/rounds", bet))
    assert played["balance"] == 2_000_000 - 100 + played["paid"]
    rows = ok(admin.get("/v1/reports/reconciliation", period="ltd", wallet="demo-wallet"))["rows"]
    assert {row["result"] for row in rows} == {"ok"}


def check_that_the_demo_has_something_for_every_page(admin):
    events = ok(admin.get("/v1/reports/significant-events", period="ltd"))["rows"]
    assert {event["kind"] for event in events} >= {
        *("void", "void-settled", "adjustment", "deposit-reversed", "large-deposit"),
        *("limit", "exclusion", "switch"),
    }
    players = admin.items("/v1/players")
    for standing in ("debt", "test", "pending_deposits", "pending_withdrawals", "open_round"):
        assert any(player[standing] for player in players), standing
    assert admin.items("/v1/payments", status="cancelled")
    assert admin.items("/v1/switches") == []
    yesterday = str(datetime.now(UTC).date() - timedelta(days=1))
    rounds = admin.items("/v1/rounds", **{"from": yesterday, "to": yesterday})
    assert len({each["opened_at"][:13] for each in rounds}) >= 16
    newest = admin.items("/v1/rounds", limit=1)[0]["id"]
    wait_until(lambda: admin.items("/v1/rounds", limit=1)[0]["id"] != newest)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_wallets_page_goes_from_nothing_to_a_round(tmp_path):
    ports = {"8000": str(free_port()), "8100": str(free_port())}
    script = commands_in("docs/integrate/wallets.md")
    script = re.sub(r"\b8[01]00\b", lambda found: ports[found[0]], script)
    path = f"{Path(PITLEDGER).parent}{os.pathsep}{os.environ['PATH']}"
    with (tmp_path / "out").open("w") as out:
        shell = subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", f"{script}wait"],
            cwd=tmp_path,
            env=environment() | {"no_proxy": "127.0.0.1", "PATH": path},
            stdout=out,
            stderr=out,
            start_new_session=True,
        )
    try:
        status = shell.wait(120)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    printed = (tmp_path / "out").read_text()
    assert status == 0, printed
    played = json.loads(re.search(r'^{.*"status":"settled".*}$', printed, re.MULTILINE)[0])
    assert played["balance"] == 100_000 - 1000 + played["paid"]
    debit = re.search(rf"(\w+),bet,customer-1,EUR,10.00,{played['id']}", printed)[1]
    assert re.search(rf"{debit} +debit +confirmed", printed)


def test_every_link_in_the_manual_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.is_file(), (page.name, path)
            text = target.read_text() if anchor else ""
            headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, (page.name, path, anchor)


def test_every_path_that_the_manual_names_exists():
    pages = (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"))
    pattern = r"`((?:api|bench|compat|domain|infra|projections|tests)/[\w./-]*)`"
    paths = {path for page in pages for path in re.findall(pattern, page.read_text())}
    # The guide to adding a game has its reader write this one.
    assert {path for path in paths if not (ROOT / path).exists()} == {"domain/games/high_card.py"}


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_wheel_built_from_a_git_url_serves_a_round_outside_the_checkout(tmp_path):
    source, home = tmp_path / "source", tmp_path / "home"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "pitledger-*", "__pycache__"))
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", "init", source)
    run("git", "add", ".", cwd=source)
    run("git", *identity, "-c", "commit.gpgsign=false", "commit", "-m", "All", cwd=source)
    pip = (sys.executable, "-m", "pip")
    offline = ("--no-deps", "--no-index")
    run(*pip, "wheel", *offline, "--no-build-isolation", "-w", tmp_path, f"git+file://{source}")
    run(sys.executable, "-m", "venv", "--without-pip", home)
    python = home / "bin" / "python"
    run(*pip, "--python", python, "install", *offline, *tmp_path.glob("*.whl"))
    # The libraries are borrowed, so as to need no network. The checkout is not on this path.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib") + os.linesep)

    installed, env = home / "bin" / "pitledger", {"PYTHONPATH": ""}
    with Server(None, tmp_path / "log", command=(installed, "serve"), env=env) as server:
        create = (installed, "keys", "create", "--role", "admin", "--name", "n")
        key = subprocess.check_output(create, cwd=tmp_path, env=environment() | env, text=True)
        player = Staff.at(server.url, key.strip()).new_player()
        ended = player.finish(ok(player.bet()))
        assert [found["id"] for found in player.items("/v1/rounds")] == [ended["id"]]


def test_the_manuals_new_game_plays_once_it_is_registered(tmp_path):
    for package in ("api", "compat", "domain", "infra", "projections"):
        shutil.copytree(ROOT / package, tmp_path / package)
    page = (ROOT / "docs/develop/adding-a-game.md").read_text()
    module, entry = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    games = tmp_path / "domain" / "games"
    (games / "high_card.py").write_text(module)
    for name, anchor, addition in (
        ("rule_set.py", "AnyRules = ", "HighCard | "),
        ("catalogue.py", "for rule_set in (", f"{entry},"),
    ):
        text = (games / name).read_text().replace(anchor, anchor + addition)
        (games / name).write_text(f"from domain.games.high_card import HighCard\n{text}")

    with Server(None, tmp_path / "log", env={"PYTHONPATH": str(tmp_path)}) as server:
        create = (PITLEDGER, "keys", "create", "--role", "admin", "--name", "n")
        key = subprocess.check_output(create, cwd=tmp_path, env=environment(), text=True)
        player = Staff.at(server.url, key.strip()).new_player()
        opened = ok(player.bet(game="high-card", bets=[{"spot": "player", "amount": 100}]))
        assert ok(player.act(opened, "double"))["staked"] == 200
        assert ok(player.get(f"/v1/rounds/{opened['id']}/replay"))["verified"]
