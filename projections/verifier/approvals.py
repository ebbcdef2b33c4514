"""Checks that what needed a second person was approved, and is what they approved.

It goes by the events, so a command's name cannot hide one. `desk` checks the approval itself.
"""

from domain.accounts.account import Adjusted, DebtSettled
from domain.accounts.transfers import TransferSettled
from domain.command import CommandRecorded
from domain.desk import orders
from domain.desk.incident import IncidentDeclared, IncidentRoundVoided
from domain.desk.orders import Order
from domain.events import Event
from domain.house.desk_rules import LONGEST_ADJUSTMENT_HOURS, ApprovalRules
from domain.house.house import KeyCreated
from domain.protection.events import ExclusionEnded, ExclusionWithdrawn, ReturnRequested
from domain.protection.safeguards import HOUR_MS
from domain.rounds.round import RoundReversed, RoundVoided
from projections.verifier.accounts import Accounts
from projections.verifier.context import CheckContext
from projections.verifier.desk import Desk
from projections.verifier.entries import Entry
from projections.verifier.people import People
from projections.verifier.rounds import Rounds

_NO_RULES = "a second person for what admins did while the log had no rules for approvals"
_AT_THE_CONSOLE = "a second person for corrections made at the command line, which needs none"

_KINDS: dict[type[Event], type[Order]] = {
    Adjusted: orders.Adjustment,
    RoundVoided: orders.Void,
    RoundReversed: orders.Void,
    DebtSettled: orders.WriteOff,
    TransferSettled: orders.TransferSettlement,
    ExclusionEnded: orders.ExclusionEnding,
    ReturnRequested: orders.ExclusionEnding,
    ExclusionWithdrawn: orders.ExclusionWithdrawal,
    KeyCreated: orders.AdminKey,
    IncidentDeclared: orders.IncidentDeclaration,
}
_LIFTINGS = (orders.ExclusionEnding, orders.ExclusionWithdrawal)


def _may_need_approval(event: Event) -> bool:
    match event:
        case DebtSettled(how="collect") | ReturnRequested(grounds=None):
            return False
        case KeyCreated():
            return event.role == "admin"
    return True


