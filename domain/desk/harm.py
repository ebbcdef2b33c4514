"""The rules that look for gambling harm. Each notes an event, and yields what it finds."""

from collections.abc import Iterator

from domain.accounts.account import RoundTotals, Staked
from domain.desk.case import Evidence, EvidenceKind
from domain.desk.habits import MOST_EVIDENCE, WEEK, Finding, Habits, Moment, Visit
from domain.desk.refusal import PROTECTIVE_REFUSALS, RefusalsCounted
from domain.house.desk_rules import RuleKind
from domain.protection.safeguards import MINUTE_MS
from domain.text import counted, moment

_EARLIER_WEEKS = 4
_CANCELLATION_DAYS = 30


def note_new_round(habits: Habits, now: Moment, opening: Staked) -> Iterator[Finding]:
    visit, rules = habits.visit_at(now.at_ms), now.rules
    if now.hour % 24 < rules.night_ends_hour:
        yield from _night_play(habits, now, max(0, now.at_ms - visit.last_at_ms))
    if visit.was_lost and opening.amount >= 2 * visit.stake and not _has_chased(visit):
        visit.doubled.append(opening.round)
        if len(visit.doubled) >= rules.chasing_doubles:
            summary = (
                f"The stake was at least doubled after a loss {counted(len(visit.doubled), 'time')}"
                f" in one visit, last from {now.money(visit.stake)} to {now.money(opening.amount)}."
                f" {_result_of(visit, now)}"
            )
            named = [Evidence("round", each, now.player) for each in visit.doubled[-MOST_EVIDENCE:]]
            yield _once_in(visit, "harm.chasing-losses", summary)._replace(named=tuple(named))
    visit.last_at_ms, visit.stake, visit.was_lost = now.at_ms, opening.amount, False
    visit.rounds += 1
    minutes = (now.at_ms - visit.began_at_ms) // MINUTE_MS
    if minutes >= rules.visit_minutes and "harm.long-visit" not in visit.found:
        summary = (
            f"A visit that began at {moment(visit.began_at_ms)} has lasted {minutes} minutes with"
            f" no break of half an hour, over {counted(visit.rounds, 'round')}."
            f" {_result_of(visit, now)}"
        )
        yield _once_in(visit, "harm.long-visit", summary, "round")


def _has_chased(visit: Visit) -> bool:
    return "harm.chasing-losses" in visit.found


def _once_in(visit: Visit, kind: RuleKind, summary: str, *shown: EvidenceKind) -> Finding:
    visit.found.append(kind)
    return Finding(kind, summary, visit.began_at_ms, shown)


def _result_of(visit: Visit, now: Moment) -> str:
    return f"The visit was {now.money(abs(visit.lost))} {'up' if visit.lost < 0 else 'down'}."


def _night_play(habits: Habits, now: Moment, played_ms: int) -> Iterator[Finding]:
    tonight, rules = now.hour // 24, now.rules
    nights = {night: ms for night, ms in habits.nights.items() if 0 <= tonight - night < WEEK}
    before, least = nights.get(tonight, 0), rules.night_minutes * MINUTE_MS
    habits.nights = nights = nights | {tonight: before + played_ms}
    long_nights = [ms for ms in nights.values() if ms >= least]
    if before < least <= nights[tonight] and len(long_nights) >= rules.nights:
        summary = (
            f"There were at least {rules.night_minutes} minutes of play between 00:00 and"
            f" {rules.night_ends_hour:02}:00 on {len(long_nights)} of the last 7 nights,"
            f" {sum(long_nights) // MINUTE_MS} minutes in all."
        )
        yield Finding("harm.night-play", summary, now.days_ago_ms(WEEK), ("round",), (), WEEK)


def note_result(habits: Habits, now: Moment, totals: RoundTotals) -> Iterator[Finding]:
    lost = totals.staked - totals.paid
    habits.today(now).lost += lost
    if visit := habits.visit:
        visit.lost += lost
        visit.was_lost = lost > 0
    if lost > 0 and (least := now.rules.weekly_loss.get(now.currency.code)) is not None:
        yield from _net_losses(habits, now, least)


def _net_losses(habits: Habits, now: Moment, least: int) -> Iterator[Finding]:
    weeks = now.rules.loss_weeks
    losses = [
        sum(day.lost for day in habits.last_days(now, WEEK, before=week * WEEK))
        for week in reversed(range(weeks))
    ]
    if min(losses) >= max(1, least):
        summary = (
            f"The net loss reached {now.money(least)} a week for {counted(weeks, 'week')} running:"
            f" {', then '.join(map(now.money, losses))}."
        )
        days = weeks * WEEK
        yield Finding("harm.net-losses", summary, now.days_ago_ms(days), ("round",), (), days)


