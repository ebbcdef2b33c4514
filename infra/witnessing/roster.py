"""The witnesses that the settings name, with their keys read."""

from typing import NamedTuple

from infra.config.settings import SETTINGS_FILE, Config
from infra.keys.cosignatures import WitnessKey
from infra.keys.signed_notes import Malformed
from infra.system.errors import SetupError


class ListedWitness(NamedTuple):
    name: str
    url: str
    key: WitnessKey
    timeout_seconds: float


def listed_witnesses(config: Config) -> list[ListedWitness]:
    listed: list[ListedWitness] = []
    for name, section in config.settings.witness_settings().items():
        where = f"{config.data / SETTINGS_FILE}: witnesses.{name}.key"
        try:
            key = WitnessKey.read(section.key.strip())
        except Malformed as error:
            raise SetupError(f"{where}: {error}") from None
        if twin := next((each for each in listed if each.key.public == key.public), None):
            raise SetupError(f"{where}: the witness {twin.name} has the same key")
        listed.append(ListedWitness(name, section.url, key, section.timeout_seconds))
    return listed
