"""Staff's sign-ins to the dashboard. Each is a stream, named by the hash of its cookie."""

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.house.house import House
from domain.protection.kept_texts import TextKept, TextsErased
from domain.refusals import Unauthenticated


class SignedIn(Event, frozen=True):
    """`key_id` is the staff key's. `master_key_id` is the house's `key_id` at the time."""

    topic = "sign_in.opened"
    key_id: str
    master_key_id: str
    expires_at_ms: int


class SignedOut(Event, frozen=True):
    topic = "sign_in.ended"


class SignInTextKept(TextKept, frozen=True):
    topic = "sign_in.text_kept"


class SignInTextsErased(TextsErased, frozen=True):
    topic = "sign_in.texts_erased"


class SignInsFailed(Event, frozen=True):
    """How many sign-ins one process refused since `since_ms`. Its stream has no other event."""

    topic = "sign_in.failed"
    attempts: int
    since_ms: int


class SignIn(Struct, frozen=True):
    key_id: str
    master_key_id: str
    expires_at_ms: int
    signed_out: bool = False

    def is_live(self, house: House, now_ms: int) -> bool:
        """Whether it is still valid. A new master key or a restore changes `key_id` and ends it.

        A restore must end it because the sign-out may have been in the lost part of the log.
        """
        return (
            not self.signed_out
            and now_ms < self.expires_at_ms
            and self.master_key_id == house.key_id
        )


def evolve(earlier: SignIn | SignInsFailed | None, recorded: Recorded) -> SignIn | SignInsFailed:
    match earlier, recorded.event:
        case None, SignedIn(key_id, master_key_id, expires_at_ms):
            return SignIn(key_id, master_key_id, expires_at_ms)
        case SignIn(signed_out=False) as live, SignedOut():
            return replace(live, signed_out=True)
        case SignIn() as known, SignInTextKept() | SignInTextsErased():
            return known
        case None, SignInsFailed() as failed:
            return failed
    raise BrokenStream(f"sign-in {recorded.stream} cannot have {recorded.event.topic}")


def ended() -> Unauthenticated:
    return Unauthenticated("session-ended", "the sign-in has ended: sign in again")
