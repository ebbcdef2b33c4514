"""The settings in `pitledger.toml`, and the `Config` that adds the data folder and database."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from domain.games.rule_set import RuleSet
from domain.house.desk_rules import DeskRules
from domain.house.policy import Policy
from domain.money import LARGEST_AMOUNT
from domain.refusals import BadInput
from domain.tables.table import Clocks
from infra.config.desk_rules import read_desk_rules
from infra.config.known_to_log import EMPTY_LOG, UNREAD_LOG, KnownToLog, Unlisted
from infra.config.policy import read_large_wagers, read_policy
from infra.config.proxies import Proxies, read_proxies
from infra.config.tax import TaxSettings, read_tax
from infra.config.variants import read_section, rule_sets
from infra.config.wallets import WalletSettings, check_url, read_wallets
from infra.config.webhooks import WebhookSettings, read_webhooks
from infra.config.witnesses import MOST_WITNESSES, WitnessSettings, read_witnesses
from infra.system.errors import SetupError
from infra.system.pipes import open_file_or_pipe
from infra.system.text_files import read_text
from infra.system.toml_files import parse_toml

DATABASE_VARIABLE = "PITLEDGER_DATABASE_URL"
PROJECTIONS_VARIABLE = "PITLEDGER_PROJECTIONS_URL"
SETTINGS_FILE = "pitledger.toml"

_Seconds = Annotated[int, Meta(ge=1, le=366 * 24 * 3600)]
_Origin = Annotated[str, Meta(pattern=r"^https?://[a-z0-9.-]{1,253}(:[0-9]{1,5})?\Z")]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    guests: bool = False
    guests_per_minute: Annotated[int, Meta(ge=1, le=100_000)] = 60
    guest_balance: Annotated[int, Meta(ge=1, le=LARGEST_AMOUNT)] = 1_000_000
    session_idle_seconds: _Seconds = 30 * 60
    sign_in_seconds: _Seconds = 12 * 3600
    trusted_origins: Annotated[tuple[_Origin, ...], Meta(max_length=100)] = ()
    round_timeout_seconds: _Seconds = 24 * 3600
    table_betting_seconds: _Seconds = 60
    table_deal_seconds: _Seconds = 30
    table_turn_seconds: _Seconds = 30
    table_idle_seat_seconds: _Seconds = 300
    limits: dict[str, Any] = {}
    currency_limits: dict[str, Any] = {}
    games: Annotated[dict[str, Any], Meta(max_length=200)] = {}
    operator: str = Policy().operator
    licence: str = ""
    website: str = ""
    time_zone: str = "UTC"
    cutoff_hour: Annotated[int, Meta(ge=0, le=23)] = 0
    duty: Annotated[list[Any], Meta(max_length=500)] = []
    thresholds: dict[str, Any] = {}
    currency_thresholds: dict[str, Any] = {}
    jurisdiction: str = Policy().jurisdiction
    protection: dict[str, Any] = {}
    keep_alive_seconds: Annotated[int, Meta(ge=1, le=24 * 3600)] = 5
    public_url: str = ""
    wallets: Annotated[dict[str, Any], Meta(max_length=1000)] = {}
    webhooks: Annotated[dict[str, Any], Meta(max_length=50)] = {}
    address_header: Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]{0,64}\Z")] = ""
    trusted_proxies: Annotated[tuple[str, ...], Meta(max_length=200)] = ()
    cases: dict[str, Any] = {}
    approvals: dict[str, Any] | None = None
    program_digest: Annotated[str, Meta(pattern=r"^([0-9a-fA-F]{64})?\Z")] = ""
    tax: dict[str, Any] = {}
    exchange_rates: Annotated[list[Any], Meta(max_length=5000)] = []
    witnesses: Annotated[dict[str, Any], Meta(max_length=MOST_WITNESSES)] = {}

    default_known_to_log: ClassVar[KnownToLog] = EMPTY_LOG

    def policy(self, known_to_log: KnownToLog | None = None) -> Policy:
        return read_policy(asdict(self), known_to_log or self.default_known_to_log)

    def rule_sets(self, known_to_log: KnownToLog | None = None) -> dict[str, RuleSet]:
        known = known_to_log or self.default_known_to_log
        return rule_sets(self.games, self.limits, self.currency_limits, known)

    def desk_rules(self, known_to_log: KnownToLog | None = None) -> DeskRules:
        known = known_to_log or self.default_known_to_log
        return replace(
            read_desk_rules(self.jurisdiction, self.cases, self.approvals, known),
            large_wagers=read_large_wagers(self.thresholds, self.currency_thresholds),
        )

    def tax_settings(self, known_to_log: KnownToLog | None = None) -> TaxSettings:
        return read_tax(self.tax, self.exchange_rates, known_to_log or self.default_known_to_log)

    def wallet_settings(self) -> dict[str, WalletSettings]:
        return read_wallets(self.wallets)

    def webhook_settings(self) -> dict[str, WebhookSettings]:
        return read_webhooks(self.webhooks)

    def witness_settings(self) -> dict[str, WitnessSettings]:
        return read_witnesses(self.witnesses)

    def proxies(self) -> Proxies:
        return read_proxies(self.address_header, self.trusted_proxies)

    def table_clocks(self) -> Clocks:
        return Clocks(
            betting_ms=self.table_betting_seconds * 1000,
            deal_ms=self.table_deal_seconds * 1000,
            turn_ms=self.table_turn_seconds * 1000,
            idle_seat_ms=self.table_idle_seat_seconds * 1000,
        )


class _SettingsWithUnlistedNames(Settings, frozen=True):
    """Settings with an unlisted currency or zone, which a starting server checks in the log."""

    default_known_to_log: ClassVar[KnownToLog] = UNREAD_LOG


@dataclass(frozen=True)
class Config:
    """A casino's location and settings. A URL may hold a password, so it is never printed."""

    data: Path
    settings: Settings
    database_url: str | None = field(default=None, repr=False)
    # Where the projections live, if not beside the log.
    projections_url: str | None = field(default=None, repr=False)


