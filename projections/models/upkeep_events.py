"""The significant events of outages, checks of the program, tax terms and exchange rates."""

from domain.events import Event
from domain.house.alert_board import AlertCleared
from domain.house.logbook import ProgramChecked
from domain.house.server_run import OutageEnded
from domain.house.tax import RatePublished, TaxTermsPublished
from domain.text import counted
from domain.times import rfc3339
from projections.storage.rows import Row

_CAUSES = {
    "crash": "the server ended without stopping cleanly",
    "stop": "the server was stopped",
    "store": "the log took no commands",
    "stall": "the server's process did not run",
}


def describe_upkeep(event: Event) -> Row | None:
    match event:
        case OutageEnded(run, cause, since_ms, seconds):
            facts = {"kind": "outage", "subject": run, "reason": _CAUSES[cause]}
            back = f"back after {counted(seconds, 'second')}"
            return facts | {"before": f"last taking bets at {rfc3339(since_ms)}", "after": back}
        case AlertCleared(facts=alert) if alert.kind == "wallet-unavailable":
            facts = {"kind": "outage", "subject": f"wallet {alert.subject}", "after": "back"}
            since = alert.since_ms and f"unavailable since {rfc3339(alert.since_ms)}"
            return facts | {"reason": "the wallet did not answer", "before": since}
        case ProgramChecked() as checked:
            return _program(checked)
        case TaxTermsPublished(terms, since_day):
            code = terms.reporting_currency.code if terms.reporting_currency else "none"
            after = f"reporting currency {code}; losses: {terms.losses}"
            return {
                "kind": "tax-terms",
                "subject": f"from {since_day or 'the start'}",
                "after": after,
            }
        case RatePublished() as rate:
            return {
                "kind": "exchange-rate",
                "subject": f"{rate.first_day} to {rate.last_day}",
                "reason": rate.correction,
                "after": f"1 {rate.currency} = {rate.rate:f} {rate.into}",
            }
    return None


def _program(checked: ProgramChecked) -> Row:
    facts = {"subject": counted(checked.files, "file"), "after": checked.digest}
    if fault := checked.fault:
        return facts | {"kind": "program-check-failed", "before": checked.expected, "reason": fault}
    if checked.previous not in (None, checked.digest):
        return facts | {"kind": "program-changed", "before": checked.previous}
    return facts | {"kind": "program-check"}
