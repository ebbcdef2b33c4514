"""The example wallet as the demo runs it: in a thread, on a free port, with a new secret."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Thread

from msgspec.structs import replace

from api.demo.example_wallet import ExampleWallet, Json, RefusedCall, WalletServer
from infra.config.settings import Config

WALLET_NAME = "demo-wallet"
WALLET_FILE = "example-wallet.db"

_SECRET_VARIABLE = "PITLEDGER_DEMO_WALLET_SECRET"
_STOP_POLL_SECONDS = 0.1
# The bots never run out of this, so they need no cashier.
_STARTING_BALANCE = "20000.00"


class DemoWallet(ExampleWallet):
    """It can refuse an account's wins for a while, which leaves an admin something to retry."""

    frozen_account: str | None = None

    def welcome(self, account_id: str, currency: str) -> None:
        self.open_account(account_id, currency, _STARTING_BALANCE)

    def bet_or_win(self, call: Json, round_id: str, asked: Json) -> sqlite3.Row:
        if (call["account_id"], asked["type"]) == (self.frozen_account, "win"):
            raise RefusedCall(110, "the account is frozen")
        return super().bet_or_win(call, round_id, asked)


@contextmanager
def running_wallet(config: Config) -> Iterator[tuple[DemoWallet, Config]]:
    """Gives the settings with the wallet added. They are not saved, since its port changes."""
    # The server's other processes inherit the variable.
    secret = os.environ[_SECRET_VARIABLE] = secrets.token_hex(32)
    with (
        closing(DemoWallet(config.data / WALLET_FILE)) as wallet,
        WalletServer(wallet, secret, 0) as server,
    ):
        Thread(target=server.serve_forever, args=[_STOP_POLL_SECONDS], daemon=True).start()
        section = {"protocol": "beexar", "url": server.url, "secret_env": _SECRET_VARIABLE}
        wallets = config.settings.wallets | {WALLET_NAME: section}
        try:
            yield wallet, Config(config.data, replace(config.settings, wallets=wallets))
        finally:
            server.shutdown()
