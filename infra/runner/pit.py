"""Runs commands and reads against the event log, with optimistic concurrency.

Commands decide from cached state. An append carries the version of every stream that was read, and
the store checks them. A refusal, an error or a read has the same versions confirmed first. If one
differs, the cache is corrected and the command is decided again.
"""

import asyncio
import hashlib
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.aggregates import State
from domain.command import CommandRecorded, Touched
from domain.events import Recorded
from domain.house.house import HOUSE, House
from domain.refusals import BadInput, Refusal, Unauthenticated
from domain.rounds.round import Round
from infra.config.settings import Settings
from infra.keys.master_keys import MasterKeys
from infra.runner.cache import StreamCache
from infra.runner.callers import Call, Caller, check_credential, identify
from infra.runner.contention import Contention
from infra.runner.queues import StreamQueues
from infra.runner.steady_clock import SteadyClock
from infra.runner.wallet_dues import record_wallet_dues
from infra.runner.work import Outcome, Work
from infra.runner.writer import Commit, Writer
from infra.stores.casino import Casino, Stream
from infra.stores.codec import SNAPSHOTS
from infra.stores.store import Reconnected, Stale, Versions
from infra.system.errors import Unavailable
from infra.system.ids import Clock, derived_id, new_id
from infra.wallets.connections import Connections

T = TypeVar("T")
S = TypeVar("S", bound=State)
OnStale = Callable[[Versions], None]

MOST_ATTEMPTS = 40
SNAPSHOT_INTERVAL = 256


class Command(Struct, frozen=True):
    """Describes a command to the pit. Commands with the same `stream` run one at a time.

    `terms` are its arguments, whose fingerprint exposes an idempotency key reused for another
    request. Fingerprints are stored for good, so omit a later field while it has its default.
    Text that can be erased stays out of them, or it could be guessed from the fingerprint.
    `format_1_terms` are then the terms with that text, so that an old record still matches.
    """

    name: str
    stream: str
    terms: object = None
    player: str | None = None
    format_1_terms: object = None

    def fingerprint(self) -> str:
        return hashlib.sha256(msgspec.json.encode((self.name, self.terms))).hexdigest()[:16]

    def has_fingerprint(self, recorded: str | None) -> bool:
        as_in_format_1 = replace(self, terms=self.format_1_terms or self.terms)
        return recorded in (self.fingerprint(), as_in_format_1.fingerprint())


