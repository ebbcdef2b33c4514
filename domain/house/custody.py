"""The house's events about the log itself: whose keys seal and sign it, and its restores."""

from msgspec import Struct

from domain.events import Event
from domain.text import Grounds


class SigningKey(Struct, frozen=True, forbid_unknown_fields=True):
    """`handover` is a note in which the key before it names this one. A lost key leaves none."""

    verifier_key: str
    handover: str | None = None


class SigningKeyReplaced(Event, frozen=True):
    topic = "house.signing_key_replaced"
    verifier_key: str
    handover: str | None


class MasterKeyReplaced(Event, frozen=True):
    """Seeds are sealed under `key_id` from here on. Pending commitments are then retired."""

    topic = "house.master_key_replaced"
    key_id: str


class LogRestored(Event, frozen=True):
    """The log was put back to an older state, and goes on under a new `origin`.

    It lacks at least `entries_lost` of the entries that `last_checkpoint` covered. Seeds that it
    holds sealed may have been revealed since, so new ones are told from them by a new `key_id`.
    `declaration` is signed, so that nobody can declare a restore with the database alone.
    """

    topic = "house.log_restored"
    origin: str
    last_checkpoint: str | None
    entries_kept: int
    entries_lost: int
    key_id: str
    grounds: Grounds
    declaration: str


class CommitmentsRetired(Event, frozen=True):
    """No commitment sealed under an earlier `key_id` is pending any more."""

    topic = "house.commitments_retired"
    key_id: str


def first_origin(log_id: str) -> str:
    """It is also the name of every key that signs the log."""
    return f"pitledger/{log_id}"


def master_key_of(key_id: str) -> str:
    """After a restore, a key id is the master key's own, a slash, and the restore's."""
    return key_id.partition("/")[0]
