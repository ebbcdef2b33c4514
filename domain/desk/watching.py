"""Shows one player's events to the rules, in the log's order. The same events find the same."""

from collections.abc import Iterable, Iterator

from domain.accounts.account import (
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    RoundUndone,
    Staked,
)
from domain.accounts.payment import PaymentRequested
from domain.desk import harm, laundering
from domain.desk.case import CaseClosed
from domain.desk.habits import Finding, Habits, Moment
from domain.desk.refusal import RefusalsCounted
from domain.events import Recorded

WATCHED = frozenset(
    {Staked, Paid, RoundUndone, PaymentBegun, PaymentCompleted, PaymentDropped}
    | {PaymentRequested, RefusalsCounted, CaseClosed}
)

# Split sums are cumulative sums too, so one of them is enough.
_SAME_PATTERN = {"aml.split-sums": "aml.cumulative-sums"}


def observe(habits: Habits, now: Moment, recorded: Recorded) -> Iterator[Finding]:
    """Updates the habits with one event, and yields each pattern that it completes."""
    match recorded.event:
        case Staked() as staked:
            laundering.note_stake(habits, staked.amount)
            if staked.round != habits.open_round:
                habits.open_round = staked.round
                yield from harm.note_new_round(habits, now, staked)
        case Paid(ending=ending) if ending:
            habits.open_round = None
            yield from harm.note_result(habits, now, ending)
        case RoundUndone() as undone:
            laundering.note_stake(habits, -undone.staked)
            if not undone.was_open:
                habits.today(now).lost -= undone.staked - undone.paid
        case PaymentRequested() as terms:
            yield from laundering.note_method(habits, now, recorded.stream, terms)
        case PaymentBegun(direction="withdrawal") as begun:
            yield from laundering.note_withdrawal_request(habits, now, begun)
        case PaymentCompleted() as completed:
            yield from laundering.note_payment(habits, now, completed)
            if completed.direction == "deposit":
                yield from harm.note_deposit(habits, now, completed.amount)
        case PaymentDropped(payment, "withdrawal"):
            yield from harm.note_cancelled_withdrawal(habits, now, payment)
        case PaymentDropped(payment):
            habits.pending_methods.pop(payment, None)
        case RefusalsCounted() as refused:
            yield from harm.note_refusals(habits, now, refused)
        case CaseClosed(kind=kind) if kind in habits.quiet and habits.quiet[kind][1]:
            del habits.quiet[kind]


def worth_telling(habits: Habits, now: Moment, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Lets each rule speak once for a pattern.

    A rule about a sum keeps quiet for that sum's window. Any other does so for a day, or until
    its case is closed.
    """
    for finding in findings:
        quiet_until_ms, _ = habits.quiet.get(finding.kind, (0, False))
        if finding.kind not in now.rules.off and now.at_ms >= quiet_until_ms:
            quiet = (now.days_ago_ms(-(finding.lasts_days or 1)), not finding.lasts_days)
            for kind in (finding.kind, _SAME_PATTERN.get(finding.kind, finding.kind)):
                habits.quiet[kind] = quiet
            yield finding
