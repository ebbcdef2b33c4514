"""Names each way in which the list and our transfers disagree."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal
from unicodedata import normalize

from msgspec import Struct

from domain.accounts.transfers import rollback_id
from domain.text import moment, quoted
from projections.wallet_lists.listing import Entry
from projections.wallet_lists.matching import Matching
from projections.wallet_lists.ours import OurTransfer

Kind = Literal[
    "only-in-wallet",
    "only-in-ours",
    "other-amount",
    "other-type",
    "other-account",
    "other-currency",
    "listed-twice",
    "booked-but-refused",
    "booked-but-rolled-back",
    "booked-but-pending",
]


class Difference(Struct, frozen=True):
    kind: Kind
    transaction: str
    row: int | None
    detail: str


def differences(matching: Matching) -> list[Difference]:
    found = [*_only_in_wallet(matching)]
    negative_kind = _negative_kind(matching)
    for transfer in matching.compared.values():
        entries = matching.listed.get(transfer.id, [])
        if not entries and _is_missing(matching, transfer):
            detail = f"{_describe(matching, transfer)} is not in the list"
            found.append(Difference("only-in-ours", transfer.id, None, detail))
        for entry in entries:
            faults = [*_other_facts(matching, transfer, entry, negative_kind)]
            if entry is entries[0]:
                faults += _other_state(matching, transfer, entry)
            else:
                faults.append(("listed-twice", f"is also in row {entries[0].row}"))
            found += [
                Difference(kind, transfer.id, entry.row, f"{_describe(matching, transfer)} {how}")
                for kind, how in faults
            ]
    return sorted(found, key=lambda each: (each.row is None, each.row or 0))


def _only_in_wallet(matching: Matching) -> Iterator[Difference]:
    # A row with no amount is a rollback of nothing, unless it undoes a bet that the list has.
    blank = {entry.id for entry in matching.unknown if entry.value is None}
    bets = (*matching.listed, *(entry.id for entry in matching.unknown)) if blank else ()
    undoing = blank.intersection(map(rollback_id, bets))
    for entry in matching.unknown:
        is_rollback = "rollback" in entry.kinds or not entry.type
        if entry.value == 0 or (entry.value is None and is_rollback and entry.id not in undoing):
            continue
        what = quoted(entry.type) if entry.type else "a transaction"
        whose = f" for {quoted(entry.account)}" if entry.account else ""
        detail = f"{what} of {_amount(matching, entry, None)}{whose} is no transfer of ours"
        yield Difference("only-in-wallet", entry.id, entry.row, detail)


def _is_missing(matching: Matching, transfer: OurTransfer) -> bool:
    # If the list has a debit and lacks its rollback, that is said once, at the debit's row.
    return matching.should_be_booked(transfer) and transfer.original not in matching.listed


def _other_facts(
    matching: Matching, transfer: OurTransfer, entry: Entry, negative_kind: str | None
) -> Iterator[tuple[Kind, str]]:
    money = matching.money(entry, transfer)
    if entry.currency not in ("", transfer.currency):
        yield "other-currency", f"is listed in {quoted(entry.currency)}"
    elif not (money and money[0] == transfer.amount):
        # A rollback is sent with no amount, so a wallet may list it with none.
        may_be_blank = transfer.kind == "rollback" and entry.value is None
        if not (may_be_blank or matching.undoes_nothing(transfer)):
            yield "other-amount", f"is listed with {_amount(matching, entry, transfer)}"
    is_signed = negative_kind and entry.value and transfer.kind != "rollback"
    # Lists that know only debits and credits show a rollback as a credit.
    is_as_credit = transfer.kind == "rollback" and entry.type.casefold() == "credit"
    if entry.type and transfer.kind not in entry.kinds and not is_as_credit:
        yield "other-type", f"is listed as {quoted(entry.type)}"
    elif is_signed and ((entry.value or 0) < 0) != (transfer.kind == negative_kind):
        yield "other-type", f"is listed with the wrong sign, as {entry.value}"
    if entry.account and not _is_same_account(transfer.account, entry.account):
        yield "other-account", f"is listed for {quoted(entry.account)}"


def _is_same_account(ours: str, listed: str) -> bool:
    """Saving a file may decompose its accents, or put a quote before what looks like a formula."""
    ours, listed = normalize("NFC", ours), normalize("NFC", listed)
    return ours in (listed, listed.removeprefix("'"))


def _other_state(
    matching: Matching, transfer: OurTransfer, entry: Entry
) -> Iterator[tuple[Kind, str]]:
    if transfer.state == "settled-by-hand" or matching.undoes_nothing(transfer):
        return
    if entry.is_reversed and transfer.kind != "rollback":
        if transfer.state in ("confirmed", "secured", "delivered"):
            yield "only-in-ours", "is marked as reversed in the list"
    elif transfer.state == "refused":
        yield "booked-but-refused", "is booked in the wallet"
    elif transfer.state in ("pending", "held"):
        yield "booked-but-pending", "is already booked in the wallet"
    elif transfer.state == "rolled-back":
        rollback = matching.transfers[rollback_id(transfer.id)]
        if rollback.id not in matching.listed and rollback.state != "settled-by-hand":
            how = f"is booked, and its rollback {rollback.id} ({rollback.state}) is not listed"
            yield "booked-but-rolled-back", how


def _negative_kind(matching: Matching) -> str | None:
    """A signed list has negative debits if it is the player's view, and else negative credits."""
    signs = Counter(
        (matching.transfers[id_].kind, entry.value < 0)
        for id_, entries in matching.listed.items()
        for entry in entries
        if entry.value
    )
    if not (signs["debit", True] or signs["credit", True]):
        return None
    as_player = signs["debit", True] + signs["credit", False]
    return "debit" if as_player >= signs["debit", False] + signs["credit", True] else "credit"


def _describe(matching: Matching, transfer: OurTransfer) -> str:
    amount = matching.currency_of(transfer).format(transfer.amount)
    whose, when = quoted(transfer.account), moment(transfer.made_at_ms)
    return f"our {transfer.state} {transfer.kind} of {amount} for {whose} at {when}"


def _amount(matching: Matching, entry: Entry, transfer: OurTransfer | None) -> str:
    if money := matching.money(entry, transfer):
        return money[1].format(money[0])
    if entry.value is None:
        return "no amount"
    return f"{entry.value} in {quoted(entry.currency)}" if entry.currency else str(entry.value)
