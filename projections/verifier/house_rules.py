"""Checks the house's stream: rule sets match their digests, and gaming days change in order."""

from contextlib import suppress
from datetime import date
from zoneinfo import ZoneInfoNotFoundError

from msgspec.structs import replace

from domain.events import Event
from domain.games.rule_set import digest_of
from domain.house import house as houses
from domain.house.calendar import ONE_DAY, Era, could_start_at
from domain.house.clock import ClockAccepted, ClockEvent, EraMoved
from domain.house.house import (
    House,
    HouseOpened,
    KeyCreated,
    KeyRevoked,
    PolicyPublished,
    RulesPublished,
    SwitchSet,
)
from domain.rounds.round import RoundOpened
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry, mismatch

_LONGEST_DAY_MS = 27 * 3_600_000


class HouseRules:
    def __init__(self, inquiry: CheckContext) -> None:
        self._context = inquiry
        self._unsound: set[str] = set()

    def follow(self, entry: Entry, last_cut: date | None) -> None:
        context, event = self._context, entry.event
        if isinstance(event, SwitchSet | KeyCreated | KeyRevoked):
            context.require_admin(entry)
        elif not isinstance(event, ClockEvent | EraMoved):
            # Settings and keys of the log come from the machine, and no staff key changes them.
            context.require_role(entry, "house", "console")
        if not context.house_is_open:
            # The rest is still examined, even if the log's beginning is refused.
            context.house = House("", event.key_id if isinstance(event, HouseOpened) else "")
            context.house = houses.evolve(None, entry.recorded())
            return
        if isinstance(event, RulesPublished):
            self._check_rules(entry, event)
        elif isinstance(event, PolicyPublished):
            # Use the expected policy: with a forged era, finding a day might never finish.
            entry = replace(entry, event=self._policy_due(entry, event, last_cut))
        elif isinstance(event, ClockEvent):
            self._check_clock(entry, event)
        elif isinstance(event, EraMoved) and not self._is_moved_rightly(entry, event.era):
            context.fail(entry, "no clock correction could have moved the gaming day so")
            return
        elif isinstance(event, KeyCreated) and event.key_id in context.house.keys:
            context.fail(entry, "this key was created before")
        context.house = houses.evolve(context.house, entry.recorded())

    def rules_for(self, entry: Entry, opening: RoundOpened) -> RulesPublished | None:
        """Returns the rules that a new round names, or None if they are unpublished or unsound."""
        house, digest = self._context.house, opening.rules
        published = house.rules_by_digest.get(digest)
        if published is None:
            self._context.fail_once(entry, f"the rules {digest} had not been published")
        elif (in_force := house.games.get(published.game)) is None or in_force.digest != digest:
            self._context.fail_once(entry, f"the rules {digest} were no longer in force")
        return None if digest in self._unsound else published

    def _check_rules(self, entry: Entry, event: RulesPublished) -> None:
        fail, earlier = self._context.fail, self._context.house.versions.get(event.game, ())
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
        house, policy, era = self._context.house, event.policy, event.era
        zone, hour = policy.time_zone, policy.cutoff_hour
        today = house.calendar.day_of(entry.at_ms)
        if last_cut:
            today = max(today, last_cut + ONE_DAY)
        due: Event | None = None
        with suppress(ZoneInfoNotFoundError):
            published = houses.publish_policy(house, policy, today, entry.at_ms)
            due = published[0] if published else PolicyPublished(policy, None)
        if due == event:
            return event
        if (
            era
            and (era.zone, era.cutoff_hour) == (zone, hour)
            and self._may_begin(entry, era, today)
        ):
            self._context.note_other_rules(zone, era.first_day)
            return event
        wrong = mismatch(event, due) if due else f"{zone} has no such day"
        self._context.fail(entry, f"the gaming day changes wrongly: {wrong}")
        return due or PolicyPublished(policy, None)

    def _may_begin(self, entry: Entry, era: Era, today: date) -> bool:
        """Whether the era is the one that was due under some other version of the zone rules."""
        house = self._context.house
        if not house.policy_version:
            is_today = 0 <= entry.at_ms - era.starts_at_ms < _LONGEST_DAY_MS
            return is_today and could_start_at(era.first_day, era, era.starts_at_ms)
        ending = house.calendar.era_of(era.first_day - ONE_DAY)
        return (
            (era.zone, era.cutoff_hour) != (house.policy.time_zone, house.policy.cutoff_hour)
            and today <= era.first_day <= today + 2 * ONE_DAY
            and entry.at_ms < era.starts_at_ms
            and could_start_at(era.first_day, ending, era.starts_at_ms)
        )

    def _check_clock(self, entry: Entry, event: ClockEvent) -> None:
        context = self._context
        step = context.house.clocks.steps.get(event.server)
        if not isinstance(event, ClockAccepted):
            if not context.is_by_house():
                context.fail(entry, "only a server itself reports on its clock")
        else:
            context.require_admin(entry)
            if event.reading != step:
                context.fail(entry, "no server had reported the step that is accepted")

    def _is_moved_rightly(self, entry: Entry, era: Era) -> bool:
        context, calendar = self._context, self._context.house.calendar
        last = calendar.eras[-1]
        is_first = era.first_day <= calendar.eras[0].first_day
        ending = era if is_first else calendar.era_of(era.first_day - ONE_DAY)
        return (
            context.corrected_at == context.command_index
            and (era.zone, era.cutoff_hour) == (last.zone, last.cutoff_hour)
            and era.first_day <= last.first_day
            and is_first == (era.starts_at_ms <= entry.at_ms)
            and could_start_at(era.first_day, ending, era.starts_at_ms)
        )
