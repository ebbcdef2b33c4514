"""`pitledger wallet example`: serves the example wallet, or lists what it has booked."""

import os
import re
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from api.cli.common import Port, clean_up_on_signal
from api.demo.example_wallet import AMOUNT, ExampleWallet, WalletServer
from domain.refusals import BadInput
from domain.text import check_external_id
from infra.system.errors import SetupError


def example(
    account: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Open this account unless it exists. May be repeated."),
    ] = None,
    currency: Annotated[str, typer.Option(metavar="CODE", help="Of new accounts.")] = "EUR",
    balance: Annotated[str, typer.Option(help="Of new accounts, in major units.")] = "1000.00",
    port: Port = 8100,
    secret_env: Annotated[
        str, typer.Option(metavar="NAME", help="The environment variable that holds the secret.")
    ] = "WALLET_SECRET",
    file: Annotated[Path, typer.Option(help="Its SQLite file.")] = Path("example-wallet.db"),
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print its transactions as CSV, and serve nothing.")
    ] = False,
) -> None:
    """Serve a small example wallet on 127.0.0.1, to try an integration against."""
    if as_csv:
        if not file.is_file():
            raise SetupError(f"{file} does not exist: name the example wallet's file with --file")
        with closing(_open(file)) as wallet:
            wallet.write_csv(sys.stdout)
        return
    _check_new_accounts(account or [], currency, balance)
    if not (secret := os.environ.get(secret_env, "")).strip():
        raise SetupError(f"put the wallet's secret in the environment variable {secret_env}")
    with closing(_open(file)) as wallet, _listen(wallet, secret, port) as server:
        for account_id in account or []:
            wallet.open_account(account_id, currency, balance)
        print(f"The example wallet is at {server.url}, and keeps its money in {file}.", flush=True)
        with clean_up_on_signal(), suppress(KeyboardInterrupt):
            server.serve_forever()


def _check_new_accounts(accounts: list[str], currency: str, balance: str) -> None:
    if not re.fullmatch("[A-Z]{3}", currency):
        raise BadInput("--currency", "must be three capital letters, such as EUR")
    if not AMOUNT.fullmatch(balance):
        raise BadInput("--balance", "must be an amount such as 1000.00")
    for account_id in accounts:
        try:
            check_external_id(account_id)
        except BadInput as mistake:
            raise BadInput("--account", mistake.cause) from None


def _open(file: Path) -> ExampleWallet:
    try:
        return ExampleWallet(file)
    except sqlite3.Error as error:
        raise SetupError(f"cannot use {file}: {error}") from None


def _listen(wallet: ExampleWallet, secret: str, port: int) -> WalletServer:
    try:
        return WalletServer(wallet, secret, port)
    except OSError as error:
        raise SetupError(f"cannot listen on 127.0.0.1 port {port}: {error.strerror}") from None
