"""Whether an account is frozen or closed, and whose it is."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from domain.events import Event
from domain.refusals import NotNow

Status = Literal["active", "frozen", "closed"]
IMPORTED = "import"


class StandingEvent(Event, frozen=True):
    """Changes the account's status or its person."""


class StatusChanged(StandingEvent, frozen=True):
    """A freeze holds on all of a person's accounts, so a closed account can be frozen too.

    `source` is the account that the change was carried over from, or `import`, or else None.
    """

    topic = "account.status_changed"
    frozen: bool
    closed: bool
    source: str | None


class PersonNamed(StandingEvent, frozen=True):
    """`person` is the operator's opaque id for the human, or None if the account is unlinked."""

    topic = "account.person_named"
    person: str | None


class Standing(Struct, frozen=True):
    frozen: bool = False
    closed: bool = False
    person: str | None = None

    @property
    def status(self) -> Status:
        return status_of(self.frozen, self.closed)

    def after(self, event: StandingEvent) -> "Standing":
        match event:
            case StatusChanged(frozen, closed):
                return replace(self, frozen=frozen, closed=closed)
            case PersonNamed(person):
                return replace(self, person=person)
        return self

    def check_not_closed(self) -> None:
        if self.closed:
            raise NotNow("account-closed", "the account is closed, and can only be paid out")

    def check_not_frozen(self) -> None:
        if self.frozen:
            raise NotNow("account-frozen", "the account is frozen")


def status_of(frozen: bool, closed: bool) -> Status:
    return "frozen" if frozen else "closed" if closed else "active"
