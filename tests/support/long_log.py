"""The leaves of a long, honest log of baccarat, made by the domain alone and so made quickly."""

import hashlib
from collections import Counter
from itertools import count

import msgspec

from domain.accounts import account
from domain.aggregates import evolve
from domain.command import CommandRecorded, Touched
from domain.events import Change, Recorded
from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet
from domain.games.shuffle import SealedSeed, commitment_to
from domain.house import house
from domain.house.policy import Policy
from domain.proof.leaves import leaf_of
from domain.rounds import play

START_MS = 1_767_268_800_000


def long_log(rounds, players=50):
    """Gives one command's leaves at a time."""
    states, versions, serial = {}, Counter(), count()

    def new_id():
        return hashlib.sha256(b"%d" % next(serial)).hexdigest()[:32]

    def new_seed():
        salt = new_id()
        return SealedSeed(commitment_to(salt.encode()), "key", salt)

    def command(at_ms, player, *changes):
        events, added = [], Counter()
        for stream, some in changes:
            for event in some:
                added[stream] += 1
                events.append(Recorded(stream, versions[stream] + added[stream], at_ms, event))
                if not event.topic.startswith("round."):
                    states[stream] = evolve(states.get(stream), events[-1])
        touched = tuple(Touched(stream, versions[stream] + n, n) for stream, n in added.items())
        versions.update({stream: n for stream, n in added.items() if stream in states})
        role = "player" if player else "house"
        record = CommandRecorded("made.up", role, player, None, None, "0", None, touched)
        return [leaf(each) for each in (Recorded(new_id(), 1, at_ms, record), *events)]

    def at_the_house(events):
        return command(START_MS, None, Change(house.HOUSE, events))

    yield at_the_house([house.HouseOpened(1, new_id(), "key", "verifier key", "salt")])
    yield at_the_house(house.publish_policy(states[house.HOUSE], Policy(), None, START_MS))
    yield at_the_house(house.publish_rules(states[house.HOUSE], CATALOGUE))
    guests = [new_id() for _ in range(players)]
    for guest in guests:
        yield command(START_MS, None, Change(guest, account.admit_guest(10**9, new_seed())))
    for number in range(rounds):
        guest, at_ms = states[guests[number % players]], START_MS + number * 1000
        slip = play.BetSlip("baccarat", (Bet("banker", 1000),), str(number))
        kit = play.DealingKit(new_id(), guest.seed.salt.encode(), new_seed(), "0")
        yield command(
            at_ms, guest.id, *play.open_round(guest, states[house.HOUSE], slip, kit, at_ms)
        )


def leaf(recorded):
    state = msgspec.json.encode((recorded.at_ms, recorded.event))
    return leaf_of(recorded.stream, recorded.version, recorded.event.topic, state)
