"""Games, staff keys and the audit trail."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none, view_of
from domain.command import Role
from domain.house.house import House, RulesPublished, StaffKey, StaffRole, SwitchScope, SwitchSet
from domain.times import rfc3339
from infra.config.currencies import LISTED_EXPONENTS


class LimitsView(TypedDict):
    """The least and the most that each opening bet may be."""

    min: Money
    max: Money
    step: Money


class GameView(TypedDict):
    id: str
    title: str
    version: int
    rules_digest: str
    spots: list[str]
    actions: list[str]
    rules: dict[str, Any]
    limits: LimitsView
    currency_limits: Annotated[dict[str, LimitsView], Field(description="Instead of `limits`.")]
    shared_tables: bool


class CurrencyExponent(TypedDict):
    currency: str
    exponent: int


class GameVersion(GameView):
    """`before` and `after` are the settings that differ from the version that it replaced."""

    published_at: Time
    before: str | None
    after: str | None
    exponents: Annotated[
        list[CurrencyExponent], Field(description="For the currencies of `currency_limits`.")
    ]


class KeyView(TypedDict):
    id: str
    role: StaffRole
    name: str
    created_at: Time
    revoked_at: Time | None


class KeyName(TypedDict):
    id: str
    role: StaffRole
    name: str


class NewKey(KeyView):
    key: Annotated[str, Field(description="Shown only this once.")]


class SwitchView(TypedDict):
    scope: SwitchScope
    target: str | None
    enabled: bool
    reason: str


class ChangeView(TypedDict):
    """A significant event, under the position that it has in their own list."""

    position: int
    kind: str
    subject: str | None
    reason: str | None
    before: str | None
    after: str | None


class AuditView(TypedDict):
    position: Annotated[int, Field(description="The place in the log.")]
    at: Time
    command: str
    role: Role
    actor: Annotated[str | None, Field(description="A staff key's or a player's id.")]
    session: str | None
    request_id: str
    player: Annotated[str | None, Field(description="Whose account it concerned.")]
    external_id: str | None
    subject: Annotated[str | None, Field(description="The round, payment, session or key.")]
    balance_before: Money | None
    balance_after: Money | None
    no_effect: Annotated[bool, Field(description="It was accepted, but had nothing to change.")]
    command_position: Annotated[int, Field(description="The same in all of a command's entries.")]
    changes: Annotated[list[ChangeView] | None, Field(description="Null in a player's timeline.")]


def game_view(published: RulesPublished) -> GameView:
    rule_set = published.rule_set
    return {
        "id": published.game,
        "title": rule_set.title,
        "version": published.version,
        "rules_digest": published.digest,
        "spots": list(rule_set.rules.spots()),
        "actions": list(rule_set.rules.actions),
        "rules": msgspec.to_builtins(rule_set.rules),
        "limits": msgspec.to_builtins(rule_set.limits),
        "currency_limits": msgspec.to_builtins(rule_set.currency_limits),
        "shared_tables": rule_set.shared_tables,
    }


def game_version(
    published: RulesPublished, change: dict[str, Any], adopted: Mapping[str, int] | None = None
) -> GameVersion:
    """`change` is the event that records its publication; `adopted`, the log's own exponents."""
    known = {**LISTED_EXPONENTS, **(adopted or {})}
    before = change["before"]
    return {
        **game_view(published),
        "published_at": rfc3339(change["at_ms"]),
        "before": before,
        "after": change["after"] if before else None,
        "exponents": [
            {"currency": code, "exponent": known[code]}
            for code in published.rule_set.currency_limits
            if code in known
        ],
    }


def key_view(key: StaffKey) -> KeyView:
    created, revoked = rfc3339(key.created_at_ms), rfc3339_or_none(key.revoked_at_ms)
    return view_of(KeyView, msgspec.structs.asdict(key), created_at=created, revoked_at=revoked)


def key_name(house: House, key_id: str | None) -> KeyName | None:
    key = house.keys.get(key_id or "")
    return KeyName(id=key.id, role=key.role, name=key.name) if key else None


def switch_view(switch: SwitchSet) -> SwitchView:
    return view_of(SwitchView, msgspec.structs.asdict(switch))


def audit_view(row: dict[str, Any]) -> AuditView:
    actor = (row["other_player"] or row["player"]) if row["role"] == "player" else row["staff_key"]
    return view_of(
        AuditView, row, at=rfc3339(row["at_ms"]), actor=actor, external_id=None, changes=None
    )
