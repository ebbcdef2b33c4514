"""The `[wallets.NAME]` sections of the settings."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from domain.accounts.transfers import OWN_WALLET
from domain.refusals import BadInput
from infra.config.variants import read_section
from infra.system.errors import SetupError

_NAME = re.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_VARIABLE = re.compile("[A-Za-z_][A-Za-z0-9_]{0,127}")
_LONGEST_URL = 1000


class WalletSettings(Struct, frozen=True, forbid_unknown_fields=True):
    protocol: Literal["beexar"]
    url: str
    secret_env: str
    timeout_seconds: Annotated[float, Meta(ge=0.05, le=30)] = 5

    def secret(self, name: str) -> str:
        """It comes from the environment, because backups hold the settings."""
        if not (secret := os.environ.get(self.secret_env, "")).strip():
            raise SetupError(
                f"wallets.{name}.secret_env: the environment variable that it names is not set:"
                " put the wallet's secret in that variable"
            )
        return secret


def read_wallets(sections: Mapping[str, Any]) -> dict[str, WalletSettings]:
    wallets = {}
    for name, section in sections.items():
        key = f"wallets.{name}"
        if not _NAME.fullmatch(name) or name == OWN_WALLET:
            raise BadInput(
                key, f"a name is up to 64 letters, digits, - and _, and not {OWN_WALLET}"
            )
        wallets[name] = wallet = read_section(key, section, WalletSettings)
        check_url(f"{key}.url", wallet.url)
        if not _VARIABLE.fullmatch(wallet.secret_env):
            raise BadInput(f"{key}.secret_env", "must be the name of an environment variable")
    return wallets


def check_url(key: str, url: str) -> None:
    try:
        parts = urlsplit(url)
        is_sound = bool(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    except ValueError:
        is_sound = False
    if not (is_sound and re.fullmatch(rf"[!-~]{{1,{_LONGEST_URL}}}", url)):
        raise BadInput(key, "must be an address such as https://example.com/path, in ASCII")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise BadInput(key, "must hold no password, query or fragment")
