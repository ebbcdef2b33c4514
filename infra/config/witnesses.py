"""The `[witnesses.NAME]` sections of the settings."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct

from domain.refusals import BadInput
from infra.config.peers import NAME, NAME_RULE, check_url
from infra.config.variants import read_section

MOST_WITNESSES = 32


class WitnessSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    key: Annotated[str, Meta(max_length=300)]
    timeout_seconds: Annotated[float, Meta(ge=0.05, le=30)] = 10


def read_witnesses(sections: Mapping[str, Any]) -> dict[str, WitnessSettings]:
    witnesses = {}
    for name, section in sections.items():
        key = f"witnesses.{name}"
        if not NAME.fullmatch(name):
            raise BadInput(key, NAME_RULE)
        witnesses[name] = read_section(key, section, WitnessSettings)
        check_url(f"{key}.url", witnesses[name].url)
    return witnesses
