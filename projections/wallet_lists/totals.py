"""What each side says was moved, by currency."""

from collections import defaultdict

from msgspec import Struct

from projections.wallet_lists.listing import Entry
from projections.wallet_lists.matching import Matching
from projections.wallet_lists.ours import OurTransfer


class Sums(Struct):
    """In minor units. `other` is the rows whose type cannot be told."""

    count: int = 0
    debits: int = 0
    credits: int = 0
    rollbacks: int = 0
    other: int = 0

    def add(self, kind: str | None, amount: int) -> None:
        name = f"{kind}s" if kind in ("debit", "credit", "rollback") else "other"
        setattr(self, name, getattr(self, name) + amount)
        self.count += 1


class Totals(Struct, frozen=True):
    currency: str
    exponent: int
    wallet: Sums
    ours: Sums


def totals(matching: Matching) -> list[Totals]:
    theirs, ours = defaultdict[str, Sums](Sums), defaultdict[str, Sums](Sums)

    def add_listed(entry: Entry, transfer: OurTransfer | None) -> None:
        kinds = entry.kinds
        is_ours = transfer and (not kinds or transfer.kind in (*kinds, "rollback"))
        kind = transfer.kind if transfer and is_ours else next(iter(kinds), None)
        if (money := matching.money(entry, transfer)) and money[0]:
            theirs[money[1].code].add(kind, money[0])

    for entry in matching.unknown:
        add_listed(entry, None)
    for transfer in matching.compared.values():
        entries = matching.listed.get(transfer.id, [])
        for entry in entries:
            add_listed(entry, transfer)
        if matching.should_be_booked(transfer):
            ours[transfer.currency].add(transfer.kind, transfer.amount)
            # A rollback that is listed with no amount, or only as a mark, returned its bet.
            is_shown = entries or matching.is_marked_reversed(transfer.original)
            if transfer.original and is_shown and all(each.value is None for each in entries):
                theirs[transfer.currency].add("rollback", transfer.amount)
    currencies = filter(None, map(matching.currency, sorted({*theirs, *ours})))
    return [Totals(code, exponent, theirs[code], ours[code]) for code, exponent in currencies]