def read_settings(data: Path) -> Settings:
    path = data / SETTINGS_FILE
    try:
        with open_file_or_pipe(path) as file:
            text = read_text(file, largest_bytes=2**20)
        settings = read_section("", parse_toml(text), Settings)
        try:
            return _checked(settings)
        except Unlisted:
            if not _may_have_a_log(data):
                raise
        return _checked(_SettingsWithUnlistedNames(**asdict(settings)))
    except FileNotFoundError:
        return Settings()
    except NotADirectoryError:
        raise SetupError(
            f"{data} is not a folder: --data names the folder of {SETTINGS_FILE}"
        ) from None
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except BadInput as mistake:
        key = mistake.field if len(mistake.field) <= 200 else f"{mistake.field[:200]}…"
        raise SetupError(f"{path}: {key}: {mistake.cause}{_hint(mistake)}") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path}: {_with_line(str(error), text)}") from None
    except RecursionError:
        raise SetupError(f"{path}: is nested too deeply") from None
    except ValueError as error:
        raise SetupError(f"{path}: {error}") from None


def _checked(settings: Settings) -> Settings:
    settings.rule_sets()
    settings.policy()
    settings.desk_rules()
    settings.tax_settings()
    settings.wallet_settings()
    settings.webhook_settings()
    settings.witness_settings()
    settings.proxies()
    if settings.public_url:
        check_url("public_url", settings.public_url)
    return settings


def _may_have_a_log(data: Path) -> bool:
    in_use = any((data / name).exists() for name in ("master.key", "log.id", "events.db"))
    return in_use or bool(os.environ.get(DATABASE_VARIABLE))


def _hint(mistake: BadInput) -> str:
    near = get_close_matches(mistake.field, Settings.__struct_fields__, n=1)
    is_unknown = mistake.field not in Settings.__struct_fields__ and "." not in mistake.field
    return f"; did you mean {near[0]}?" if near and is_unknown else ""


def _with_line(message: str, text: str) -> str:
    """Adds the offending line to a TOML error, which gives only a position and not the key."""
    lines = text.rstrip("\n").split("\n")
    found = re.search(r"at line (\d+)", message)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    return f"{message}: {lines[number - 1].strip()[:80]}"


@contextmanager
def scratch_config() -> Iterator[Config]:
    """Default settings in a temporary folder, which is removed afterwards."""
    with TemporaryDirectory(prefix="pitledger-") as folder:
        yield Config(Path(folder), Settings())
