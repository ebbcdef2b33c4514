"""The house's events about the log itself: whose keys seal and sign it, and its restores."""

from msgspec import Struct

from domain.events import Event
from domain.text import Grounds


class SigningKey(Struct, frozen=True, forbid_unknown_fields=True):
    """A key that signs the log. `handover` is the previous key's note naming it, unless lost."""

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
    """The log was restored to an older state, and continues under a new `origin`.

    It lacks at least `entries_lost` of the entries that `last_checkpoint` covered. Its sealed seeds
    may have been revealed in the lost part, so new seeds get a new `key_id`. `declaration` is
    signed, so that access to the database is not enough to declare a restore.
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
    """The log's name before any restore, which is also the name of every key that signs it."""
    return f"pitledger/{log_id}"


def master_key_of(key_id: str) -> str:
    """Strips the `/suffix` that a restore adds to a key id, leaving the master key's own id."""
    return key_id.partition("/")[0]