class Approvals:
    def __init__(
        self, context: CheckContext, accounts: Accounts, people: People, desk: Desk, rounds: Rounds
    ) -> None:
        self._context = context
        self._states = accounts.states
        self._people = people
        self._desk = desk
        self._rounds = rounds
        # By account, the times and sizes of the adjustments that one person made under the rules.
        self._unapproved = context.scratch.table(list[tuple[int, int]])

    def check(self, command: CommandRecorded, events: list[Entry]) -> None:
        """Call it once the command's events have been followed. Other roles fail elsewhere."""
        if command.role not in ("admin", "house", "console"):
            return
        guarded = [e for e in events if type(e.event) in _KINDS and _may_need_approval(e.event)]
        if not guarded:
            return
        if request := self._desk.approved_request():
            self._check_approved(guarded, request.order)
        elif command.role == "house":
            self._check_the_houses(guarded, events)
        elif command.role == "admin":
            for entry in guarded:
                self._check_made_alone(entry)
        elif not all(isinstance(entry.event, KeyCreated) for entry in guarded):
            self._context.not_checked[_AT_THE_CONSOLE] += 1

    def _check_approved(self, guarded: list[Entry], order: Order) -> None:
        for entry in guarded:
            # Only an exclusion is lifted more than once, on each of its person's accounts.
            is_a_repeat = entry is not guarded[0] and not isinstance(order, _LIFTINGS)
            if is_a_repeat or not self._carries_out(entry, order):
                self._context.fail(entry, "this is not what was approved")

    def _carries_out(self, entry: Entry, order: Order) -> bool:
        stream = entry.stream
        match entry.event:
            case Adjusted(amount, grounds, corrects):
                return order == orders.Adjustment(stream, amount, corrects, grounds)
            case DebtSettled(_, amount, grounds):
                return order == orders.WriteOff(stream, amount, grounds)
            case TransferSettled(transfer=transfer, grounds=grounds):
                return order == orders.TransferSettlement(stream, transfer, grounds)
            case IncidentDeclared(terms):
                return order == orders.IncidentDeclaration(stream, terms)
            case KeyCreated(key_id, key_hash) if isinstance(order, orders.AdminKey):
                return (order.key_id, order.key_hash) == (key_id, key_hash)
            case RoundVoided() | RoundReversed() if isinstance(order, orders.Void):
                return order.round == stream
        return (
            isinstance(order, _LIFTINGS)
            and type(order) is _KINDS[type(entry.event)]
            and stream in self._people.accounts_with(order.player)
        )

    def _check_made_alone(self, entry: Entry) -> None:
        context, desk_rules = self._context, self._context.house.desk_rules
        if desk_rules is None or (rules := desk_rules.approvals) is None:
            context.not_checked[_NO_RULES] += 1
        elif isinstance(entry.event, Adjusted):
            self._check_allowance(entry, abs(entry.event.amount), rules)
        elif getattr(rules, _KINDS[type(entry.event)].setting):
            context.fail(entry, "this needed a second person's approval, and had none")

    def _check_allowance(self, entry: Entry, size: int, rules: ApprovalRules) -> None:
        if (state := self._states.get(entry.stream)) is None:
            return
        hours, total = rules.adjustment_hours, size
        for player in self._people.accounts_with(entry.stream):
            if (other := self._states.get(player)) and other.currency == state.currency:
                total += sum(each for _, each in self._made_within(hours, player, entry.at_ms))
        kept = self._made_within(LONGEST_ADJUSTMENT_HOURS, entry.stream, entry.at_ms)
        self._unapproved.put(entry.stream, [*kept, (entry.at_ms, size)])
        most = rules.currency_adjustment_over.get(state.currency, rules.adjustment_over)
        if total > most:
            self._context.fail(
                entry,
                f"this needed a second person's approval: it makes {total} of adjustments in"
                f" {hours} hours, and one person may make {most}",
            )

    def _made_within(self, hours: int, player: str, now_ms: int) -> list[tuple[int, int]]:
        made = self._unapproved.get(player) or ()
        return [(at_ms, size) for at_ms, size in made if at_ms > now_ms - hours * HOUR_MS]

    def _check_the_houses(self, guarded: list[Entry], events: list[Entry]) -> None:
        """A server voids open rounds after a restore, and carries out incidents. Nothing else."""
        context = self._context
        covered, winnings = self._covered_by_an_incident(events)
        for entry in guarded:
            match entry.event:
                case RoundVoided() | RoundReversed():
                    is_restoring = context.house.retiring == "restore"
                    was_open = isinstance(entry.event, RoundVoided)
                    if not (entry.stream == covered or (is_restoring and was_open)):
                        context.fail(entry, "the house voids a round that no incident covers")
                case Adjusted(amount, _, corrects):
                    if corrects != covered or amount != winnings.pop(entry.stream, None):
                        context.fail(entry, "the house makes an adjustment that no incident allows")
                case DebtSettled():
                    context.require_admin(entry)

    def _covered_by_an_incident(self, events: list[Entry]) -> tuple[str | None, dict[str, int]]:
        """The round that the command voids within an incident's terms, and who keeps what."""
        for entry in events:
            if isinstance(entry.event, IncidentRoundVoided):
                incident = self._desk.incidents.get(entry.stream)
                round_ = self._rounds.summary_of(entry.event.round)
                if incident and round_:
                    terms, (game, opened_at_ms, winnings) = incident.terms, round_
                    if game == terms.game and terms.from_ms <= opened_at_ms <= terms.to_ms:
                        return entry.event.round, winnings if terms.keep_winnings else {}
        return None, {}
