"""What a list comes to, for comparing with the earlier system."""

from dataclasses import dataclass, field

from domain.accounts.importing import Customer
from domain.money import Currency


@dataclass
class Totals:
    """Of the whole list, whether or not a row was imported before."""

    accounts: int = 0
    balances: int = 0
    debts: int = 0
    exclusions: int = 0
    frozen: int = 0
    closed: int = 0


@dataclass
class Summary:
    """`opened` and `updated` count rows. Test accounts are totalled apart, as in the books."""

    rows: int = 0
    opened: int = 0
    updated: int = 0
    past_exclusions: int = 0
    totals: dict[tuple[Currency, bool], Totals] = field(default_factory=dict)

    @property
    def unchanged(self) -> int:
        return self.rows - self.opened - self.updated

    def add(self, customer: Customer, currency: Currency, test: bool, now_ms: int) -> None:
        totals = self.totals.setdefault((currency, test), Totals())
        balance, debt = customer.opening or (0, 0)
        is_excluded = customer.is_excluded_at(now_ms)
        self.rows += 1
        self.past_exclusions += customer.excluded_until_ms is not None and not is_excluded
        totals.accounts += 1
        totals.balances += balance
        totals.debts += debt
        totals.exclusions += is_excluded
        totals.frozen += customer.status == "frozen"
        totals.closed += customer.status == "closed"
