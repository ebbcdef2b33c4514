"""The argument by which a command names a wallet."""

from pathlib import Path
from typing import Annotated

import typer

from domain.refusals import BadInput
from domain.text import quoted
from infra.config.settings import SETTINGS_FILE, read_settings
from infra.config.wallets import WalletSettings

WalletName = Annotated[
    str, typer.Argument(metavar="NAME", help="The wallet's name in the settings.")
]


def wallet_named(name: str, data: Path) -> WalletSettings:
    wallets = read_settings(data).wallet_settings()
    if name not in wallets:
        others = f"choose from {', '.join(wallets)}" if wallets else "add a [wallets.NAME] section"
        raise BadInput("NAME", f"{data / SETTINGS_FILE} has no wallet {quoted(name)}: {others}")
    return wallets[name]
