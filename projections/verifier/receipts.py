"""A receipt: one ended round, with the proof that each of its events is in the signed log."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from domain.accounts.account import CommitmentIssued
from domain.events import BrokenStream, Event, Recorded
from domain.house.custody import SigningKey
from domain.house.house import HOUSE, RulesPublished
from domain.proof.leaves import read_leaf
from domain.proof.merkle import is_included, leaf_hash
from domain.rounds.replay import replay
from domain.rounds.round import Round, RoundOpened, SeatTaken, VoidExplained
from domain.tables.table import BetOffered, BettingOpened
from domain.text import Grounds
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import Malformed, from_base64
from projections.verifier.commands import LaterEntry, read_entry
from projections.verifier.files import MOST_KEYS, FormatLabel
from projections.verifier.findings import Failure
from projections.verifier.sections import failure_at

RECEIPT = "pitledger-receipt"
LARGEST_RECEIPT_BYTES = 16 * 2**20


class ProvenEvent(Struct, forbid_unknown_fields=True):
    """An event and its proof. The leaf is a string, so reformatting the file cannot change it."""

    index: int
    leaf: str
    proof: Annotated[list[str], Meta(max_length=64)]


# A receipt hides other seats' players and staff's reasons for a void, giving only the topic.
Withheld = Literal["round.seat_taken", "round.void_explained"]


class Receipt(FormatLabel, forbid_unknown_fields=True):
    """`bets` are the offers at a shared table, which carry each seat's seed."""

    round: str
    checkpoint: str
    keys: Annotated[tuple[SigningKey, ...], Meta(min_length=1, max_length=MOST_KEYS)]
    rules: ProvenEvent
    commitment: ProvenEvent
    bets: Annotated[list[ProvenEvent], Meta(max_length=100)]
    events: Annotated[list[ProvenEvent | Withheld], Meta(min_length=1, max_length=5000)]


class CheckedReceipt(NamedTuple):
    round: Round | None
    failures: list[Failure]


def check_receipt(receipt: Receipt) -> CheckedReceipt:
    """Checks everything in a receipt except the checkpoint's signature."""
    checkpoint = Checkpoint.read(receipt.checkpoint)
    shown = [entry for entry in receipt.events if isinstance(entry, ProvenEvent)]
    proven = (receipt.rules, receipt.commitment, *receipt.bets, *shown)
    failures = [
        _failure("its proof does not lead to the signed root", entry)
        for entry in proven
        if not _is_proven(entry, checkpoint)
    ]
    for entry in proven:
        if isinstance(later := read_entry(entry.index, entry.leaf.encode()), LaterEntry):
            return CheckedReceipt(None, [*failures, later])
    round_ = None
    try:
        round_ = _round_in(receipt)
        failures += _order_faults(receipt, shown)
        failures += _commitment_faults(receipt, round_)
        failures += _dealing_faults(receipt, round_)
    except _Unsound as unsound:
        failures.append(unsound.failure)
    return CheckedReceipt(round_, failures)


