"""What an auditor should look at though it breaks no rule: totals, adjustments, test accounts."""

from collections import Counter, defaultdict

from msgspec import Struct

from domain.accounts.account import (
    AccountImported,
    AccountOpened,
    Adjusted,
    DebtSettled,
    PaymentRedone,
    PaymentUndone,
)
from domain.events import Event
from domain.text import LONGEST_REASON, LONGEST_REFERENCE
from projections.verifier.accounts import Accounts, AccountState
from projections.verifier.context import CheckContext
from projections.verifier.desk import Desk
from projections.verifier.entries import Entry, safe_to_print
from projections.verifier.running_totals import Sums
from projections.verifier.voids import caller_in_words, key_in_words

MOST_LISTED = 10_000
# A forged amount may have more digits than can be printed.
_LARGEST = 2**63 - 1
_NOTED = frozenset(
    {AccountOpened, AccountImported, Adjusted, DebtSettled, PaymentUndone, PaymentRedone}
)


class CurrencyTotals(Struct, frozen=True):
    """Real money since the log began, in minor units, and then what is held at its end.

    `staked` and `paid` are of ended rounds, and `corrections` is the revenue that voids reversed.
    Reversals are net of those won back. `imported` is opening balances less opening debts.
    """

    currency: str
    exponent: int
    rounds: int = 0
    deposits: int = 0
    withdrawals: int = 0
    staked: int = 0
    paid: int = 0
    corrections: int = 0
    adjusted_up: int = 0
    adjusted_down: int = 0
    reversed_deposits: int = 0
    reversed_withdrawals: int = 0
    imported: int = 0
    written_off: int = 0
    balances: int = 0
    in_play: int = 0
    pending_withdrawals: int = 0
    debts: int = 0


class ListedAdjustment(Struct, frozen=True):
    index: int
    at_ms: int
    player: str
    currency: str
    is_real_money: bool
    amount: int
    reason: str
    approval_reference: str | None
    corrects: str | None
    made_by: str
    approved_by: str | None


class ListedTestAccount(Struct, frozen=True):
    """Its money is in no total and no report, so a house could hide real play in one."""

    index: int
    at_ms: int
    player: str
    currency: str
    opened_by: str


class Listings:
    """The lists are capped, and their counts are not."""

    def __init__(self, context: CheckContext, accounts: Accounts, desk: Desk) -> None:
        self.adjustments: list[ListedAdjustment] = []
        self.adjustment_count = 0
        self.test_accounts: list[ListedTestAccount] = []
        self.test_account_count = 0
        self._context = context
        self._states = accounts.states
        self._desk = desk
        self._exponents: dict[str, int] = {}
        self._sums: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def follow(self, entry: Entry) -> None:
        event = entry.event
        if type(event) not in _NOTED or (state := self._states.get(entry.stream)) is None:
            return
        if state.is_real:
            self._sums[state.currency].update(_movements(event))
        if isinstance(event, AccountOpened):
            self._exponents[event.currency] = max(0, min(event.exponent, 18))
            if event.test:
                self._list_test_account(entry, state)
        elif isinstance(event, Adjusted):
            self._list_adjustment(entry, event, state)

    def totals(self, of_the_days: Sums) -> list[CurrencyTotals]:
        found = []
        for code, sums in sorted(self._sums.items()):
            figures = {
                name: _printable(n) for name, n in (of_the_days.get(code, {}) | sums).items()
            }
            found.append(CurrencyTotals(safe_to_print(code, 8), self._exponents[code], **figures))
        return found

    def _list_test_account(self, entry: Entry, state: AccountState) -> None:
        self.test_account_count += 1
        if len(self.test_accounts) < MOST_LISTED:
            by = caller_in_words(self._context.command, self._context.house)
            self.test_accounts.append(ListedTestAccount(*_place_of(entry, state), by))

    def _list_adjustment(self, entry: Entry, event: Adjusted, state: AccountState) -> None:
        self.adjustment_count += 1
        if len(self.adjustments) >= MOST_LISTED:
            return
        house, request = self._context.house, self._desk.approved_request()
        caller, reference = (
            caller_in_words(self._context.command, house),
            event.grounds.approval_reference,
        )
        self.adjustments.append(
            ListedAdjustment(
                *_place_of(entry, state),
                is_real_money=state.is_real,
                amount=_printable(event.amount),
                reason=safe_to_print(" ".join(event.grounds.reason.split()), LONGEST_REASON),
                approval_reference=reference and safe_to_print(reference, LONGEST_REFERENCE),
                corrects=event.corrects and safe_to_print(event.corrects, 64),
                made_by=key_in_words(request.by, house) if request else caller,
                approved_by=caller if request else None,
            )
        )


def _place_of(entry: Entry, state: AccountState) -> tuple[int, int, str, str]:
    player, currency = safe_to_print(entry.stream, 64), safe_to_print(state.currency, 8)
    return entry.index, entry.at_ms, player, currency


def _printable(amount: int) -> int:
    return max(-_LARGEST, min(amount, _LARGEST))


def _movements(event: Event) -> dict[str, int]:
    """What the event adds to the totals that a day's closing does not state."""
    match event:
        case Adjusted(amount):
            return {"adjusted_up" if amount > 0 else "adjusted_down": abs(amount)}
        case AccountImported(amount, debt):
            return {"imported": amount - debt}
        case DebtSettled("write-off", amount):
            return {"written_off": amount}
        case PaymentUndone(_, direction, amount):
            return {f"reversed_{direction}s": amount}
        case PaymentRedone(_, direction, amount):
            return {f"reversed_{direction}s": -amount, "written_off": -event.recovered}
    return {}
