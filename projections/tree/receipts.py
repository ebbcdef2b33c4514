"""Gathers a round's receipt from the log."""

from collections.abc import Iterator

from domain.accounts.account import CommitmentIssued
from domain.command import CommandRecorded
from domain.events import BrokenStream, Recorded
from domain.proof.leaves import read_leaf
from domain.rounds.round import Round, SeatTaken, VoidExplained
from domain.tables.table import BetOffered, BettingOpened, RoundDealt
from infra.keys.signed_notes import to_base64
from infra.stores.casino import Casino
from infra.stores.round_rules import publication_of
from projections.tree.signer_state import SignedCheckpoint
from projections.tree.tree import Tree
from projections.tree.view import TreeView
from projections.verifier.files import FORMAT_VERSION
from projections.verifier.receipts import RECEIPT, ProvenEvent, Receipt, Withheld


def make_receipt(
    tree: Tree, signed: SignedCheckpoint, round_: Round, player: str | None
) -> Receipt:
    """Builds the receipt of a round that `signed` covers, hiding who else sat at the table."""
    casino, size = tree.casino, signed.checkpoint.size
    with tree.at(signed.position) as view:

        def proven(position: int) -> ProvenEvent:
            index = view.index_of(position)
            proof = [to_base64(digest) for digest in view.inclusion_proof(index, size)]
            return ProvenEvent(index, view.leaf(index).decode(), proof)

        def found(recorded: Recorded) -> ProvenEvent:
            return proven(*casino.positions(recorded.stream, recorded.version, recorded.version))

        positions = casino.positions(round_.id, 1, round_.step)
        commitment, offers = _commitment_and_offers(casino, view, round_, positions[0])
        events = [
            _withheld(recorded, round_, player) or proven(position)
            for recorded, position in zip(round_.history, positions, strict=True)
        ]
        publication, _ = publication_of(casino, round_)
        rules, bets = found(publication), [found(each) for each in offers]
        return Receipt(
            RECEIPT,
            FORMAT_VERSION,
            round_.id,
            signed.note,
            signed.keys,
            rules,
            found(commitment),
            bets,
            events,
        )


def _withheld(recorded: Recorded, round_: Round, player: str | None) -> Withheld | None:
    match recorded.event:
        case VoidExplained():
            return "round.void_explained"
        case SeatTaken() as taken if round_.opening.table and taken.player != player:
            return "round.seat_taken"
    return None


def _commitment_and_offers(
    casino: Casino, view: TreeView, round_: Round, opened_at: int
) -> tuple[Recorded, list[Recorded]]:
    holder = round_.opening.table or round_.seats()[0].player
    command = _command_before(view, view.index_of(opened_at))
    version = next((each.version for each in command.streams if each.stream == holder), 0)
    offers: dict[int, Recorded] = {}
    is_before_the_deal = False
    for recorded in _backwards(casino, holder, version):
        match recorded.event:
            case CommitmentIssued(seed) | BettingOpened(seed) if seed == round_.opening.seed:
                return recorded, [offers[taken.seat] for taken in round_.seats() if offers]
            case RoundDealt(dealt) if dealt == round_.id:
                is_before_the_deal = True
            case BetOffered(seat) if is_before_the_deal:
                offers.setdefault(seat, recorded)
    raise BrokenStream(f"round {round_.id} was dealt from a commitment that was never issued")


def _command_before(view: TreeView, index: int) -> CommandRecorded:
    for earlier in reversed(range(index)):
        if isinstance(event := read_leaf(view.leaf(earlier)).event, CommandRecorded):
            return event
    raise BrokenStream(f"entry {index} belongs to no command")


def _backwards(casino: Casino, stream: str, version: int, page: int = 32) -> Iterator[Recorded]:
    for last in range(version, 0, -page):
        yield from reversed(list(casino.read_stream(stream, max(1, last - page + 1), last)))
