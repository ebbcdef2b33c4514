"""Reading `[cases]` and `[approvals]` from the settings."""

from typing import Any

import msgspec

from domain.house.desk_rules import CASE_PRESETS, ApprovalRules, CaseRules, DeskRules
from infra.config.currencies import check_currency
from infra.config.known_to_log import KnownToLog
from infra.config.variants import read_section


def read_desk_rules(
    jurisdiction: str, cases: dict[str, Any], approvals: Any, known_to_log: KnownToLog
) -> DeskRules:
    preset = msgspec.to_builtins(CASE_PRESETS.get(jurisdiction, CaseRules()))
    rules = DeskRules(
        read_section("cases", preset | cases, CaseRules),
        None if approvals is None else read_section("approvals", approvals, ApprovalRules),
    )
    for key, amounts in amounts_by_currency(rules).items():
        for code in amounts:
            check_currency(code, f"{key}.{code}", known_to_log)
    return rules


def amounts_by_currency(rules: DeskRules) -> dict[str, dict[str, int]]:
    """The settings that name currencies, by their keys."""
    approvals = rules.approvals or ApprovalRules()
    return {
        "cases.net_deposits": rules.cases.net_deposits,
        "cases.weekly_loss": rules.cases.weekly_loss,
        "approvals.currency_adjustment_over": approvals.currency_adjustment_over,
    }
