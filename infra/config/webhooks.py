"""The `[webhooks.NAME]` sections of the settings."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct

from infra.config.variants import read_section
from infra.config.wallets import check_url


class WebhookSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    secret_env: str
    types: Annotated[tuple[str, ...], Meta(max_length=100)] = ()
    timeout_seconds: Annotated[float, Meta(ge=0.05, le=30)] = 15


def read_webhooks(sections: Mapping[str, Any]) -> dict[str, WebhookSettings]:
    webhooks = {}
    for name, section in sections.items():
        webhooks[name] = read_section(f"webhooks.{name}", section, WebhookSettings)
        check_url(f"webhooks.{name}.url", webhooks[name].url)
    return webhooks
