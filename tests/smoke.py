"""Plays a round through the installed command and checks it. It needs no test tool but httpx."""

import platform
import tempfile
from pathlib import Path

from infra.config.settings import Config, Settings
from tests.support.client import Staff, ok
from tests.support.processes import Server, pitledger


def play_a_round(folder):
    config = Config(folder / "data", Settings())

    def run(*arguments):
        done = pitledger(*arguments, config=config)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    with Server(config, folder / "log") as server:
        admin = Staff.at(server.url, run("keys", "create", "--role", "admin", "--name", "smoke"))
        player = admin.new_player(balance=100_000)
        played = player.finish(ok(player.bet(), 201))
        assert player.account()["balance"] == 100_000 - played["staked"] + played["paid"]
        assert [found["id"] for found in player.items("/v1/rounds")] == [played["id"]]
    assert server.process.returncode == 0 and "Traceback" not in server.log.read_text()
    run("verify")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        play_a_round(Path(temporary))
    print(f"Played and verified a round on Python {platform.python_version()}.")
