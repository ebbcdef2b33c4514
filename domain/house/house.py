"""The house: the one stream of rule sets, policy, switches and staff keys."""

from collections.abc import Mapping
from datetime import date
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.games.rule_set import RuleSet, digest_of, read_rule_set, unknown_game
from domain.games.shuffle import SealedSeed
from domain.house.calendar import ONE_DAY, Calendar, Era, first_era
from domain.house.clock import ClockEvent, EraMoved, ServerClocks
from domain.house.custody import (
    CommitmentsRetired,
    LogRestored,
    MasterKeyReplaced,
    SigningKey,
    SigningKeyReplaced,
    first_origin,
)
from domain.house.desk_rules import DeskRules, DeskRulesPublished
from domain.house.policy import Policy
from domain.protection.terms import NO_TERMS, Terms, TermsPublished
from domain.refusals import BadInput, NotFound, NotNow
from domain.text import LONGEST_LABEL, check_reason, check_text

HOUSE = "0" * 32
FORMAT_VERSION = 1

StaffRole = Literal["admin", "operator", "support", "auditor", "compliance"]
SwitchScope = Literal["all", "game", "player"]


class HouseOpened(Event, frozen=True):
    """The log's first event. `log_id` identifies the log; `key_id` names its master key.

    `id_salt` goes into players' ids. Unlike `log_id` it is in no checkpoint or receipt, so another
    player cannot test guessed customer numbers against the hash of a withheld event.
    """

    topic = "house.opened"
    format_version: int
    log_id: str
    key_id: str
    verifier_key: str
    id_salt: str


class RulesPublished(Event, frozen=True):
    """`digest` is the SHA-256 of `text`. New rounds of the game are dealt under it from here on."""

    topic = "house.rules_published"
    game: str
    version: int
    digest: str
    text: str

    @property
    def rule_set(self) -> RuleSet:
        return read_rule_set(self.text)


class GameWithdrawn(Event, frozen=True):
    """The game takes no new bets. Its open rounds end under the rules that they began with."""

    topic = "house.game_withdrawn"
    game: str


class PolicyPublished(Event, frozen=True):
    """A new policy. `era` is set if the gaming day's zone or cut-off changes."""

    topic = "house.policy_published"
    policy: Policy
    era: Era | None


class SwitchSet(Event, frozen=True):
    topic = "house.switch_set"
    scope: SwitchScope
    target: str | None
    enabled: bool
    reason: str

    @property
    def name(self) -> str:
        return f"{self.scope} {self.target}" if self.target else self.scope


class KeyCreated(Event, frozen=True, tag=2):
    topic = "house.key_created"
    key_id: str
    key_hash: str
    role: StaffRole
    name: str


class KeyRevoked(Event, frozen=True):
    topic = "house.key_revoked"
    key_id: str


class StaffKey(Struct, frozen=True):
    id: str
    role: StaffRole
    name: str
    created_at_ms: int
    revoked_at_ms: int | None = None


class House(Struct, frozen=True):
    log_id: str
    key_id: str
    games: dict[str, RulesPublished] = {}
    # Each game's digests, oldest version first.
    versions: dict[str, tuple[str, ...]] = {}
    rules_by_digest: dict[str, RulesPublished] = {}
    keys: dict[str, StaffKey] = {}
    key_ids_by_hash: dict[str, str] = {}
    policy: Policy = Policy()
    policy_version: int = 0
    calendar: Calendar = Calendar()
    stops: dict[str, SwitchSet] = {}
    id_salt: str = ""
    signing_keys: tuple[SigningKey, ...] = ()
    restores: tuple[LogRestored, ...] = ()
    # Why commitments under an earlier `key_id` are still to be retired.
    retiring: Literal["rotation", "restore"] | None = None
    clocks: ServerClocks = ServerClocks()
    # None until a release that has a compliance desk has started on the log.
    desk_rules: DeskRules | None = None
    terms: Terms = NO_TERMS

    @property
    def origin(self) -> str:
        """The log's name in its checkpoints."""
        return self.restores[-1].origin if self.restores else first_origin(self.log_id)

    @property
    def round_timeout_ms(self) -> int | None:
        """How long a round may lie untouched, if the log says."""
        seconds = self.desk_rules and self.desk_rules.round_timeout_seconds
        return seconds * 1000 if isinstance(seconds, int) else None

    def may_have_revealed(self, seed: SealedSeed) -> bool:
        """Whether the seed predates a restore and is not retired yet, so a player may know it."""
        return self.retiring == "restore" and seed.key_id != self.key_id

    def check_switches(self, game: str, player: str) -> None:
        """Refuses play that a switch has stopped. Its reason is left out, being for staff only."""
        if "all" in self.stops:
            raise NotNow("game-disabled", "all play is stopped")
        if f"game {game}" in self.stops:
            raise NotNow("game-disabled", f"{game} is stopped")
        if f"player {player}" in self.stops:
            raise NotNow("game-disabled", "play is stopped on this account")

    def current_rules(self, game: str) -> RulesPublished:
        if game not in self.games:
            if game in self.versions:
                raise NotNow("game-disabled", f"{game} has been withdrawn")
            raise unknown_game(game, list(self.games))
        return self.games[game]

    def rules_version(self, game: str, version: int) -> RulesPublished:
        return replace(self.rules_named(self.versions[game][version - 1]), version=version)

    def rules_named(self, digest: str) -> RulesPublished:
        """The latest version with this digest. A round may have had an earlier one."""
        if digest not in self.rules_by_digest:
            raise BrokenStream(f"the log has no rule set {digest}")
        return self.rules_by_digest[digest]


