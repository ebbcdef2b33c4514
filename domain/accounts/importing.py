"""What a customer of an earlier system adds to their account.

An import only ever restrains. It can be repeated, because whatever the account has had before is
not given again: if it has gone, then the player or staff have changed it since.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from domain.accounts.account import Account, AccountImported
from domain.accounts.standing import IMPORTED, PersonNamed, Status, StatusChanged
from domain.events import Event
from domain.money import LARGEST_BALANCE
from domain.protection import restraints
from domain.protection.events import ExclusionAdded, LimitSet
from domain.protection.restraints import LimitRequest
from domain.protection.safeguards import DAY_MS, PERIODS_MS, Kind, Limit, Period, Safeguards
from domain.protection.self_exclusion import six_months_after
from domain.protection.terms import NO_TERMS, RETURN_WAIT_MS, Terms

# The events that say what an account has had before.
PAST_EVENTS = (AccountImported, ExclusionAdded, LimitSet, PersonNamed, StatusChanged)

# What a period has beyond the next shorter one is dated as late as it can be, so it counts longest.
_AGES_MS: dict[Period, int] = {"day": 0, "week": PERIODS_MS["day"], "month": PERIODS_MS["week"]}


class Customer(Struct, frozen=True, array_like=True):
    """One row of the earlier system's list. None means that the row does not say."""

    row: int
    external_id: str
    currency: str | None = None
    wallet: str | None = None
    test: bool | None = None
    person: str | None = None
    status: Status = "active"
    # The balance and the debt.
    opening: tuple[int, int] | None = None
    limits: tuple[Limit, ...] = ()
    used: tuple[tuple[Kind, Period, int], ...] = ()
    excluded_until_ms: int | None = None
    excluded_indefinitely: bool = False
    # The exclusion then outlasts its term, until the player asks to return.
    awaits_return: bool = False

    def is_excluded_at(self, now_ms: int) -> bool:
        has_no_end = self.excluded_indefinitely or self.awaits_return
        return has_no_end or (self.excluded_until_ms or 0) > now_ms


def clashes(
    account: Account, past: Sequence[Event], customer: Customer
) -> Iterator[tuple[str, str]]:
    """Why the row cannot be for this account: each is a column and a cause."""
    money = account.currency.format
    if customer.currency not in (None, account.currency.code):
        yield "currency", f"this external_id already has an account in {account.currency.code}"
        return
    if customer.test not in (None, account.test):
        yield "test", f"the account exists, and is {'a' if account.test else 'no'} test account"
    is_new_person = customer.person not in (None, account.standing.person)
    if is_new_person and account.standing.person and PersonNamed(customer.person) not in past:
        yield "person", "this external_id belongs to another person"
    if account.imported is None:
        if customer.opening and account.balance + customer.opening[0] > LARGEST_BALANCE:
            yield "balance", "would make the account's balance too large"
    elif customer.opening not in (None, account.imported):
        balance, debt = account.imported
        earlier = f"a balance of {money(balance)}" + f" and a debt of {money(debt)}" * bool(debt)
        yield "balance", f"the account was imported before with {earlier}: correct it by adjustment"


