"""Which of the transfers that a restore has held the list shows to be safe to send.

A restored log may have lost a win or a rollback that the wallet booked. Sending our refund of the
same stake would then pay the player twice.
"""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

from msgspec import Struct

from projections.wallet_lists.differences import Difference
from projections.wallet_lists.listing import Entry
from projections.wallet_lists.matching import Matching
from projections.wallet_lists.ours import OurTransfer


class Held(Struct, frozen=True):
    transfer: str
    kind: str
    amount: int
    currency: str
    exponent: int
    account: str
    player: str
    is_safe: bool
    reason: str
    released: bool = False


def judge_held(
    held: Sequence[OurTransfer], matching: Matching, differences: Iterable[Difference]
) -> list[Held]:
    if not held:
        return []
    evidence = _Evidence(matching, differences)
    return [
        Held(
            t.id,
            t.kind,
            t.amount,
            *matching.currency_of(t),
            t.account,
            t.player,
            *evidence.about(t),
        )
        for t in held
    ]


class _Evidence:
    def __init__(self, matching: Matching, differences: Iterable[Difference]) -> None:
        self._listed = matching.listed
        self._round_names = matching.rounds_as_listed()
        listed = ((matching.transfers[id_], rows[0]) for id_, rows in matching.listed.items())
        self._debits = {each.wallet_round: entry for each, entry in listed if each.kind == "debit"}
        # That a held transfer is booked already is no doubt: the wallet will take it as a repeat.
        self._doubts = {
            transfer.wallet_round: each
            for each in differences
            if each.kind != "booked-but-pending"
            and (transfer := matching.transfers.get(each.transaction))
        }
        self._unknown = {_narrowest(entry): entry for entry in reversed(matching.unknown)}

    def about(self, transfer: OurTransfer) -> tuple[bool, str]:
        round_ = transfer.wallet_round
        own = self._listed.get(transfer.id)
        if (covering := own[0] if own else self._debits.get(round_)) is None:
            return False, "the list has neither it nor a debit of its round, so may not cover it"
        places = [
            *(("round", name) for name in (round_, *self._round_names[round_])),
            *(("account", _folded(name)) for name in (transfer.account, covering.account)),
            ("list", ""),
        ]
        if place := next((each for each in places if each in self._unknown), None):
            where = "that names no round or account" if place[0] == "list" else f"of its {place[0]}"
            row = self._unknown[place].row
            return False, f"row {row} is a transaction {where}, and is unknown to us"
        if doubt := self._doubts.get(round_):
            return False, f"its round has a difference: {doubt.kind} for {doubt.transaction}"
        what = "it" if own else "a debit of its round"
        return True, f"row {covering.row} lists {what}, and nothing unknown to us bears on it"


def _narrowest(entry: Entry) -> tuple[str, str]:
    """All that an unknown transaction could belong to."""
    if entry.round:
        return "round", entry.round
    return ("account", _folded(entry.account)) if entry.account else ("list", "")


def _folded(account: str) -> str:
    """Generous, since a false match only keeps a transfer held. Spreadsheets turn 007 into 7."""
    return normalize("NFKC", account).casefold().lstrip("'0")
