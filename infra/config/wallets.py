"""The `[wallets.NAME]` sections of the settings."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from domain.accounts.transfers import OWN_WALLET
from domain.refusals import BadInput
from infra.config.peers import NAME, NAME_RULE, check_peer, read_secret
from infra.config.peers import check_url as check_url
from infra.config.variants import read_section


class WalletSettings(Struct, frozen=True, forbid_unknown_fields=True):
    protocol: Literal["beexar"]
    url: str
    secret_env: str
    timeout_seconds: Annotated[float, Meta(ge=0.05, le=30)] = 5

    def secret(self, name: str) -> str:
        return read_secret(f"wallets.{name}", self.secret_env, "wallet")


def read_wallets(sections: Mapping[str, Any]) -> dict[str, WalletSettings]:
    wallets = {}
    for name, section in sections.items():
        key = f"wallets.{name}"
        if not NAME.fullmatch(name) or name == OWN_WALLET:
            raise BadInput(key, f"{NAME_RULE}, and not {OWN_WALLET}")
        wallets[name] = wallet = read_section(key, section, WalletSettings)
        check_peer(key, wallet.url, wallet.secret_env)
    return wallets
