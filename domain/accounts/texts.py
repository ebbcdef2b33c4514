"""What an account knows of its texts beside the log: how many there are, but not their words."""

from msgspec import Struct
from msgspec.structs import replace

from domain.events import Event
from domain.protection.events import ExclusionBegun, LimitSet, Party, RestraintEvent
from domain.protection.kept_texts import ADDRESS, TextKept, TextsErased
from domain.protection.safeguards import Kind, Period

EXCLUSION, STATUS = "exclusion", "status"


class AccountTextKept(TextKept, frozen=True):
    topic = "account.text_kept"


class AccountTextsErased(TextsErased, frozen=True):
    topic = "account.texts_erased"


def purpose_of_limit(kind: Kind, period: Period, party: Party) -> str:
    return f"limit {kind} {period} {party}"


class AccountTexts(Struct, frozen=True):
    count: int = 0
    # By purpose, the digest of the reason that stands, so that a repeated request is recognised.
    reasons: dict[str, str] = {}
    # Format 1 put reasons into the events themselves, where they stay.
    in_log: int = 0
    last_erased: int | None = None

    def after(self, event: AccountTextKept | AccountTextsErased) -> "AccountTexts":
        if isinstance(event, AccountTextsErased):
            return AccountTexts(in_log=self.in_log, last_erased=event.count)
        newest = {} if event.purpose == ADDRESS else {event.purpose: event.digest}
        return replace(self, count=self.count + 1, reasons=self.reasons | newest)

    def after_restraint(self, event: RestraintEvent) -> "AccountTexts":
        """A new limit or exclusion does not inherit the reason of the one before."""
        if isinstance(event, LimitSet):
            purpose = purpose_of_limit(event.kind, event.period, event.requested_by)
        elif isinstance(event, ExclusionBegun):
            purpose = EXCLUSION
        else:
            return self
        reasons = {other: digest for other, digest in self.reasons.items() if other != purpose}
        return replace(self, reasons=reasons, in_log=self.in_log + (event.reason is not None))


def erase(texts: AccountTexts, reason: str) -> list[Event]:
    """The first erasure is recorded even if it finds nothing, to show that it was asked for."""
    is_a_repeat = texts.last_erased is not None and not texts.count
    return [] if is_a_repeat else [AccountTextsErased(texts.count, reason)]
