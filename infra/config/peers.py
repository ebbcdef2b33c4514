"""What the settings of every server that Pitledger calls share: a name, an address and a secret."""

import os
import re
from urllib.parse import urlsplit

from domain.refusals import BadInput
from infra.system.errors import SetupError

NAME = re.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
NAME_RULE = "a name is up to 64 letters, digits, - and _"

_VARIABLE = re.compile("[A-Za-z_][A-Za-z0-9_]{0,127}")
_LONGEST_URL = 1000


def check_peer(key: str, url: str, secret_env: str) -> None:
    check_url(f"{key}.url", url)
    if not _VARIABLE.fullmatch(secret_env):
        raise BadInput(f"{key}.secret_env", "must be the name of an environment variable")


def read_secret(key: str, secret_env: str, whose: str) -> str:
    """It comes from the environment, because backups hold the settings."""
    if not (secret := os.environ.get(secret_env, "")).strip():
        raise SetupError(
            f"{key}.secret_env: the environment variable that it names is not set:"
            f" put the {whose}'s secret in that variable"
        )
    return secret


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
