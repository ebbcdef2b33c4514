"""Who is asking, and whether their key or session is still good."""

from msgspec import Struct, field

from domain.accounts import session
from domain.accounts.account import Account
from domain.accounts.session import Session
from domain.command import Role
from domain.events import Change, Event
from domain.house import sign_in
from domain.house.house import StaffKey
from domain.house.sign_in import SignIn
from domain.refusals import Forbidden, Unauthenticated
from infra.runner.work import Work
from infra.system.ids import (
    SESSION_TOKEN_PREFIX,
    STAFF_KEY_PREFIX,
    derived_id,
    hash_of,
    new_request_id,
)


class Caller(Struct, frozen=True):
    """Who made a request. `id` names a player or staff key; `sign_in` a staff cookie's sign-in."""

    role: Role
    id: str | None = None
    session: str | None = None
    sign_in: str | None = None

    @property
    def player(self) -> str | None:
        return self.id if self.role == "player" else None

    def as_player(self) -> str:
        if self.player is None:
            raise Forbidden("only a player may play")
        return self.player

    def as_staff(self) -> str:
        """The id of the caller's staff key."""
        if self.id is None or self.player:
            raise Forbidden("this takes a staff key")
        return self.id

    def may_see(self, player: str) -> bool:
        return self.role != "player" or self.id == player


class Confirmation:
    """Whether the store itself, and not only the cache, has found a caller's credential good."""

    is_made = False


class Call(Struct, frozen=True):
    caller: Caller
    request_id: str = field(default_factory=new_request_id)
    idempotency_key: str | None = None
    confirmation: Confirmation | None = None

    def note_confirmed(self) -> None:
        if self.confirmation:
            self.confirmation.is_made = True


THE_HOUSE = Caller("house")
THE_CONSOLE = Caller("console")


def session_id_of(token: str) -> str:
    return derived_id("session", token)


async def identify(work: Work, secret: str) -> Caller:
    if secret.startswith(SESSION_TOKEN_PREFIX):
        if found := await work.find(Session, session_id_of(secret)):
            await _use(work, found)
            return Caller("player", found.player, found.id)
    elif secret.startswith(STAFF_KEY_PREFIX):
        house = await work.house()
        if key_id := house.key_ids_by_hash.get(hash_of(secret)):
            return Caller(_unrevoked(house.keys[key_id]).role, key_id)
    raise _unknown()


async def check_credential(work: Work, caller: Caller) -> None:
    """Refuses a revoked or ended credential. Reading it here makes the commit check it again."""
    if caller.session:
        found = await work.find(Session, caller.session)
        if found is None:
            raise _unknown()
        work.record(Change(found.id, await _use(work, found)))
    elif caller.id:
        key = (await work.house()).keys.get(caller.id)
        if key is None:
            raise _unknown()
        _unrevoked(key)
        if caller.sign_in:
            await live_sign_in(work, caller.sign_in)


async def _use(work: Work, found: Session) -> list[Event]:
    account = await work.find(Account, found.player)
    if account and account.standing.closed:
        raise Unauthenticated("session-ended", "the session has ended: the account is closed")
    return session.use(found, work.now_ms)


async def live_sign_in(work: Work, sign_in_id: str) -> SignIn:
    found = await work.find(SignIn, sign_in_id)
    if found is None or not found.is_live(await work.house(), work.now_ms):
        raise sign_in.ended()
    return found


def _unrevoked(key: StaffKey) -> StaffKey:
    if key.revoked_at_ms is not None:
        raise Unauthenticated("key-revoked", "the key has been revoked")
    return key


def _unknown() -> Unauthenticated:
    return Unauthenticated("unauthenticated", "the key or token is not known")
