"""`pitledger.toml`, and where a casino keeps its things."""

import re
import tomllib
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from domain.money import LARGEST_AMOUNT
from infra.errors import SetupError
from infra.text_files import read_text

SETTINGS_FILE = "pitledger.toml"

_Seconds = Annotated[int, Meta(ge=1, le=366 * 24 * 3600)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    guests: bool = False
    guests_per_minute: Annotated[int, Meta(ge=1, le=100_000)] = 60
    guest_balance: Annotated[int, Meta(ge=1, le=LARGEST_AMOUNT)] = 1_000_000
    session_idle_seconds: _Seconds = 30 * 60
    round_timeout_seconds: _Seconds = 24 * 3600


@dataclass(frozen=True)
class Config:
    """The URL may hold a password, so it is never printed."""

    data: Path
    settings: Settings
    database_url: str | None = field(default=None, repr=False)


def read_settings(data: Path) -> Settings:
    path = data / SETTINGS_FILE
    try:
        with path.open("rb") as file:
            text = read_text(file, largest_bytes=2**20)
        return msgspec.convert(tomllib.loads(text), Settings)
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except msgspec.ValidationError as error:
        raise SetupError(f"{path}: {_with_key(str(error))}") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path}: {_with_line(str(error), text)}") from None
    except RecursionError:
        raise SetupError(f"{path}: is nested too deeply") from None
    except ValueError as error:
        raise SetupError(f"{path}: {error}") from None


def _with_key(message: str) -> str:
    cause, _, key = message.removesuffix("`").partition(" - at `$.")
    if unknown := re.match("Object contains unknown field `([^`]*)", cause):
        near = [] if key else get_close_matches(unknown[1], Settings.__struct_fields__, n=1)
        hint = f"; did you mean {near[0]}?" if near else ""
        return f"{key}{'.' if key else ''}{unknown[1]}: no such setting{hint}"
    return f"{key}: {cause[0].lower()}{cause[1:].replace('`', '')}"


def _with_line(message: str, text: str) -> str:
    """TOML's own errors give only a position; the line shows the key."""
    lines = text.rstrip("\n").split("\n")
    found = re.search(r"at line (\d+)", message)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    return f"{message}: {lines[number - 1].strip()[:80]}"
