"""Reading `jurisdiction` and `[protection]` from the settings."""

from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict

from domain.money import LARGEST_BALANCE, PLAY_MONEY
from domain.protection.safeguards import JURISDICTIONS, KINDS, PERIODS_MS, Limit, Safeguards
from domain.refusals import BadInput
from domain.text import quoted
from infra.config.currencies import check_currency
from infra.config.known_to_log import EMPTY_LOG, KnownToLog
from infra.config.variants import read_section

_Amount: Any = Annotated[int, Meta(ge=0, le=LARGEST_BALANCE)]


def read_safeguards(
    jurisdiction: str, section: dict[str, Any], known_to_log: KnownToLog = EMPTY_LOG
) -> Safeguards:
    if jurisdiction not in JURISDICTIONS:
        known = ", ".join(JURISDICTIONS)
        raise BadInput("jurisdiction", f"{quoted(jurisdiction)} is not one of {known}")
    by_currency = read_section("protection.limits", section.get("limits", {}), dict[str, Any])
    limits = {
        code: _read_limits(code, given, known_to_log) for code, given in sorted(by_currency.items())
    }
    preset = asdict(JURISDICTIONS[jurisdiction])
    return read_section("protection", preset | section | {"limits": limits}, Safeguards)


def _read_limits(currency: str, section: Any, known_to_log: KnownToLog) -> tuple[Limit, ...]:
    key = f"protection.limits.{currency}"
    if currency != PLAY_MONEY.code:
        check_currency(currency, key, known_to_log)
    limits = []
    for kind, by_period in _entries(key, section, KINDS):
        for period, amount in _entries(f"{key}.{kind}", by_period, tuple(PERIODS_MS)):
            checked = read_section(f"{key}.{kind}.{period}", amount, _Amount)
            limits.append(Limit(kind, period, checked))
    return tuple(limits)


def _entries(key: str, section: Any, names: tuple[str, ...]) -> list[tuple[Any, Any]]:
    """Returns the entries in a fixed order, so that reordering the file publishes no new policy."""
    given = read_section(key, section, dict[str, Any])
    if unknown := sorted(given.keys() - names):
        raise BadInput(f"{key}.{unknown[0]}", f"no such setting; there are {', '.join(names)}")
    return [(name, given[name]) for name in names if name in given]
