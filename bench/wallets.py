"""Baccarat on an operator's wallet, against baccarat on accounts that Pitledger holds."""

import sys
from collections.abc import Callable

from bench.lines import Figure, Line, Lines
from bench.load import Tally
from bench.play import CONNECTIONS, TURNS, rate_of
from bench.subjects import PLAYERS, measure_pitledger
from infra.config.settings import SETTINGS_FILE, Config
from tests.support.paths import ROOT
from tests.support.processes import Server
from tests.support.wallet import SECRET_ENV

SLOW_SECONDS = 0.05


def wallet_lines(store: str, new_casino: Callable[[], Config], seconds: float) -> Lines:
    own, prompt, slow = [], [], []
    # They take turns, so that a slow spell of the machine falls on all alike.
    for _ in range(TURNS):
        own.append(measure_pitledger(new_casino(), "baccarat", CONNECTIONS, seconds / TURNS))
        prompt.append(_on_a_wallet(new_casino(), 0, CONNECTIONS, seconds / TURNS))
        slow.append(_on_a_wallet(new_casino(), SLOW_SECONDS, PLAYERS, seconds / TURNS))
    yield Line(
        f"{store}: baccarat on a wallet that answers at once",
        rate_of(prompt),
        rate_of(own, "our own"),
        least=0.4,
    )
    yield Line(
        f"{store}: on one that takes {SLOW_SECONDS * 1000:g} ms, with {PLAYERS} players at once",
        rate_of(slow),
        rate_of(prompt, "at once"),
        least=0.8,
    )
    size = sum(each.stored_bytes for each in prompt) / sum(each.rounds for each in prompt)
    yield Line(f"{store}: storage for a round of baccarat on a wallet", Figure(size, "B"))


def _on_a_wallet(config: Config, delay: float, connections: int, seconds: float) -> Tally:
    command, path = (sys.executable, "-m", "bench.wallet"), {"PYTHONPATH": str(ROOT)}
    log = config.data / "wallet.log"
    with Server(config, log, "--delay", str(delay), command=command, env=path) as wallet:
        (config.data / SETTINGS_FILE).write_text(
            f'[wallets.site]\nprotocol = "beexar"\nurl = "{wallet.url}"\n'
            f'secret_env = "{SECRET_ENV}"\n'
        )
        return measure_pitledger(config, "baccarat", connections, seconds, wallet="site")