def evolve(house: House | None, recorded: Recorded) -> House:
    event = recorded.event
    if house is None:
        if not isinstance(event, HouseOpened) or event.format_version > FORMAT_VERSION:
            raise BrokenStream("the log does not begin in a format that this release knows")
        signing_keys = (SigningKey(event.verifier_key),)
        return House(event.log_id, event.key_id, id_salt=event.id_salt, signing_keys=signing_keys)
    match event:
        case RulesPublished():
            return replace(
                house,
                games=house.games | {event.game: event},
                versions=house.versions
                | {event.game: (*house.versions.get(event.game, ()), event.digest)},
                rules_by_digest=house.rules_by_digest | {event.digest: event},
            )
        case GameWithdrawn():
            games = {game: rules for game, rules in house.games.items() if game != event.game}
            return replace(house, games=games)
        case PolicyPublished(policy, era):
            if era:
                earlier = house.calendar if house.policy_version else Calendar(())
                house = replace(house, calendar=earlier.with_era(era))
            return replace(house, policy=policy, policy_version=house.policy_version + 1)
        case DeskRulesPublished(rules):
            return replace(house, desk_rules=rules)
        case TermsPublished(terms):
            return replace(house, terms=terms)
        case SwitchSet():
            stops = {name: stop for name, stop in house.stops.items() if name != event.name}
            return replace(house, stops=stops if event.enabled else stops | {event.name: event})
        case KeyCreated():
            key = StaffKey(event.key_id, event.role, event.name, recorded.at_ms)
            return replace(
                house,
                keys=house.keys | {key.id: key},
                key_ids_by_hash=house.key_ids_by_hash | {event.key_hash: key.id},
            )
        case KeyRevoked():
            key = replace(house.keys[event.key_id], revoked_at_ms=recorded.at_ms)
            return replace(house, keys=house.keys | {key.id: key})
        case SigningKeyReplaced(verifier_key, handover):
            newest = SigningKey(verifier_key, handover)
            return replace(house, signing_keys=(*house.signing_keys, newest))
        case MasterKeyReplaced(key_id):
            return replace(house, key_id=key_id, retiring=house.retiring or "rotation")
        case LogRestored():
            restores = (*house.restores, event)
            return replace(house, key_id=event.key_id, restores=restores, retiring="restore")
        case CommitmentsRetired():
            return replace(house, retiring=None)
        case ClockEvent():
            return replace(house, clocks=house.clocks.after(event))
        case EraMoved(era):
            return replace(house, calendar=house.calendar.with_era(era))
    raise BrokenStream(f"the house cannot have {event.topic}")


def publish_rules(house: House, rule_sets: Mapping[str, RuleSet]) -> list[Event]:
    """A new version for each game whose rules differ from those in force. Games left out end."""
    events: list[Event] = [GameWithdrawn(game) for game in house.games if game not in rule_sets]
    for rule_set in rule_sets.values():
        current = house.games.get(rule_set.game)
        if current is None or current.rule_set != rule_set:
            version, text = len(house.versions.get(rule_set.game, ())) + 1, rule_set.text()
            events.append(RulesPublished(rule_set.game, version, digest_of(text), text))
    return events


def publish_policy(house: House, policy: Policy, today: date, now_ms: int) -> list[Event]:
    """A new zone or cut-off begins when today ends, so that no day under way changes."""
    zone, hour = policy.time_zone, policy.cutoff_hour
    if not house.policy_version:
        return [PolicyPublished(policy, first_era(now_ms, zone, hour))]
    if (zone, hour) != (house.policy.time_zone, house.policy.cutoff_hour):
        era = Era(today + ONE_DAY, house.calendar.ends_at_ms(today), zone, hour)
        return [PolicyPublished(policy, era)]
    return [] if policy == house.policy else [PolicyPublished(policy, None)]


def set_switch(house: House, switch: SwitchSet) -> list[Event]:
    check_reason(switch.reason)
    if (switch.scope == "all") != (switch.target is None):
        raise BadInput("target", "is required for a game or a player, and only for those")
    if switch.scope == "game" and switch.target not in house.versions:
        raise BadInput("target", "must be a game's id")
    # Setting a switch to its current position is recorded too, to keep the new reason.
    return [] if house.stops.get(switch.name) == switch else [switch]


def create_key(key_id: str, key_hash: str, role: StaffRole, name: str) -> list[Event]:
    return [KeyCreated(key_id, key_hash, role, check_text("name", name, LONGEST_LABEL))]


def revoke_key(house: House, key_id: str) -> list[Event]:
    if key_id not in house.keys:
        raise NotFound("key")
    if house.keys[key_id].revoked_at_ms is not None:
        raise NotNow("key-revoked", "the key is already revoked")
    return [KeyRevoked(key_id)]