class _Unsound(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def _is_proven(entry: ProvenEvent, checkpoint: Checkpoint) -> bool:
    try:
        proof = [from_base64(digest) for digest in entry.proof]
    except Malformed:
        return False
    digest = leaf_hash(entry.leaf.encode())
    return is_included(digest, entry.index, checkpoint.size, checkpoint.root, proof)


def _failure(reason: str, entry: ProvenEvent) -> Failure:
    return failure_at(reason, entry.index, entry.leaf.encode())


def _read(entry: ProvenEvent) -> Recorded:
    try:
        return read_leaf(entry.leaf.encode())
    except BrokenStream as error:
        raise _Unsound(_failure(str(error), entry)) from None


def _round_in(receipt: Receipt) -> Round:
    history: list[Recorded] = []
    for version, entry in enumerate(receipt.events, start=1):
        if isinstance(entry, ProvenEvent):
            recorded = _read(entry)
            if (recorded.stream, recorded.version) != (receipt.round, version):
                reason = f"it stands where event {version} of the receipt's round should"
                raise _Unsound(_failure(reason, entry))
        else:
            recorded = Recorded(receipt.round, version, 0, _placeholder(entry, receipt, history))
        history.append(recorded)
    if not isinstance(opening := history[0].event, RoundOpened):
        raise _Unsound(Failure("the round has no opening", round=receipt.round))
    round_ = Round(receipt.round, opening, tuple(history))
    if round_.ending is None:
        raise _Unsound(Failure("the round has no ending", round=receipt.round))
    return round_


def _placeholder(topic: Withheld, receipt: Receipt, history: Sequence[Recorded]) -> Event:
    if topic == VoidExplained.topic:
        return VoidExplained(Grounds("withheld"))
    offers = _offers(receipt)
    taken = sum(isinstance(recorded.event, SeatTaken) for recorded in history)
    if taken >= len(offers):
        raise _Unsound(Failure("a seat is withheld that made no bet", round=receipt.round))
    return SeatTaken(offers[taken].seat, "", offers[taken].echoed)


def _offers(receipt: Receipt) -> list[BetOffered]:
    offers = []
    for entry in receipt.bets:
        if not isinstance(offer := _read(entry).event, BetOffered):
            raise _Unsound(_failure("it is not a bet at a table", entry))
        offers.append(offer)
    return offers


def _order_faults(receipt: Receipt, shown: Sequence[ProvenEvent]) -> Iterator[Failure]:
    opening = shown[0]
    pairs = [
        (receipt.rules, opening, "the rules were published after the round opened"),
        (receipt.commitment, opening, "the commitment was issued after the round opened"),
        *((receipt.commitment, bet, "the bet came before the commitment") for bet in receipt.bets),
        *((bet, opening, "a bet came after the round opened") for bet in receipt.bets),
        *((a, b, "it is out of order") for a, b in pairwise(shown)),
    ]
    return (_failure(reason, later) for first, later, reason in pairs if first.index >= later.index)


def _commitment_faults(receipt: Receipt, round_: Round) -> Iterator[Failure]:
    opening, issued, seats = round_.opening, _read(receipt.commitment), round_.seats()
    kind = BettingOpened if opening.table else CommitmentIssued
    holders = [opening.table] if opening.table else [taken.player for taken in seats]
    if not isinstance(issued.event, kind) or issued.event.seed != opening.seed:
        yield _failure("it is not the commitment that the round was dealt from", receipt.commitment)
    elif [issued.stream] != holders:
        yield _failure("the commitment was issued to someone else", receipt.commitment)

    offers = _offers(receipt)
    offered = [(offer.seat, offer.amount, offer.echoed) for offer in offers]
    echoed = {taken.seat: taken.echoed for taken in seats}
    dealt = [(bet.seat, bet.amount, echoed.get(bet.seat)) for bet in round_.bets()]
    if (opening.table or offers) and (
        offered != dealt
        or ",".join(offer.client_seed for offer in offers) != opening.client_seed
        or any(_read(entry).stream != opening.table for entry in receipt.bets)
    ):
        reason = "the round's stakes and seeds are not those that the seats offered"
        yield Failure(reason, round=round_.id)


def _dealing_faults(receipt: Receipt, round_: Round) -> Iterator[Failure]:
    published = _read(receipt.rules)
    if not isinstance(published.event, RulesPublished) or published.stream != HOUSE:
        yield _failure("it is not a published rule set", receipt.rules)
        return
    try:
        replayed = replay(round_, published.event.text)
    except Exception as error:
        # Whoever holds the signing key can put anything in a rule set.
        yield Failure(f"the round cannot be dealt again: {error!r}", round=round_.id)
        return
    differs = next((step.version for step in replayed.steps if not step.matches), 1)
    entry = receipt.events[min(differs, len(receipt.events)) - 1]
    for fault in replayed.faults:
        yield (
            _failure(fault, entry)
            if isinstance(entry, ProvenEvent)
            else Failure(fault, round=round_.id)
        )
