"""Pairs the list's transactions with our transfers, and works out what the wallet should hold."""

from collections import defaultdict
from collections.abc import Mapping

from domain.accounts.transfers import rollback_id
from domain.money import Currency
from infra.config.currencies import LISTED_EXPONENTS
from infra.spreadsheets.amounts import minor_units
from projections.wallet_lists.listing import Entry, Listing, naming_the_amount
from projections.wallet_lists.ours import OurTransfer, OurTransfers, Span

# A debit that was rolled back for one of these causes had been confirmed first.
_AFTER_CONFIRMING = ("not-dealt", "not-staked")


class Matching:
    """`listed` has the list's rows for each transfer of ours, and `unknown` has the rest.

    `compared` is every transfer that is listed or lies in the span.
    """

    def __init__(
        self, listing: Listing, ours: OurTransfers, days: Span | None, exponents: Mapping[str, int]
    ) -> None:
        self._header = listing.header
        self._exponents = {**LISTED_EXPONENTS, **exponents}
        codes = ours.currencies()
        self._only_currency = codes[0] if len(codes) == 1 else ""
        self.transfers = ours.with_ids(entry.id for entry in listing.entries)
        self._add_other_halves(ours)
        self.listed: dict[str, list[Entry]] = {}
        self.unknown: list[Entry] = []
        for entry in listing.entries:
            if id_ := self._our_id(entry):
                self.listed.setdefault(id_, []).append(entry)
            else:
                self.unknown.append(entry)
        self.compared = {id_: self.transfers[id_] for id_ in self.listed}
        self.span = days or _span_of([*self.compared.values()])
        if self.span:
            self.compared |= {each.id: each for each in ours.within(self.span)}
        self.transfers |= self.compared
        self._add_other_halves(ours)

    def should_be_booked(self, transfer: OurTransfer) -> bool:
        """Whether the wallet has moved this money, if our records are right."""
        if transfer.state == "settled-by-hand":
            return transfer.id in self.listed and not self.undoes_nothing(transfer)
        if transfer.state == "rolled-back":
            # The wallet may never have seen it. But a rollback carries no amount, so a wallet
            # that lists one with an amount did.
            rollback = self.transfers[rollback_id(transfer.id)]
            is_refunded = any(entry.value for entry in self.listed.get(rollback.id, ()))
            return transfer.id in self.listed or is_refunded or rollback.cause in _AFTER_CONFIRMING
        is_done = transfer.state in ("confirmed", "secured", "delivered")
        return is_done and not self.undoes_nothing(transfer)

    def undoes_nothing(self, transfer: OurTransfer) -> bool:
        original = transfer.original
        return original is not None and not self.should_be_booked(self.transfers[original])

    def is_marked_reversed(self, id_: str | None) -> bool:
        """Some wallets mark a bet as rolled back, and give the rollback no row."""
        return any(entry.is_reversed for entry in self.listed.get(id_ or "", ()))

    def currency(self, code: str) -> Currency | None:
        return Currency(code, self._exponents[code]) if code in self._exponents else None

    def currency_of(self, transfer: OurTransfer) -> Currency:
        return Currency(transfer.currency, self._exponents[transfer.currency])

    def money(self, entry: Entry, transfer: OurTransfer | None) -> tuple[int, Currency] | None:
        """The row's amount in minor units and without its sign, if its currency can be told."""
        code = entry.currency or (transfer.currency if transfer else self._only_currency)
        if entry.value is None or (currency := self.currency(code)) is None:
            return None
        with naming_the_amount(self._header, entry):
            return abs(minor_units(entry.value, currency)), currency

    def rounds_as_listed(self) -> dict[str, set[str]]:
        """What the list calls each of our rounds, since its column may hold the wallet's ids."""
        names = defaultdict[str, set[str]](set)
        for id_, entries in self.listed.items():
            names[self.transfers[id_].wallet_round].update(entry.round for entry in entries)
        return names

    def _our_id(self, entry: Entry) -> str | None:
        if (transfer := self.transfers.get(entry.id)) is None:
            return None
        # Some wallets list a rollback under its bet's id.
        is_its_rollback = transfer.state == "rolled-back" and "rollback" in entry.kinds
        return rollback_id(entry.id) if is_its_rollback else entry.id

    def _add_other_halves(self, ours: OurTransfers) -> None:
        """A debit and its rollback are judged together, even if the list has only one."""
        known = self.transfers.values()
        wanted = {rollback_id(each.id) for each in known if each.state == "rolled-back"}
        wanted |= {each.original for each in known if each.original}
        self.transfers |= ours.with_ids(wanted - self.transfers.keys())


def _span_of(matched: list[OurTransfer]) -> Span | None:
    if not matched:
        return None
    days, times = [each.day for each in matched], [each.made_at_ms for each in matched]
    return Span(min(days), max(days), (min(times), max(times)))
