"""Which version of its game's rules a round was dealt under.

A round names its rules by their digest, which two versions share when a change was undone.
The order of the log tells them apart. Times could not, since servers' clocks differ.
"""

from domain.events import BrokenStream, Recorded
from domain.house.house import HOUSE, House, RulesPublished
from domain.rounds.round import Round
from infra.stores.casino import Casino


def rules_of_round(casino: Casino, house: House, round_: Round) -> RulesPublished:
    """Returns the publication that the round was dealt under. It may block to read the store."""
    published = house.rules_named(round_.opening.rules)
    if house.versions[published.game].count(published.digest) == 1:
        return published
    return publication_of(casino, round_)[1]


def publication_of(casino: Casino, round_: Round) -> tuple[Recorded, RulesPublished]:
    """The last publication of the round's rules before it opened."""
    opened_at = casino.positions(round_.id, 1, 1)
    publications = [
        (recorded, recorded.event)
        for recorded in casino.read_stream(HOUSE, 1, casino.load(HOUSE).version)
        if isinstance(recorded.event, RulesPublished)
        and recorded.event.digest == round_.opening.rules
    ]
    for recorded, published in reversed(publications):
        if casino.positions(HOUSE, recorded.version, recorded.version) < opened_at:
            return recorded, published
    raise BrokenStream(f"the log has no rule set {round_.opening.rules}")
