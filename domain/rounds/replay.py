"""Replay: deal an ended round again from its revealed seed, and compare every event."""

from itertools import zip_longest

from msgspec import Struct

from domain.events import Event
from domain.games.rule_set import digest_of, read_rule_set
from domain.games.shuffle import SHUFFLE_VERSION, commitment_to, shuffled_shoe
from domain.refusals import NotNow, Refusal
from domain.rounds.play import ending_of
from domain.rounds.redeal import deal_again, faults_of_opening
from domain.rounds.round import Round, RoundReversed, RoundVoided


class Step(Struct, frozen=True):
    """A stored event beside the one that the replay `dealt`. The side that ran out is None."""

    version: int
    at_ms: int | None
    recorded: Event | None
    dealt: Event | None

    @property
    def matches(self) -> bool:
        return self.recorded == self.dealt


class Replay(Struct, frozen=True):
    round: Round
    steps: list[Step]
    faults: list[str]

    @property
    def verified(self) -> bool:
        return not self.faults


def replay(round_: Round, rules_text: str) -> Replay:
    """Takes the seeds, the rule set, the bets and the choices; all else is worked out anew."""
    if round_.ending is None:
        raise NotNow("round-open", "the round is still open, so its seed is not revealed yet")
    faults: list[str] = []
    dealt: list[Event] = [round_.opening, *round_.seats()]
    try:
        _replay_into(round_, rules_text, bytes.fromhex(round_.ending.server_seed), dealt, faults)
    except (Refusal, ValueError) as error:
        faults.append(f"the record cannot be dealt again: {error}")

    steps = [
        Step(version, stored.at_ms if stored else None, stored.event if stored else None, event)
        for version, (stored, event) in enumerate(zip_longest(round_.history, dealt), start=1)
    ]
    if difference := next((step for step in steps if not step.matches), None):
        faults.append(
            f"event {difference.version} is recorded as {difference.recorded or 'nothing'},"
            f" but the replay gives {difference.dealt or 'nothing'}"
        )
    return Replay(round_, steps, faults)


def _replay_into(
    round_: Round, rules_text: str, server_seed: bytes, dealt: list[Event], faults: list[str]
) -> None:
    opening, rule_set = round_.opening, read_rule_set(rules_text)
    if commitment_to(server_seed) != opening.seed.commitment:
        faults.append("the revealed seed does not hash to the commitment")
    if digest_of(rules_text) != opening.rules:
        faults.append("the rule set does not hash to the digest that the round names")
    faults += faults_of_opening(round_, rule_set)
    if opening.shuffle_version != SHUFFLE_VERSION:
        faults.append(f"shuffle version {opening.shuffle_version} is unknown")

    shoe = shuffled_shoe(server_seed, opening.client_seed, rule_set.rules.decks)
    game, refusal = deal_again(rule_set, shoe, opening.currency, round_.bets(), round_.choices())
    dealt += game.events
    if refusal:
        raise refusal
    explanation = round_.explanation()
    if game.turn is None:
        dealt.append(ending_of(game, server_seed))
        dealt += [explanation, RoundReversed()] if explanation else []
    elif explanation:
        since = len(game.events)
        game.dealer.turn_over()
        dealt += [explanation, *game.events[since:], RoundVoided(server_seed.hex())]
