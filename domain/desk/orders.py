"""The commands that may need a second person, in the form in which they wait for one."""

from typing import ClassVar

from msgspec import Struct

from domain.desk.incident import IncidentTerms
from domain.house.desk_rules import ApprovalRules
from domain.text import Grounds


class _Order(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    # The name under which it is recorded, and the field of `ApprovalRules` that guards it.
    command: ClassVar[str]
    setting: ClassVar[str]

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Adjustment(_Order, frozen=True, tag="adjustment"):
    command = "account.adjust"
    player: str
    amount: int
    corrects: str | None
    grounds: Grounds


class Void(_Order, frozen=True, tag="void"):
    """`player` is the first seat's."""

    command, setting = "round.void", "voids"
    player: str
    round: str
    grounds: Grounds


class WriteOff(_Order, frozen=True, tag="write-off"):
    command, setting = "account.settle_debt", "write_offs"
    player: str
    amount: int
    grounds: Grounds


class TransferSettlement(_Order, frozen=True, tag="settle-transfer"):
    command, setting = "wallet.settle", "settled_transfers"
    player: str
    transfer: str
    grounds: Grounds


class ExclusionEnding(_Order, frozen=True, tag="end-exclusion"):
    command, setting = "exclusion.end", "ended_exclusions"
    player: str
    grounds: Grounds


class ExclusionWithdrawal(_Order, frozen=True, tag="withdraw-exclusion"):
    command, setting = "exclusion.withdraw", "ended_exclusions"
    player: str
    grounds: Grounds


class AdminKey(_Order, frozen=True, tag="admin-key"):
    command, setting = "key.create", "admin_keys"
    key_id: str
    key_hash: str
    name: str


class IncidentDeclaration(_Order, frozen=True, tag="incident"):
    command, setting = "incident.declare", "incidents"
    incident: str
    terms: IncidentTerms


Order = (
    Adjustment
    | Void
    | WriteOff
    | TransferSettlement
    | ExclusionEnding
    | ExclusionWithdrawal
    | AdminKey
    | IncidentDeclaration
)


def player_of(order: Order) -> str | None:
    return None if isinstance(order, AdminKey | IncidentDeclaration) else order.player


def grounds_of(order: Order) -> Grounds | None:
    if isinstance(order, AdminKey):
        return None
    return order.terms.grounds if isinstance(order, IncidentDeclaration) else order.grounds


def is_guarded(order: Order, rules: ApprovalRules) -> bool:
    """For any order but an adjustment, which depends on its amount and on earlier ones."""
    return bool(getattr(rules, order.setting))
