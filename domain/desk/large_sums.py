"""The rules on large and split sums, over a person's accounts in one currency.

An account on a wallet has no payments. What its wallet paid in, net of what went back, stands for
them, so that money which is staked over and over counts once.
"""

from collections.abc import Iterator

from domain.accounts.account import Direction
from domain.desk.case import EvidenceKind
from domain.desk.habits import Day, Finding, Habits, Moment
from domain.desk.person_habits import PersonHabits
from domain.text import counted


def note_wallet_flow(
    habits: Habits, now: Moment, paid_in: int, person: PersonHabits | None
) -> Iterator[Finding]:
    """`paid_in` is below zero if the money went back to the wallet."""
    habits.today(now).from_wallet += paid_in
    # This runs for every stake, so the usual case ends after one sum.
    first = now.day - now.thresholds.aml_days
    net = sum([sums.from_wallet for day, sums in habits.days.items() if day > first])
    if person or abs(net) >= now.thresholds.aml_amount:
        yield from check_sums(habits, now, "deposit" if paid_in > 0 else "withdrawal", person)


def check_sums(
    habits: Habits, now: Moment, direction: Direction, person: PersonHabits | None
) -> Iterator[Finding]:
    least, days, name = now.thresholds.aml_amount, now.thresholds.aml_days, f"{direction}s"
    sign, paid, parts, by_wallet, accounts = 1 if direction == "deposit" else -1, 0, 0, 0, []
    for player, window in _windows(habits, now, person).items():
        own = sum(getattr(day, name) for day in window)
        net = max(0, sign * sum(day.from_wallet for day in window))
        parts += sum(getattr(day, f"small_{name}") for day in window)
        paid, by_wallet = paid + own, by_wallet + net
        accounts += [player] if own or net else []
    if paid + by_wallet < max(1, least):
        return
    period, since_ms, whose = counted(days, "day"), now.days_ago_ms(days), tuple(accounts)
    if len(accounts) > 1:
        period += f", over {len(accounts)} of this person's accounts"
    if parts >= max(1, least):
        summary = (
            f"{name.capitalize()} that were each under the threshold of {now.money(least)} came to"
            f" {now.money(parts)} in {period}."
        )
        yield Finding("aml.split-sums", summary, since_ms, ("payment",), (), days, whose)
    summary = f"{name.capitalize()} came to {now.money(paid + by_wallet)} in {period}."
    shown: tuple[EvidenceKind, ...] = ("payment",)
    if by_wallet:
        net_of = "stakes less payouts" if direction == "deposit" else "payouts less stakes"
        summary += f" Of that, {now.money(by_wallet)} is {net_of} on a wallet."
        shown = ("payment", "round")
    summary += f" The threshold is {now.money(least)}."
    yield Finding("aml.cumulative-sums", summary, since_ms, shown, (), days, whose)


def _windows(habits: Habits, now: Moment, person: PersonHabits | None) -> dict[str, list[Day]]:
    days = now.thresholds.aml_days
    if person is None:
        return {now.player: habits.last_days(now, days)}
    person.share(habits, now)
    return {
        player: [sums for day, sums in account.days.items() if now.day - days < day <= now.day]
        for player, account in person.sums.items()
        if account.currency == now.currency.code
    }
