"""Checks the settings against the log, which may use currencies and zones no longer listed."""

from pathlib import Path

from domain.games.rule_set import RuleSet
from domain.house.currencies import CURRENCIES, Currencies
from domain.house.desk_rules import DeskRules, DeskRulesPublished
from domain.house.house import HOUSE, PolicyPublished, RulesPublished
from domain.house.policy import Policy
from infra.config.desk_rules import amounts_by_currency
from infra.config.known_to_log import EMPTY_LOG, KnownToLog, Unlisted
from infra.config.settings import SETTINGS_FILE, Settings
from infra.stores.casino import Casino
from infra.stores.format_1_survey import currencies_in, openings
from infra.system.errors import SetupError


def policy_and_rules(
    settings: Settings, casino: Casino, data: Path
) -> tuple[Policy, dict[str, RuleSet], DeskRules]:
    """Raises SetupError for a currency or zone that is in neither the lists nor the log."""

    def build(known: KnownToLog) -> tuple[Policy, dict[str, RuleSet], DeskRules]:
        return settings.policy(known), settings.rule_sets(known), settings.desk_rules(known)

    try:
        return build(EMPTY_LOG)
    except Unlisted:
        known_to_log = _names_known_to(casino)
    try:
        return build(known_to_log)
    except Unlisted as mistake:
        raise SetupError(f"{data / SETTINGS_FILE}: {mistake.detail}") from None


def _names_known_to(casino: Casino) -> KnownToLog:
    if isinstance(adopted := casino.load(CURRENCIES).state, Currencies):
        codes = set(adopted.exponents)
    else:
        codes = {code for page in openings(casino) for code in currencies_in(page)}
    zones = set()
    for recorded in casino.read_stream(HOUSE, 1, casino.load(HOUSE).version):
        match recorded.event:
            case RulesPublished() as published:
                codes.update(published.rule_set.currency_limits)
            case DeskRulesPublished(rules):
                codes.update(*amounts_by_currency(rules).values())
            case PolicyPublished(policy):
                zones.add(policy.time_zone)
                codes.update(policy.currency_thresholds, policy.protection.limits)
                codes.update(rate.currency for rate in policy.duty if rate.currency)
    return KnownToLog(frozenset(codes), frozenset(zones))
