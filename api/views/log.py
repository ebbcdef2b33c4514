"""The signed log: its entries, proofs, receipts and keys."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import asdict
from typing_extensions import TypedDict

from api.views.common import rfc3339_or_none, view_of
from api.views.restores import RestoreView, restore_view
from domain.house.house import House
from domain.house.logbook import Logbook
from domain.times import rfc3339
from infra.keys.signed_notes import to_base64
from projections.tree.signer_state import Alarm, SignedCheckpoint
from projections.tree.witness_status import State, WitnessStatus


class EntryView(TypedDict):
    """`leaf` is the hashed bytes, in base64."""

    index: int
    leaf: str


class InclusionView(TypedDict):
    index: int
    size: int
    proof: list[str]


class ConsistencyView(TypedDict):
    old_size: int
    size: int
    proof: list[str]


class SigningKeyView(TypedDict):
    verifier_key: str
    handover: str | None


class ProvenView(TypedDict):
    index: int
    leaf: str
    proof: list[str]


class ReceiptView(TypedDict):
    format: Literal["pitledger-receipt"]
    version: int
    round: str
    checkpoint: str
    keys: list[SigningKeyView]
    rules: ProvenView
    commitment: ProvenView
    bets: list[ProvenView]
    events: list[ProvenView | Literal["round.seat_taken", "round.void_explained"]]


class VerificationView(TypedDict):
    at: str
    passed: bool
    entries: int
    rounds: int
    failures: int
    first_failure: str | None


class WitnessView(TypedDict):
    """`size` is how many entries it has cosigned, and `time` is when, by its own clock."""

    name: str
    key: str
    size: int
    time: str | None
    state: State
    failure: str | None


class LogView(TypedDict):
    """`alarm` is why this server's signer has stopped. `verification` is the last daily one."""

    origin: str
    size: int
    root: str
    checkpoint: str
    verifier_key: str
    keys: list[SigningKeyView]
    alarm: str | None
    restores: list[RestoreView]
    verification: VerificationView | None
    witnesses: list[WitnessView]


def log_view(
    signed: SignedCheckpoint,
    alarm: Alarm | None,
    house: House,
    logbook: Logbook,
    witnesses: Sequence[WitnessStatus] = (),
) -> LogView:
    origin, size, root = signed.checkpoint
    found, verification = logbook.verification, None
    if found:
        at, passed = rfc3339(logbook.verified_at_ms), not found.failures
        verification = view_of(VerificationView, asdict(found), at=at, passed=passed)
    return {
        "origin": origin,
        "size": size,
        "root": to_base64(root),
        "checkpoint": signed.note,
        "verifier_key": signed.keys[-1].verifier_key,
        "keys": [{"verifier_key": k.verifier_key, "handover": k.handover} for k in signed.keys],
        "alarm": alarm.reason if alarm else None,
        "restores": [restore_view(restore) for restore in house.restores],
        "verification": verification,
        "witnesses": [_witness_view(each) for each in witnesses],
    }


def _witness_view(status: WitnessStatus) -> WitnessView:
    return {
        "name": status.witness.name,
        "key": str(status.witness.key),
        "size": status.standing.size,
        "time": rfc3339_or_none(status.standing.seen_at_ms),
        "state": status.state,
        "failure": status.standing.cause,
    }
