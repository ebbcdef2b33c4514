"""Reading the operator's policy from the settings."""

from collections.abc import Mapping
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta

from domain.house.desk_rules import LargeWagers
from domain.house.policy import Policy, Thresholds
from domain.money import LARGEST_BALANCE
from domain.refusals import BadInput
from domain.text import LONGEST_REFERENCE, check_text, quoted
from infra.config.currencies import check_currency
from infra.config.known_to_log import EMPTY_LOG, KnownToLog, Unlisted
from infra.config.safeguards import read_safeguards
from infra.config.variants import read_section

_Amount: Any = Annotated[int, Meta(ge=1, le=LARGEST_BALANCE)]


def read_policy(settings: Mapping[str, Any], known_to_log: KnownToLog = EMPTY_LOG) -> Policy:
    """Builds the policy. A mistake raises BadInput, whose field is the key in the settings file."""
    by_currency = {}
    general = _for_the_policy(settings["thresholds"])
    read_section("thresholds", general, Thresholds)
    for code, own in sorted(settings["currency_thresholds"].items()):
        key = f"currency_thresholds.{code}"
        check_currency(code, key, known_to_log)
        inherited = general | _for_the_policy(read_section(key, own, dict[str, Any]))
        by_currency[code] = read_section(key, inherited, Thresholds)
    given = {name: settings[name] for name in Policy.__struct_fields__}
    given["protection"] = read_safeguards(
        settings["jurisdiction"], settings["protection"], known_to_log
    )
    policy = read_section(
        "", given | {"thresholds": general, "currency_thresholds": by_currency}, Policy
    )

    for name in ("operator", "licence", "website"):
        if (text := getattr(policy, name)) or name == "operator":
            check_text(name, text, LONGEST_REFERENCE)
    for index, rate in enumerate(policy.duty):
        if rate.currency is not None:
            check_currency(rate.currency, f"duty[{index}].currency", known_to_log)
        if any((r.since, r.currency) == (rate.since, rate.currency) for r in policy.duty[:index]):
            raise BadInput(f"duty[{index}].from", "another rate begins on the same day")
    if not known_to_log.has_zone(policy.time_zone):
        _check_zone(policy.time_zone)
    return policy


def read_large_wagers(thresholds: Mapping[str, Any], by_currency: Mapping[str, Any]) -> LargeWagers:
    """It stands among the thresholds, but is published apart: a released policy cannot grow."""
    general = thresholds.get("large_wager", LargeWagers().amount)
    return LargeWagers(
        read_section("thresholds.large_wager", general, _Amount),
        {
            code: read_section(
                f"currency_thresholds.{code}.large_wager", own["large_wager"], _Amount
            )
            for code, own in sorted(by_currency.items())
            if isinstance(own, dict) and "large_wager" in own
        },
    )


def _for_the_policy(thresholds: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in thresholds.items() if name != "large_wager"}


def _check_zone(zone: str) -> None:
    try:
        # `localtime` would mean something else on the next machine.
        if zone != "localtime":
            ZoneInfo(zone)
            return
    except (ZoneInfoNotFoundError, ValueError, OSError):
        pass
    raise Unlisted("time_zone", f"{quoted(zone)} is not an IANA zone such as Europe/Copenhagen")
