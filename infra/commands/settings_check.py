"""Checks the settings against the log, which may use currencies and zones no longer listed."""

from pathlib import Path
from typing import NamedTuple

from domain.games.rule_set import RuleSet
from domain.house.currencies import CURRENCIES, Currencies
from domain.house.desk_rules import DeskRules, DeskRulesPublished
from domain.house.house import HOUSE, PolicyPublished, RulesPublished
from domain.house.policy import Policy
from domain.house.tax import TAX, Tax
from domain.refusals import BadInput
from infra.config.desk_rules import amounts_by_currency
from infra.config.known_to_log import EMPTY_LOG, KnownToLog, Unlisted
from infra.config.settings import SETTINGS_FILE, Settings
from infra.config.tax import TaxSettings
from infra.stores.casino import Casino
from infra.stores.format_1_survey import currencies_in, openings
from infra.system.errors import SetupError


class ToPublish(NamedTuple):
    policy: Policy
    rule_sets: dict[str, RuleSet]
    desk_rules: DeskRules
    tax: TaxSettings


def settings_to_publish(settings: Settings, casino: Casino, data: Path) -> ToPublish:
    """Raises SetupError for a currency or zone that is in neither the lists nor the log."""

    def build(known: KnownToLog) -> ToPublish:
        parts = settings.policy(known), settings.rule_sets(known), settings.desk_rules(known)
        return ToPublish(*parts, settings.tax_settings(known))

    try:
        return build(EMPTY_LOG)
    except Unlisted:
        known_to_log = _names_known_to(casino)
    try:
        return build(known_to_log)
    except Unlisted as mistake:
        raise mistake_in_settings(data, mistake) from None


def mistake_in_settings(data: Path, mistake: BadInput) -> SetupError:
    return SetupError(f"{data / SETTINGS_FILE}: {mistake.detail}")


def _names_known_to(casino: Casino) -> KnownToLog:
    if isinstance(adopted := casino.load(CURRENCIES).state, Currencies):
        codes = set(adopted.exponents)
    else:
        codes = {code for page in openings(casino) for code in currencies_in(page)}
    if isinstance(tax := casino.load(TAX).state, Tax):
        codes.update(rate.currency for rate in tax.rates)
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
