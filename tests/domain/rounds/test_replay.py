from random import Random

import pytest
from msgspec.structs import replace

from domain.events import Recorded
from domain.games.events import CardDrawn, ChoiceMade, WagerSettled
from domain.refusals import NotNow
from domain.rounds.replay import replay
from domain.rounds.round import Round, RoundEnded, RoundOpened
from tests.domain.rounds.test_properties import PUBLISHED, World


@pytest.fixture(scope="module")
def played():
    world = World(Random(1))
    for _ in range(300):
        world.chance.choice([world.pay, world.bet, world.act, world.act])()
    return next(
        round_
        for round_ in world.rounds()
        if round_.ending and any(choice.action == "hit" for choice in round_.choices())
    )


def faults(round_, events):
    history = tuple(Recorded(round_.id, n, 0, event) for n, event in enumerate(events, start=1))
    return replay(Round(round_.id, events[0], history), PUBLISHED[round_.opening.game].text).faults


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        (CardDrawn, lambda e: replace(e, card="2c" if e.card != "2c" else "3c")),
        (WagerSettled, lambda e: replace(e, paid=e.paid + 100)),
        (ChoiceMade, lambda e: replace(e, action="insure" if e.action != "insure" else "hit")),
        (RoundEnded, lambda e: replace(e, paid=e.paid + 1)),
        (RoundEnded, lambda e: replace(e, server_seed="00" * 32)),
        (RoundEnded, lambda e: replace(e, server_seed="not hex")),
        (RoundOpened, lambda e: replace(e, client_seed="other")),
        (RoundOpened, lambda e: replace(e, client_seed="é")),
        (RoundOpened, lambda e: replace(e, seed=replace(e.seed, commitment="00" * 32))),
        (RoundOpened, lambda e: replace(e, rules="00" * 32)),
        (RoundOpened, lambda e: replace(e, game="another")),
        (RoundOpened, lambda e: replace(e, shuffle_version=9)),
    ],
)
def test_an_altered_event_is_caught(played, kind, change):
    events = played.events()
    assert not faults(played, events)
    index = next(n for n, event in enumerate(events) if isinstance(event, kind))
    events[index] = change(events[index])
    assert faults(played, events)


def test_any_event_dropped_or_repeated_is_caught(played):
    events = played.events()
    for index in range(1, len(events) - 1):
        assert faults(played, events[:index] + events[index + 1 :]), index
        assert faults(played, events[: index + 1] + events[index:]), index


def test_a_choice_that_the_house_would_never_make_is_caught(played):
    events = [
        replace(event, by="house") if isinstance(event, ChoiceMade) else event
        for event in played.events()
    ]
    assert faults(played, events)


def test_an_open_round_has_no_replay(played):
    with pytest.raises(NotNow, match="still open"):
        faults(played, played.events()[:-1])
