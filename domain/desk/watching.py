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
from domain.accounts.standing import PersonNamed
from domain.desk import harm, large_sums, laundering
from domain.desk.case import CaseClosed
from domain.desk.habits import Finding, Habits, Moment, Quiet
from domain.desk.person_habits import PersonHabits
from domain.desk.refusal import RefusalsCounted
from domain.events import Recorded

WATCHED = frozenset(
    {Staked, Paid, RoundUndone, PaymentBegun, PaymentCompleted, PaymentDropped}
    | {PaymentRequested, RefusalsCounted, CaseClosed, PersonNamed}
)

# Split sums are cumulative sums too, so one of them is enough.
_SAME_PATTERN = {"aml.split-sums": "aml.cumulative-sums"}
_PER_CURRENCY = ("aml.split-sums", "aml.cumulative-sums")
_OF_A_PERSON = (*_PER_CURRENCY, "aml.offsetting-bets")


def observe(
    habits: Habits, now: Moment, recorded: Recorded, person: PersonHabits | None = None
) -> Iterator[Finding]:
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
            yield from laundering.note_withdrawal_request(habits, now, begun, person)
        case PaymentCompleted() as completed:
            yield from laundering.note_payment(habits, now, completed, person)
            if completed.direction == "deposit":
                yield from harm.note_deposit(habits, now, completed.amount)
        case PaymentDropped(payment, "withdrawal"):
            yield from harm.note_cancelled_withdrawal(habits, now, payment)
        case PaymentDropped(payment):
            habits.pending_methods.pop(payment, None)
        case RefusalsCounted() as refused:
            yield from harm.note_refusals(habits, now, refused)
        case PersonNamed() if person:
            yield from large_sums.check_sums(habits, now, "deposit", person)
            yield from large_sums.check_sums(habits, now, "withdrawal", person)
        case CaseClosed(kind=kind):
            _end_quiet(habits.quiet, kind)
            if person and person.filed_under.get(pattern := _pattern(kind, now)) == now.player:
                del person.filed_under[pattern]
                _end_quiet(person.quiet, pattern)


def observe_wallet(
    habits: Habits, now: Moment, recorded: Recorded, person: PersonHabits | None
) -> Iterable[Finding]:
    """What `observe` leaves out for an account whose money is in a wallet."""
    match recorded.event:
        case Staked(amount=amount):
            return large_sums.note_wallet_flow(habits, now, amount, person)
        case Paid(amount=amount) if amount:
            return large_sums.note_wallet_flow(habits, now, -amount, person)
        case RoundUndone(staked=staked, paid=paid):
            return large_sums.note_wallet_flow(habits, now, paid - staked, person)
    return ()


def worth_telling(
    habits: Habits, now: Moment, findings: Iterable[Finding], person: PersonHabits | None = None
) -> Iterator[tuple[str, Finding]]:
    """Lets each rule speak once for a pattern, and says under which account to file it.

    A rule about a sum keeps quiet for that sum's window. Any other does so for a day, or until
    its case is closed.
    """
    for finding in findings:
        kinds = (finding.kind, _SAME_PATTERN.get(finding.kind, finding.kind))
        if finding.kind in now.rules.off or _is_quiet(habits.quiet, finding.kind, now):
            continue
        quiet = (now.days_ago_ms(-(finding.lasts_days or 1)), not finding.lasts_days)
        if person is None or finding.kind not in _OF_A_PERSON:
            habits.quiet |= dict.fromkeys(kinds, quiet)
            yield now.player, finding
        elif not _is_quiet(person.quiet, pattern := _pattern(finding.kind, now), now):
            person.quiet |= {_pattern(kind, now): quiet for kind in kinds}
            yield person.filed_under.setdefault(pattern, now.player), finding


def _pattern(kind: str, now: Moment) -> str:
    return f"{kind} {now.currency.code}" if kind in _PER_CURRENCY else kind


def _is_quiet(quiet: Quiet, key: str, now: Moment) -> bool:
    return key in quiet and now.at_ms < quiet[key][0]


def _end_quiet(quiet: Quiet, key: str) -> None:
    if key in quiet and quiet[key][1]:
        del quiet[key]
