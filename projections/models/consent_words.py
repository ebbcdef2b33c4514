"""Words for the significant events that rest on the player's own word."""

from domain.money import Currency
from domain.protection.events import LimitConfirmed, RealityCheckChosen, ReturnRequested
from domain.times import rfc3339
from projections.storage.rows import Row

UNTIL_RETURN = "then until they have asked to return and waited"


def limit_amounts(before: int | None, after: int | None, currency: Currency) -> list[str]:
    return ["none" if amount is None else currency.format(amount) for amount in (before, after)]


def describe_consent(
    event: LimitConfirmed | ReturnRequested | RealityCheckChosen, currency: Currency
) -> Row:
    if isinstance(event, LimitConfirmed):
        before, after = limit_amounts(event.before, event.after, currency)
        subject = f"the player's {event.kind} limit for a {event.period}"
        after = f"{after}, confirmed by the player"
        return {"kind": "limit", "subject": subject, "before": before, "after": after}
    if isinstance(event, RealityCheckChosen):
        facts = {"kind": "reality-check", "subject": "reality check"}
        return facts | {"before": _interval(event.before), "after": _interval(event.after)}
    after = f"excluded until {rfc3339(event.returns_at_ms)}, having asked to return"
    return {
        "kind": "exclusion",
        "subject": "exclusion",
        "reason": event.grounds and event.grounds.in_words(),
        "before": "self-excluded",
        "after": f"{after}; then until an admin ends another" if event.stays_excluded else after,
    }


def _interval(minutes: int | None) -> str:
    if minutes is None:
        return "the house's interval"
    return "every minute" if minutes == 1 else f"every {minutes} minutes"