class Pit:
    """The command runner: it decides commands on cached state and commits their events.

    `execute` runs a command. Use a pit from one event loop only. There are four ways to read:

    - `read` checks the credential, confirms with the store, and keeps a player's session alive.
    - `read_passively` does the same, but does not keep the session alive.
    - `read_unconfirmed` checks no credential and trusts the cache, so its result may be stale.
    - `identify` is an unconfirmed read that finds the caller for a key or session token.
    """

    def __init__(
        self, casino: Casino, master_keys: MasterKeys, settings: Settings, clock: Clock
    ) -> None:
        self.casino = casino
        self.master_keys = master_keys
        self.settings = settings
        self.clock = clock
        self.wallets = Connections(settings.wallet_settings())
        # By wallet, so that the players who wait for a slow one fill no queue but its own.
        self.wallet_queues = defaultdict[str, StreamQueues](StreamQueues)
        self._cache = StreamCache(casino)
        self._contention = Contention(self._cache)
        self._queues = StreamQueues()
        self._writer = Writer(casino)

    def report_to(
        self, on_depth: Callable[[int], None], on_batch: Callable[[int, float], None]
    ) -> None:
        """Sets the metrics callbacks: commands waiting, and each batch's commands and seconds."""
        self._queues.on_depth, self._writer.on_batch = on_depth, on_batch

    async def close(self) -> None:
        await self.wallets.close()
        await self._writer.close()

    def is_failing_to_write(self) -> bool:
        return self._writer.is_failing()

    async def check_ready(self) -> None:
        """Raises Unavailable if a bet would. It takes a bet's steps, but appends no events."""

        async def attempt(work: Work) -> None:
            house = await work.house()
            await self._confirm(work)
            self.master_keys.seal_new_seed(house.key_id)
            await self._writer.commit(Commit([], {}, work.epoch))

        if self.is_failing_to_write():
            raise Unavailable("store-unavailable", "the log is not taking commands")
        await self._retry_until_current(attempt)

    async def identify(self, secret: str) -> Caller:
        return await self.read_unconfirmed(lambda work: identify(work, secret))

    async def read_passively(self, caller: Caller, look: Callable[[Work], Awaitable[T]]) -> T:
        """Like `read`, but does not count as activity, so the caller's session can still idle."""

        async def attempt(work: Work) -> T:
            await check_credential(work, caller)
            found = await look(work)
            await self._confirm(work)
            return found

        return await self._retry_until_current(attempt)

    def evict(self, stream_id: str) -> None:
        """Drops a stream from the cache, so that its next use loads it from the store."""
        self._cache.forget([stream_id])

    async def read_unconfirmed(self, look: Callable[[Work], Awaitable[T]]) -> T:
        """Reads the cache without confirming it. Use it only where a later step checks again."""
        return await self._retry_until_current(look)

    async def find_unconfirmed(self, kind: type[S], stream_id: str) -> S | None:
        """Like `read_unconfirmed` of one stream, and faster. Use it for what never changes."""
        self._cache.epoch()
        if (stream := self._cache.known(stream_id)) and isinstance(stream.state, kind):
            return stream.state
        return await self.read_unconfirmed(lambda work: work.find(kind, stream_id))

    async def read(self, call: Call, look: Callable[[Work], Awaitable[T]]) -> T:
        async def attempt(work: Work) -> T:
            await check_credential(work, call.caller)
            found = await look(work)
            if work.events:
                # The only event marks the session as used. Appending it also confirms the read.
                await self._commit(work, call, Command("session.use", ""))
            else:
                await self._confirm(work)
            return found

        return await self._run_for(call, attempt)

    async def execute(
        self, call: Call, command: Command, decide: Callable[[Work], Awaitable[None]]
    ) -> Outcome:
        key = call.idempotency_key
        record_id = derived_id("command", call.caller.id or "", key) if key else None
        # Most keys are new, so the record is loaded only once the store has said that it exists.
        is_repeat = False

        def on_stale(heads: Versions) -> None:
            nonlocal is_repeat
            is_repeat |= record_id in heads
            if command.stream in heads:
                self._contention.note_stale(command.stream)

        async def attempt(work: Work) -> Outcome:
            await check_credential(work, call.caller)
            if record_id:
                if is_repeat and (earlier := await work.find(CommandRecorded, record_id)):
                    return await self._repeat(work, command, earlier)
                work.seen[record_id] = 0
            await decide(work)
            await record_wallet_dues(work)
            if work.first_step:
                keyless = Call(call.caller, call.request_id)
                return await self._commit(work, keyless, replace(command, name=work.first_step))
            if work.events or record_id:
                return await self._commit(work, call, command, record_id)
            await self._confirm(work)
            return Outcome(_touched(work, call.caller), replayed=False)

        await self._queues.enter(command.stream)
        try:
            if command.stream in self._contention and not self.is_failing_to_write():
                await self._contention.read_ahead(command.stream, call.caller.session)
            return await self._run_for(call, attempt, on_stale)
        except Unavailable as error:
            if error.code == "store-unavailable":
                self._queues.note_outage(command.stream)
            raise
        finally:
            self._queues.leave(command.stream)

    async def _run_for(
        self, call: Call, attempt: Callable[[Work], Awaitable[T]], on_stale: OnStale | None = None
    ) -> T:
        """The attempt checks the credential first, so a result or a later refusal confirms it."""
        try:
            result = await self._retry_until_current(attempt, on_stale)
        except Refusal as refusal:
            if not isinstance(refusal, Unauthenticated | Unavailable):
                call.note_confirmed()
            raise
        call.note_confirmed()
        return result

    async def _retry_until_current(
        self, attempt: Callable[[Work], Awaitable[T]], on_stale: OnStale | None = None
    ) -> T:
        for tries in range(MOST_ATTEMPTS):
            work = Work(self._cache, now_ms=0)
            try:
                try:
                    await self._set_time(work)
                    return await attempt(work)
                except Unavailable as error:
                    self._cache.forget(recorded.stream for recorded in work.events)
                    if error.code in ("master-key-missing", "wallet-unavailable"):
                        # Another server may have run the command already, or made it needless.
                        await self._confirm(work)
                    raise
                except (Stale, Reconnected):
                    raise
                except Exception:
                    # A stale cache can cause a false refusal or error, so confirm before raising.
                    # Once the events are submitted they may be stored, so never decide again.
                    if not work.submitted:
                        await self._confirm(work)
                    raise
            except Stale as stale:
                if on_stale:
                    on_stale(stale.heads)
                await self._cache.correct(stale.heads)
            except Reconnected:
                pass
            if tries > 1:
                # Other servers want the same stream. A random delay stops repeated collisions.
                await asyncio.sleep(random.uniform(0, 0.002 * tries))
        raise Unavailable("contended", "other commands kept changing the same account")

    async def _set_time(self, work: Work) -> None:
        """Sets the time, after any accepted clock step. A later step then forces a retry."""
        if isinstance(self.clock, SteadyClock) and (house := await work.find(House, HOUSE)):
            self.clock.follow(house.clocks)
        work.now_ms = self.clock()

    async def _confirm(self, work: Work) -> None:
        if work.seen and (heads := await asyncio.to_thread(self.casino.stale, work.seen)):
            raise Stale(heads)
        if work.epoch != self._cache.epoch():
            raise Reconnected

    async def _repeat(self, work: Work, command: Command, earlier: CommandRecorded) -> Outcome:
        if not command.has_fingerprint(earlier.fingerprint):
            raise BadInput(
                "Idempotency-Key", "was already used for another request", "idempotency-key-reused"
            )
        await self._confirm(work)
        streams = [
            (await asyncio.to_thread(self.casino.load, stream, version), added)
            for stream, version, added in earlier.streams
        ]
        return Outcome(streams, replayed=True)

    async def _commit(
        self, work: Work, call: Call, command: Command, record_id: str | None = None
    ) -> Outcome:
        caller, touched = call.caller, _touched(work, call.caller)
        record_id = record_id or new_id(work.now_ms)
        record = CommandRecorded(
            work.recorded_as or command.name,
            caller.role,
            caller.id,
            None if caller.player else command.player,
            caller.session,
            call.request_id,
            command.fingerprint() if call.idempotency_key else None,
            tuple([Touched(stream.id, stream.version, added) for stream, added in touched]),
        )
        work.seen[record_id] = 0
        snapshots = [
            stream
            for stream, added in touched
            if stream.version % SNAPSHOT_INTERVAL < added and type(stream.state) in SNAPSHOTS
        ]
        events = [Recorded(record_id, 1, work.now_ms, record), *work.events]
        work.submitted = True
        await self._writer.commit(
            Commit(events, work.seen, work.epoch, snapshots, texts=work.texts)
        )
        for stream, _ in touched:
            if type(stream.state) is Round and stream.state.ending:
                self._cache.forget([stream.id])
            else:
                self._cache.put(stream, work.epoch)
        if command.stream in self._contention:
            self._contention.note_changed(command.stream, [s.id for s, added in touched if added])
        return Outcome(touched, replayed=False)


def _touched(work: Work, caller: Caller) -> list[tuple[Stream, int]]:
    """Each stream used and its count of new events, less a house or session that was only read."""
    return [
        (stream, added)
        for stream in work.streams.values()
        if (added := stream.version - work.seen[stream.id])
        or (stream.version and stream.id not in (HOUSE, caller.session))
    ]