class Additions:
    """The `events` and the `person` that the account lacks, and the columns that were `left`.

    `past` has the account's `PAST_EVENTS`.
    """

    def __init__(
        self,
        account: Account,
        past: Sequence[Event],
        customer: Customer,
        safeguards: Safeguards,
        now_ms: int,
        terms: Terms = NO_TERMS,
    ) -> None:
        self.events: list[Event] = []
        self.person: str | None = None
        self.left: list[str] = []
        self._account, self._now_ms, self._terms = account, now_ms, terms
        self._add_exclusion(customer, past, safeguards)
        if account.imported is None and (customer.opening or customer.used):
            amount, debt = customer.opening or (0, 0)
            used = dated_sums(customer.used, now_ms)
            self.events.append(AccountImported(amount, debt, used, account.balance + amount))
            # This is the first run, so nothing in the past was an answer to the list.
            past = ()
        elif customer.used:
            self._compare_used(customer, past)
        for limit in customer.limits:
            self._add_limit(limit, past)
        self._add_status(customer.status, past)
        if customer.person not in (None, account.standing.person):
            if PersonNamed(customer.person) in past or account.standing.person:
                self.left.append("person")
            else:
                self.person = customer.person

    def __bool__(self) -> bool:
        return bool(self.events or self.person)

    def _compare_used(self, customer: Customer, past: Sequence[Event]) -> None:
        sums = [each[1:] for each in dated_sums(customer.used, 0)]
        for event in past:
            if isinstance(event, AccountImported) and [each[1:] for each in event.used] != sums:
                kind, period, _ = customer.used[0]
                self.left.append(f"{kind}_used_{period}")

    def _add_limit(self, limit: Limit, past: Sequence[Event]) -> None:
        own, wanted = self._account.restraints, (limit.kind, limit.period, "player")

        def is_as_tight(event: Event | None) -> bool:
            return (
                isinstance(event, LimitSet)
                and (event.kind, event.period, event.requested_by) == wanted
                and event.after is not None
                and event.after <= limit.amount
            )

        last = own.limit(limit.kind, limit.period, "player")
        if not (last and any(map(is_as_tight, (last, *past)))):
            wish = LimitRequest(limit.kind, limit.period, limit.amount, "player")
            self.events += restraints.set_limit(own, wish, self._now_ms, self._terms)
        elif last.after != limit.amount:
            self.left.append(f"{limit.kind}_limit_{limit.period}")

    def _add_status(self, status: Status, past: Sequence[Event]) -> None:
        standing = self._account.standing
        if status == "active" or getattr(standing, status):
            return
        earlier = [e for e in past if isinstance(e, StatusChanged) and e.source == IMPORTED]
        if any(getattr(event, status) for event in earlier):
            self.left.append("status")
        else:
            frozen, closed = status == "frozen", status == "closed"
            self.events.append(
                StatusChanged(standing.frozen or frozen, standing.closed or closed, IMPORTED)
            )

    def _add_exclusion(
        self, customer: Customer, past: Sequence[Event], safeguards: Safeguards
    ) -> None:
        own, now_ms = self._account.restraints, self._now_ms
        if not customer.is_excluded_at(now_ms):
            return
        earlier = [e for e in past if isinstance(e, ExclusionAdded) and e.origin == "import"]
        least_ms = now_ms + safeguards.indefinite_exclusion_days * DAY_MS
        if customer.awaits_return:
            term_ms = customer.excluded_until_ms
            if not any(each.return_wait_ms and each.until_ms >= (term_ms or 0) for each in earlier):
                term_ms = term_ms or max(least_ms, six_months_after(now_ms))
                self.events.append(ExclusionAdded("import", True, term_ms, None, RETURN_WAIT_MS))
            elif not any(each.awaits_request for each in own.exclusions):
                self.left.append("awaits_return")
        elif until_ms := customer.excluded_until_ms:
            if not any(each.until_ms >= until_ms for each in earlier):
                self.events.append(ExclusionAdded("import", False, until_ms, None))
        elif not any(each.indefinite for each in earlier):
            self.events.append(ExclusionAdded("import", True, least_ms, None))
        elif not any(each.terms.indefinite for each in own.exclusions):
            self.left.append("excluded_until")


def dated_sums(
    used: Sequence[tuple[Kind, Period, int]], now_ms: int
) -> tuple[tuple[int, int, int, int], ...]:
    """Turns each period's totals into what was deposited, staked and paid at three times.

    A period that is not stated has what the shorter one has. A loss must have been staked.
    """
    stated = {(kind, period): amount for kind, period, amount in used}
    sums, deposited, staked, lost = [], 0, 0, 0
    for period, age_ms in _AGES_MS.items() if used else ():
        loss = stated.get(("loss", period), lost) - lost
        deposit = max(0, stated.get(("deposit", period), 0) - deposited)
        stake = max(0, stated.get(("stake", period), staked + loss) - staked)
        if deposit or stake or loss:
            sums.append((now_ms - age_ms, deposit, stake, stake - loss))
        deposited, staked, lost = deposited + deposit, staked + stake, lost + loss
    return tuple(sums)
