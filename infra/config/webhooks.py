"""The `[webhooks.NAME]` sections of the settings."""

import base64
import re
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct

from domain.house.notice_types import types_matching
from domain.refusals import BadInput
from infra.config.peers import NAME, NAME_RULE, check_peer, read_secret
from infra.config.variants import read_section
from infra.system.errors import SetupError

MOST_SECRETS = 3

# From 24 to 64 bytes in base64, as Standard Webhooks asks.
_SECRET = re.compile("whsec_([A-Za-z0-9+/]{32,86})={0,2}")


class WebhookSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    secret_env: str
    types: Annotated[tuple[str, ...], Meta(max_length=100)] = ()
    timeout_seconds: Annotated[float, Meta(ge=0.05, le=30)] = 15

    def wanted_types(self, name: str) -> frozenset[str]:
        return types_matching(f"webhooks.{name}.types", self.types)

    def signing_keys(self, name: str) -> list[bytes]:
        """The variable holds several secrets while one is being replaced."""
        secrets = read_secret(f"webhooks.{name}", self.secret_env, "webhook").split()
        keys = [key for secret in secrets if (key := _key_in(secret))]
        if not len(keys) == len(secrets) <= MOST_SECRETS:
            raise SetupError(
                f"webhooks.{name}.secret_env: the environment variable that it names must hold"
                f" whsec_ and then 24 to 64 bytes in base64, or up to {MOST_SECRETS} such secrets"
                " with spaces between"
            )
        return keys


def _key_in(secret: str) -> bytes | None:
    found = _SECRET.fullmatch(secret)
    return base64.b64decode(f"{found[1]}==") if found and len(found[1]) % 4 != 1 else None


def read_webhooks(sections: Mapping[str, Any]) -> dict[str, WebhookSettings]:
    webhooks = {}
    for name, section in sections.items():
        key = f"webhooks.{name}"
        if not NAME.fullmatch(name):
            raise BadInput(key, NAME_RULE)
        webhooks[name] = webhook = read_section(key, section, WebhookSettings)
        check_peer(key, webhook.url, webhook.secret_env)
        webhook.wanted_types(name)
    return webhooks
