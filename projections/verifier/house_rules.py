"""The house's stream: rule sets are what their digests say, and gaming days change in order."""

from datetime import date

from msgspec.structs import replace

from domain import house as houses
from domain.calendar import ONE_DAY, first_era
from domain.events import Event
from domain.games.rule_set import digest_of
from domain.house import House, HouseOpened, KeyCreated, PolicyPublished, RulesPublished
from domain.round import RoundOpened
from projections.verifier.entries import Entry, mismatch
from projections.verifier.inquiry import Inquiry


class HouseRules:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._unsound: set[str] = set()

    def follow(self, entry: Entry, last_cut: date | None) -> None:
        inquiry, event = self._inquiry, entry.event
        inquiry.require_staff(entry)
        if not inquiry.house_is_open:
            # The rest is still examined, even if the log's beginning is refused.
            inquiry.house = House("", event.key_id if isinstance(event, HouseOpened) else "")
            inquiry.house = houses.evolve(None, entry.recorded())
            return
        if isinstance(event, RulesPublished):
            self._check_rules(entry, event)
        elif isinstance(event, PolicyPublished):
            # A calendar is never built on a forged era, in which finding a day could take for ever.
            entry = replace(entry, event=self._policy_due(entry, event, last_cut))
        elif isinstance(event, KeyCreated) and event.key_id in inquiry.house.keys:
            inquiry.fail(entry, "this key was created before")
        inquiry.house = houses.evolve(inquiry.house, entry.recorded())

    def rules_for(self, entry: Entry, opening: RoundOpened) -> RulesPublished | None:
        """The rules that a new round names, unless nothing can be dealt under them."""
        house, digest = self._inquiry.house, opening.rules
        published = house.rules_by_digest.get(digest)
        if published is None:
            self._inquiry.fail_once(entry, f"the rules {digest} had not been published")
        elif (in_force := house.games.get(published.game)) is None or in_force.digest != digest:
            self._inquiry.fail_once(entry, f"the rules {digest} were no longer in force")
        return None if digest in self._unsound else published

    def _check_rules(self, entry: Entry, event: RulesPublished) -> None:
        fail, earlier = self._inquiry.fail, self._inquiry.house.versions.get(event.game, ())
        if event.version != len(earlier) + 1:
            fail(entry, f"version {len(earlier) + 1} of the game's rules is due")
        try:
            if digest_of(event.text) != event.digest:
                raise ValueError("their text does not hash to their digest")
            if event.rule_set.game != event.game:
                raise ValueError("they are another game's")
        except (ValueError, RecursionError) as error:
            fail(entry, f"the rules are unsound, so no round can be dealt again by them: {error}")
            self._unsound.add(event.digest)

    def _policy_due(self, entry: Entry, event: PolicyPublished, last_cut: date | None) -> Event:
        house = self._inquiry.house
        today = house.calendar.day_of(entry.at_ms)
        if last_cut:
            today = max(today, last_cut + ONE_DAY)
        # Raises here, and not at every later command, if there is no such zone or hour.
        first_era(entry.at_ms, event.policy.time_zone, event.policy.cutoff_hour)
        published = houses.publish_policy(house, event.policy, today, entry.at_ms)
        due = published[0] if published else PolicyPublished(event.policy, None)
        if due != event:
            self._inquiry.fail(entry, f"the gaming day changes wrongly: {mismatch(event, due)}")
        return due
