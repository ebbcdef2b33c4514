"""Deals one round again with the rules engine, and finds the first event that differs."""

from itertools import zip_longest

from msgspec import Struct

from domain.events import Event, Recorded
from domain.games.cards import DECK, check_copies
from domain.games.events import CardDrawn, CardTurned
from domain.games.rule_set import read_rule_set
from domain.games.shuffle import commitment_to
from domain.proof.leaves import read_leaf
from domain.rounds.redeal import deal_again, faults_of_opening
from domain.rounds.replay import replay
from domain.rounds.round import Round, RoundEnded, RoundOpened, RoundVoided
from projections.verifier.entries import Entry, mismatch
from projections.verifier.findings import Failure

# The placeholder for a face-down card. It cannot make a blackjack, which would end the round.
_UNSEEN = "2c"

# A place in the round's history, and what is wrong there.
_Fault = tuple[int, str]


class RoundRecord(Struct):
    """A round's leaves up to its ending, and their places in the log."""

    rules_text: str | None
    indexes: list[int] = []
    leaves: list[bytes] = []


def redeal(records: list[RoundRecord]) -> list[Failure]:
    return [failure for record in records if (failure := _first_failure(record))]


def _first_failure(record: RoundRecord) -> Failure | None:
    history = tuple(map(read_leaf, record.leaves))
    if record.rules_text is None or not history or not isinstance(history[0].event, RoundOpened):
        return None
    round_, last = Round(history[0].stream, history[0].event, history), history[-1].event
    try:
        if isinstance(last, RoundEnded | RoundVoided):
            fault = _fault_of_ended(round_, record.rules_text, last.server_seed)
        else:
            fault = _fault_of_open(round_, record.rules_text)
    except Exception as error:
        # The engine was written for bets that were checked, and a forged round is not one.
        fault = 0, f"the round cannot be dealt again: {error}"
    if fault is None:
        return None
    place = min(fault[0], len(history) - 1)
    return _entry(record.indexes[place], history[place]).failure(fault[1])


def _fault_of_ended(round_: Round, rules_text: str, server_seed: str) -> _Fault | None:
    replayed = replay(round_, rules_text)
    if replayed.verified:
        return None
    if not _matches_commitment(server_seed, round_.opening.seed.commitment):
        return round_.step - 1, "the revealed seed does not hash to the commitment"
    step = next((step for step in replayed.steps if not step.matches), None)
    if step is None:
        return 0, replayed.faults[0]
    if len(replayed.faults) > 1 and step.dealt is None:
        return step.version - 1, replayed.faults[-2]
    wrong = mismatch(step.recorded, step.dealt)
    return step.version - 1, f"it does not follow from the seed and the rules: {wrong}"


def _matches_commitment(server_seed: str, commitment: str) -> bool:
    try:
        return commitment_to(bytes.fromhex(server_seed)) == commitment
    except ValueError:
        return False


def _fault_of_open(round_: Round, rules_text: str) -> _Fault | None:
    """Checks an open round. Its seed is still secret, so it is dealt from the cards shown."""
    opening, events, rule_set = round_.opening, round_.events(), read_rule_set(rules_text)
    if fault := next(faults_of_opening(round_, rule_set), None):
        return 0, fault
    shown: dict[int, str] = {}
    for place, event in enumerate(events):
        if isinstance(event, CardDrawn | CardTurned) and event.card is not None:
            if event.card not in DECK:
                return place, f"{event.card} is not a card"
            shown[event.place] = event.card
    check_copies(shown.values(), rule_set.rules.decks)

    shoe = (shown.get(place, _UNSEEN) for place in range(rule_set.rules.decks * len(DECK)))
    game, refusal = deal_again(rule_set, shoe, opening.currency, round_.bets(), round_.choices())
    dealt: list[Event] = [opening, *round_.seats(), *game.events]
    for place, (stated, due) in enumerate(zip_longest(events, dealt)):
        if stated != due:
            wrong = refusal.detail if refusal and due is None else mismatch(stated, due)
            return place, f"it does not follow from the rules: {wrong}"
    return None if game.turn else (len(events), "the round is over, but its seed is not revealed")


def _entry(index: int, recorded: Recorded) -> Entry:
    return Entry(index, b"", recorded.stream, recorded.version, recorded.at_ms, recorded.event)
