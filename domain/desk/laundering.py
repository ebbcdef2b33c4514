"""The rules on how money is paid in and out. Each notes an event, and yields what it finds."""

from collections.abc import Iterator

from domain.accounts.account import PaymentBegun, PaymentCompleted
from domain.accounts.payment import PaymentRequested
from domain.desk.habits import Finding, Habits, Moment, Unplayed
from domain.desk.large_sums import check_sums
from domain.desk.person_habits import PersonHabits
from domain.text import moment, quoted

_MOST_METHODS = 10


def note_stake(habits: Habits, amount: int) -> None:
    """A void passes a negative amount."""
    if unplayed := habits.unplayed:
        unplayed.staked = max(0, unplayed.staked + amount)


def _weigh_play(habits: Habits, now: Moment, person: PersonHabits | None) -> None:
    """Forgets deposits that had their play. Only a payment asks, as a stake may yet be offset."""
    offset = person.offset_later.pop(now.player, 0) if person else 0
    if unplayed := habits.unplayed:
        unplayed.offset = min(unplayed.staked, unplayed.offset + offset)
        if unplayed.played * 100 >= unplayed.required:
            habits.unplayed = None


def note_payment(
    habits: Habits, now: Moment, payment: PaymentCompleted, person: PersonHabits | None
) -> Iterator[Finding]:
    today, amount, share = habits.today(now), payment.amount, now.thresholds.aml_least_play_percent
    small = amount if amount < now.thresholds.aml_amount else 0
    _weigh_play(habits, now, person)
    if payment.direction == "deposit":
        today.deposits += amount
        today.small_deposits += small
        habits.unplayed = habits.unplayed or Unplayed(now.at_ms)
        habits.unplayed.deposits += amount
        habits.unplayed.required += amount * share
        if method := habits.pending_methods.pop(payment.payment, None):
            others = [each for each in habits.deposit_methods if each != method]
            habits.deposit_methods = [*others, method][-_MOST_METHODS:]
    else:
        today.withdrawals += amount
        today.small_withdrawals += small
        if habits.unplayed:
            habits.unplayed.required -= amount * share
    yield from check_sums(habits, now, payment.direction, person)


def note_withdrawal_request(
    habits: Habits, now: Moment, begun: PaymentBegun, person: PersonHabits | None
) -> Iterator[Finding]:
    _weigh_play(habits, now, person)
    if unplayed := habits.unplayed:
        summary = (
            f"A withdrawal of {now.money(begun.amount)} was asked for after deposits of"
            f" {now.money(unplayed.deposits)} since {moment(unplayed.since_ms)}."
            f" {now.money(unplayed.played)} had been staked, where"
            f" {now.money(-(-unplayed.required // 100))} was expected."
        )
        if unplayed.offset:
            summary += f" That leaves out {now.money(unplayed.offset)} of offsetting stakes."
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
