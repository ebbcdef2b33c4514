"""Checks each stake and payment against what restrained its account at that point of the log.

A server decides a command from the events before it and the time that it records. So these checks
need no tolerance, however the servers' clocks differ or step.
"""

from msgspec import Struct

from domain.accounts.account import (
    AccountImported,
    AccountOpened,
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    RoundUndone,
    Staked,
)
from domain.accounts.standing import StatusChanged
from domain.protection.events import ActivityRedated, RestraintEvent, RoundUncounted
from domain.protection.restraints import Restraints
from domain.protection.safeguards import Limit
from domain.rounds.round import RoundOpened, SeatTaken
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry
from projections.verifier.loosening import check_change
from projections.verifier.usage import Usage

_REDATED = "the use of limits that a clock correction counted again, which is taken as stated"


class Protected(Struct, array_like=True):
    """An account. `round_limits` are the house's, as they were when its last round began."""

    currency: str
    usage: Usage
    restraints: Restraints | None = None
    frozen: bool = False
    closed: bool = False
    round_began_at_ms: int | None = None
    round_limits: tuple[Limit, ...] = ()

    def exclusion_at(self, now_ms: int) -> tuple[bool, int] | None:
        """Whether the running exclusion is indefinite, and otherwise its end."""
        running = self.restraints.exclusion_at(now_ms) if self.restraints else None
        if running is None:
            return None
        return (True, 0) if running.terms.indefinite else running.length


class Protection:
    def __init__(self, context: CheckContext) -> None:
        self.accounts = context.scratch.table(Protected)
        self._context = context

    def follow(self, entry: Entry) -> None:
        event, account = entry.event, self.accounts.get(entry.stream)
        if account is None:
            if isinstance(event, AccountOpened):
                self.accounts.put(entry.stream, Protected(event.currency, Usage()))
            return
        usage = account.usage
        match event:
            case Staked():
                self._follow_stake(entry, event, account)
            case Paid():
                usage.paid += event.amount
                if event.ending:
                    usage.end_round(entry.at_ms)
            case PaymentBegun() | PaymentCompleted() | PaymentDropped():
                self._follow_payment(entry, event, account)
            case RestraintEvent():
                before = account.restraints or Restraints()
                account.restraints = before.after(event, entry.at_ms)
                check_change(self._context, entry, before)
            case StatusChanged():
                account.frozen, account.closed = event.frozen, event.closed
            case RoundUndone(was_open=True):
                usage.drop_round()
            case RoundUncounted():
                usage.uncount(event.ended_at_ms, event.staked, event.paid)
            case AccountImported():
                for sums in event.used:
                    usage.add(*sums)
            case ActivityRedated():
                self._follow_redating(entry, event, account)

    def check_switches(self, move: list[Entry]) -> None:
        """Checks a round's move. A switch stops only new rounds, so an open one can be finished."""
        stops, opening = self._context.house.stops, move[0].event
        if stops and isinstance(opening, RoundOpened):
            players = (each.event.player for each in move if isinstance(each.event, SeatTaken))
            names = ("all", f"game {opening.game}", *(f"player {each}" for each in players))
            if off := next((name for name in names if name in stops), None):
                self._context.fail(move[0], f"the round begins while the switch for {off} is off")

    def _follow_stake(self, entry: Entry, stake: Staked, account: Protected) -> None:
        usage = account.usage
        if not usage.staked:
            self._begin_round(entry, account)
        # A raise was counted when it was first held, so a restraint that came since allows it.
        if (cost := stake.amount + stake.reserved - usage.held) > 0:
            self._check_not_barred(entry, account, "a stake is taken")
            self._check_limits(entry, account, cost, account.round_limits, is_deposit=False)
        usage.staked += stake.amount
        usage.held = stake.reserved

    def _begin_round(self, entry: Entry, account: Protected) -> None:
        safeguards, last_ms = self._context.house.policy.protection, account.round_began_at_ms
        least_ms = safeguards.seconds_between_rounds * 1000
        if least_ms and last_ms is not None and entry.at_ms - last_ms < least_ms:
            self._context.fail(
                entry,
                f"the round begins {entry.at_ms - last_ms} ms after the player's last,"
                f" and the least time between rounds is {least_ms} ms",
            )
        account.round_began_at_ms = entry.at_ms
        account.round_limits = safeguards.limits_in(account.currency)

    def _follow_payment(
        self,
        entry: Entry,
        step: PaymentBegun | PaymentCompleted | PaymentDropped,
        account: Protected,
    ) -> None:
        context, usage = self._context, account.usage
        if step.direction == "withdrawal":
            if account.frozen and not isinstance(step, PaymentDropped):
                context.fail(entry, "a withdrawal goes ahead while the account is frozen")
        elif isinstance(step, PaymentBegun):
            self._check_not_barred(entry, account, "a deposit is accepted")
            limits = context.house.policy.protection.limits_in(account.currency)
            self._check_limits(entry, account, step.amount, limits, is_deposit=True)
            usage.pending_deposits += step.amount
        else:
            usage.pending_deposits -= step.amount
            if isinstance(step, PaymentCompleted):
                # It has had its room under the limits since it began.
                self._check_not_barred(entry, account, "a deposit is credited")
                usage.add(entry.at_ms, deposited=step.amount)

    def _follow_redating(self, entry: Entry, event: ActivityRedated, account: Protected) -> None:
        self._context.require_role(entry, "house")
        # The correction itself is recorded afterwards, or never if it is interrupted.
        if not self._context.time_ran_backwards:
            self._context.fail(entry, "the use of limits is counted again, but no clock was ahead")
        self._context.not_checked[_REDATED] += 1
        account.usage.start_again(event.tallies)
        if account.round_began_at_ms is not None:
            account.round_began_at_ms = min(account.round_began_at_ms, entry.at_ms)

    def _check_not_barred(self, entry: Entry, account: Protected, what: str) -> None:
        if account.frozen or account.closed:
            status = "frozen" if account.frozen else "closed"
            self._context.fail(entry, f"{what} while the account is {status}")
        elif account.restraints and (exclusion := account.restraints.exclusion_at(entry.at_ms)):
            self._context.fail(entry, f"{what} while the player is excluded {exclusion.span}")

    def _check_limits(
        self,
        entry: Entry,
        account: Protected,
        amount: int,
        of_the_house: tuple[Limit, ...],
        *,
        is_deposit: bool,
    ) -> None:
        own = account.restraints.limits_at(entry.at_ms) if account.restraints else ()
        for limit in (*own, *of_the_house):
            if (limit.kind == "deposit") != is_deposit:
                continue
            if (used := account.usage.of(limit, entry.at_ms)) + amount > limit.amount:
                self._context.fail(
                    entry,
                    f"{amount} more breaks the {limit.kind} limit of {limit.amount}"
                    f" a {limit.period}, of which {used} was used",
                )
                return
