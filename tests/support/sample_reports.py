"""Reports shaped like the real ones, for testing formats without a casino."""

from dataclasses import replace
from datetime import date

from projections.reports.report import Column, Report

BALANCES = (
    "opening opening_in_play deposits withdrawals staked paid voided adjustments chargebacks "
    "debt pending_withdrawals closing_in_play closing"
)


def columns(**kinds):
    return [Column(name, name.replace("_", " ").capitalize(), kind) for name, kind in kinds.items()]


def sample(name, columns, rows, **changes):
    report = Report(
        name=name,
        title=name.replace("-", " ").capitalize(),
        operator="Ærø Spil & Søn ApS",
        first_day=date(2026, 1, 1),
        last_day=date(2026, 1, 31),
        zone="Europe/Copenhagen",
        made_at="2026-02-01T06:30:00Z",
        software_version="0.7.3",
        log_position=987654,
        provisional=False,
        columns=columns,
        rows=iter(rows),
        exponents={"DKK": 2, "JPY": 0, "KWD": 3},
        notes=["Revenue is booked when a round ends."],
    )
    return replace(report, **changes)


def revenue_row(currency="DKK", ggr=-123456, **changes):
    return {
        "day": "2026-01-15",
        "currency": currency,
        "game": "blackjack-one-deck",
        "kind": "play",
        "rounds": 1200,
        "staked": 5000000,
        "paid": 5000000 - ggr,
        "ggr": ggr,
        "duty_percent": 28.0,
        "duty": 0,
        "corrects_day": None,
    } | changes


def revenue(rows, **changes):
    kinds = columns(day="day", currency="text", game="text", kind="text", rounds="count")
    kinds += columns(staked="money", paid="money", ggr="money", duty_percent="percent")
    return sample("revenue", kinds + columns(duty="money", corrects_day="day"), rows, **changes)


def player_summary(count, amount=123456789):
    money = BALANCES.split()
    kinds = columns(day="day", player="text", external_id="text", currency="text")
    rows = (
        {"day": "2026-01-15", "player": f"{n:032}", "external_id": f"c-{n}", "currency": "DKK"}
        | {name: amount // 10 ** ((n + index) % 5) for index, name in enumerate(money)}
        for n in range(count)
    )
    return sample("player-summary", kinds + columns(**dict.fromkeys(money, "money")), rows)


def events(*reasons, **changes):
    kinds = columns(time="time", kind="text", who="text", player="text", reason="text")
    row = {
        "time": "2026-01-15T23:59:58.123456Z",
        "kind": "adjustment",
        "who": "key night-admin",
        "player": "0123456789abcdef" * 2,
        "before": '{"balance": 1000, "limits": {"deposit": {"day": 50000, "week": 200000}}}',
        "after": '{"balance": 2500, "limits": {"deposit": {"day": 50000, "week": 200000}}}',
    }
    rows = (row | {"reason": reason} for reason in reasons)
    kinds += columns(before="text", after="text")
    return sample("significant-events", kinds, rows, **changes)