def note_deposit(habits: Habits, now: Moment, amount: int) -> Iterator[Finding]:
    """Call it once the day's sums include the deposit."""
    visit = habits.visit_at(now.at_ms)
    visit.last_at_ms = now.at_ms
    visit.deposits += 1
    visit.deposited += amount
    if visit.deposits >= now.rules.chasing_deposits and not _has_chased(visit):
        summary = (
            f"There were {counted(visit.deposits, 'deposit')} in one visit, of"
            f" {now.money(visit.deposited)} in all. {_result_of(visit, now)}"
        )
        yield _once_in(visit, "harm.chasing-losses", summary, "payment", "round")
    yield from _rising_deposits(habits, now)
    if (most := now.rules.net_deposits.get(now.currency.code)) is not None:
        yield from _net_deposits(habits, now, most)


def _rising_deposits(habits: Habits, now: Moment) -> Iterator[Finding]:
    """Weeks with no deposit are left out of the usual sum, or any return would look like a rise."""
    this_week, *earlier = (
        sum(day.deposits for day in habits.last_days(now, WEEK, before=week * WEEK))
        for week in range(1 + _EARLIER_WEEKS)
    )
    active = [total for total in earlier if total]
    if active and this_week * len(active) >= now.rules.rising_times * sum(active):
        summary = (
            f"Deposits came to {now.money(this_week)} in 7 days, at least {now.rules.rising_times}"
            f" times the player's usual {now.money(sum(active) // len(active))}. That is the"
            f" average of {counted(len(active), 'week')} with deposits among the"
            f" {_EARLIER_WEEKS} before."
        )
        since_ms = now.days_ago_ms(WEEK)
        yield Finding("harm.rising-deposits", summary, since_ms, ("payment",), (), WEEK)


def _net_deposits(habits: Habits, now: Moment, most: int) -> Iterator[Finding]:
    days, lasts_days, period = 30, 30, "30 days"
    if now.rules.net_deposits_period == "calendar-month":
        days, period = now.day_of_month, "this calendar month"
        lasts_days = now.days_to_next_month
    window = habits.last_days(now, days)
    paid_in, paid_out = sum(d.deposits for d in window), sum(d.withdrawals for d in window)
    if paid_in - paid_out > most:
        summary = (
            f"Net deposits came to {now.money(paid_in - paid_out)} in {period}, which is over"
            f" {now.money(most)}: {now.money(paid_in)} in and {now.money(paid_out)} out."
        )
        since_ms = now.days_ago_ms(days)
        yield Finding("harm.net-deposits", summary, since_ms, ("payment",), (), lasts_days)


def note_cancelled_withdrawal(habits: Habits, now: Moment, payment: str) -> Iterator[Finding]:
    since_ms = now.days_ago_ms(_CANCELLATION_DAYS)
    recent = [*(each for each in habits.cancellations if each[0] > since_ms), (now.at_ms, payment)]
    is_enough = len(recent) >= now.rules.cancelled_withdrawals
    habits.cancellations = [] if is_enough else recent
    if is_enough:
        summary = (
            f"In {_CANCELLATION_DAYS} days, {counted(len(recent), 'withdrawal')} went back to the"
            " balance by being cancelled."
        )
        named = tuple(Evidence("payment", each, now.player) for _, each in recent[-MOST_EVIDENCE:])
        yield Finding("harm.cancelled-withdrawals", summary, since_ms, named=named)


def note_refusals(habits: Habits, now: Moment, refused: RefusalsCounted) -> Iterator[Finding]:
    since_ms = now.days_ago_ms(1)
    recent = [*(each for each in habits.refusals if each[0] > since_ms), (now.at_ms, refused.count)]
    total = sum(count for _, count in recent)
    habits.refusals = [] if total >= now.rules.refusals else recent
    if total >= now.rules.refusals:
        size = f" of {now.money(refused.amount)}" if refused.amount else ""
        summary = (
            f"In 24 hours, protection refused {counted(total, 'attempt')} to bet or deposit. The"
            f" last was a {refused.attempt}{size}, refused by {PROTECTIVE_REFUSALS[refused.code]}."
        )
        yield Finding("harm.repeated-refusals", summary, since_ms, ("payment", "round"))
