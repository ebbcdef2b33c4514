"""The rules that look for money laundering. Each notes an event, and yields what it finds."""

from collections.abc import Iterator
from typing import NamedTuple

from domain.accounts.account import PaymentBegun, PaymentCompleted
from domain.accounts.payment import PaymentRequested
from domain.desk.case import Evidence
from domain.desk.habits import MOST_EVIDENCE, Finding, Habits, Moment, Unplayed
from domain.games.baccarat import BANKER, PLAYER
from domain.protection.safeguards import MINUTE_MS
from domain.text import counted, moment, quoted

OPPOSITE_SPOTS = {BANKER: PLAYER, PLAYER: BANKER}
_MOST_METHODS = 10
_MOST_UNMATCHED = 5


class Unmatched(NamedTuple):
    """A recent stake on one side, which another of the person's accounts may yet offset.

    Stakes in different currencies are compared as shares of each one's `aml_amount`.
    """

    at_ms: int
    player: str
    round: str
    spot: str
    amount: int
    aml_amount: int


def note_stake(habits: Habits, amount: int) -> None:
    """A void passes a negative amount."""
    if unplayed := habits.unplayed:
        unplayed.staked = max(0, unplayed.staked + amount)
        if unplayed.staked * 100 >= unplayed.required:
            habits.unplayed = None


def note_payment(habits: Habits, now: Moment, payment: PaymentCompleted) -> Iterator[Finding]:
    today, amount, share = habits.today(now), payment.amount, now.thresholds.aml_least_play_percent
    if payment.direction == "deposit":
        today.deposits += amount
        today.largest_deposit = max(today.largest_deposit, amount)
        habits.unplayed = habits.unplayed or Unplayed(now.at_ms)
        habits.unplayed.deposits += amount
        habits.unplayed.required += amount * share
        if method := habits.pending_methods.pop(payment.payment, None):
            others = [each for each in habits.deposit_methods if each != method]
            habits.deposit_methods = [*others, method][-_MOST_METHODS:]
    else:
        today.withdrawals += amount
        today.largest_withdrawal = max(today.largest_withdrawal, amount)
        if habits.unplayed:
            habits.unplayed.required -= amount * share
    note_stake(habits, 0)
    yield from _large_sums(habits, now, payment.direction)


def _large_sums(habits: Habits, now: Moment, direction: str) -> Iterator[Finding]:
    least, days, name = now.thresholds.aml_amount, now.thresholds.aml_days, f"{direction}s"
    today = habits.today(now)
    in_a_day, largest = getattr(today, name), getattr(today, f"largest_{direction}")
    together = sum(getattr(day, name) for day in habits.last_days(now, days))
    if largest < least <= in_a_day:
        summary = (
            f"{name.capitalize()} of {now.money(in_a_day)} in one gaming day came in parts of at"
            f" most {now.money(largest)}, each under the threshold of {now.money(least)}."
        )
        yield Finding("aml.split-sums", summary, now.days_ago_ms(1), ("payment",), (), days)
    elif together >= least:
        summary = (
            f"{name.capitalize()} came to {now.money(together)} in {counted(days, 'day')}."
            f" The threshold is {now.money(least)}."
        )
        yield Finding("aml.cumulative-sums", summary, now.days_ago_ms(days), ("payment",), (), days)


def note_withdrawal_request(habits: Habits, now: Moment, begun: PaymentBegun) -> Iterator[Finding]:
    if unplayed := habits.unplayed:
        summary = (
            f"A withdrawal of {now.money(begun.amount)} was asked for after deposits of"
            f" {now.money(unplayed.deposits)} since {moment(unplayed.since_ms)}."
            f" {now.money(unplayed.staked)} had been staked, where"
            f" {now.money(-(-unplayed.required // 100))} was expected."
        )
        yield Finding("aml.little-play", summary, unplayed.since_ms, ("payment", "round"))


def note_method(
    habits: Habits, now: Moment, payment_id: str, terms: PaymentRequested
) -> Iterator[Finding]:
    """A deposit's method counts only once it is confirmed."""
    if terms.method is None:
        return
    method, known = terms.method.strip().casefold(), habits.deposit_methods
    if terms.direction == "deposit":
        waiting = [*habits.pending_methods.items(), (payment_id, method)]
        habits.pending_methods = dict(waiting[-_MOST_METHODS:])
    elif known and method not in known:
        summary = (
            f"A withdrawal of {now.money(terms.amount)} was asked for by {quoted(method)}, but"
            f" the deposits came by {', '.join(map(quoted, known))}."
        )
        yield Finding("aml.other-method", summary, now.days_ago_ms(30), ("payment",))


def note_sides(
    habits: Habits,
    now: Moment,
    round_id: str,
    sides: dict[str, int],
    recent: list[Unmatched] | None,
) -> Iterator[Finding]:
    """Notes a round's stakes on opposite spots. `recent` is shared by a person's accounts."""
    both = min(sides.get(spot, 0) for spot in OPPOSITE_SPOTS)
    rounds = [Evidence("round", round_id, now.player)]
    spot = max(sides, key=sides.__getitem__)
    if recent is not None and (left := sides[spot] - both):
        bet = Unmatched(now.at_ms, now.player, round_id, spot, left, now.thresholds.aml_amount)
        if other := _take_opposite(recent, bet, now.rules.offsetting_minutes):
            both += min(left, other.amount * bet.aml_amount // other.aml_amount)
            rounds.insert(0, Evidence("round", other.round, other.player))
    if both:
        habits.today(now).opposite_stakes += 2 * both
        habits.offset_by = [*habits.offset_by, *rounds][-MOST_EVIDENCE:]
        yield from _offsetting(habits, now)


def _take_opposite(recent: list[Unmatched], bet: Unmatched, minutes: int) -> Unmatched | None:
    """Removes and returns the latest stake that this one offsets, or else remembers this one."""
    recent[:] = [each for each in recent if abs(bet.at_ms - each.at_ms) <= minutes * MINUTE_MS]
    for other in reversed(recent):
        if other.player != bet.player and other.spot != bet.spot:
            recent.remove(other)
            return other
    recent[:] = [*recent, bet][-_MOST_UNMATCHED:]
    return None


def _offsetting(habits: Habits, now: Moment) -> Iterator[Finding]:
    days = now.thresholds.aml_days
    window, evidence = habits.last_days(now, days), tuple(habits.offset_by)
    total = sum(day.opposite_stakes for day in window)
    least = -(-now.thresholds.aml_amount * now.rules.offsetting_percent // 100)
    if total >= least:
        is_across = any(each.player != now.player for each in evidence)
        where = "across this person's accounts" if is_across else "in the same rounds"
        summary = (
            f"Stakes on Banker and on Player that offset each other, {where}, came to"
            f" {now.money(total)} in {counted(days, 'day')}. The threshold is {now.money(least)}."
        )
        habits.offset_by = []
        for day in window:
            day.opposite_stakes = 0
        yield Finding("aml.offsetting-bets", summary, now.days_ago_ms(days), named=evidence)
