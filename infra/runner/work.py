"""One attempt at a command: the streams it has seen, and the events it would add."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from domain.accounts.account import Account
from domain.aggregates import State, evolve
from domain.events import Change, Event, Recorded
from domain.house.house import HOUSE, House
from domain.protection.kept_texts import TextKept
from domain.refusals import NotFound
from infra.runner.cache import StreamCache
from infra.stores.casino import Stream
from infra.stores.texts import KeptText, TextChanges
from infra.system.ids import is_id

S = TypeVar("S", bound=State)

_NAMES_IN_ERRORS = {"Account": "player"}


class Work:
    """A unit of work: the streams that one attempt has read, and the events that it would add.

    Nothing in it reaches the cache or other commands until the writer has made it durable.
    """

    def __init__(self, cache: StreamCache, now_ms: int) -> None:
        self.now_ms = now_ms
        self.epoch = cache.epoch()
        self.seen: dict[str, int] = {}
        self.streams: dict[str, Stream] = {}
        self.events: list[Recorded] = []
        # The writer has been given the events, and may have stored them.
        self.submitted = False
        # Set if the events only prepare the command. They are recorded under this name, and leave
        # its idempotency key unused.
        self.first_step: str | None = None
        # Set if the command is recorded under another name than it was asked under.
        self.recorded_as: str | None = None
        self.texts: TextChanges | None = None
        self._cache = cache

    async def find(self, kind: type[S], stream_id: str) -> S | None:
        stream = self.streams.get(stream_id)
        if stream is None:
            if (stream := self._cache.known(stream_id)) is None:
                if not is_id(stream_id):
                    return None
                stream = await self._cache.get(stream_id)
            self.streams[stream_id], self.seen[stream_id] = stream, stream.version
        return stream.state if isinstance(stream.state, kind) else None

    async def get(self, kind: type[S], stream_id: str) -> S:
        if (stream := self.streams.get(stream_id)) and isinstance(stream.state, kind):
            return stream.state
        state = await self.find(kind, stream_id)
        if state is None:
            raise NotFound(_NAMES_IN_ERRORS.get(kind.__name__, kind.__name__.lower()))
        return state

    def states_of(self, kind: type[S]) -> list[S]:
        return [each.state for each in self.streams.values() if isinstance(each.state, kind)]

    async def house(self) -> House:
        return await self.get(House, HOUSE)

    def record(self, *changes: Change) -> None:
        """Applies events and queues them for the commit. A stream not read first must be new."""
        for stream_id, events in changes:
            if not events:
                continue
            stream = self.streams.get(stream_id) or Stream(stream_id)
            self.seen.setdefault(stream_id, 0)
            version, state = stream.version, stream.state
            for event in events:
                version += 1
                recorded = Recorded(stream_id, version, self.now_ms, event)
                state = evolve(state, recorded)
                self.events.append(recorded)
            self.streams[stream_id] = Stream(stream_id, version, state)

    async def rehearse(self, decide: Callable[["Work"], Awaitable[None]]) -> None:
        """Runs a decision only for its refusals. The commit still checks what it read."""
        trial = Work(self._cache, self.now_ms)
        try:
            await decide(trial)
        finally:
            self.seen.update(trial.seen | self.seen)

    def keep_text(
        self, event: Callable[[str, str], TextKept], stream_id: str, purpose: str, text: str
    ) -> None:
        """Keeps a text beside the log, in the command's transaction, and records its digest."""
        new, (erased, kept) = KeptText.salted(stream_id, text), self.texts or TextChanges()
        self.record(Change(stream_id, [event(purpose, new.digest)]))
        self.texts = TextChanges(erased, [*kept, new])

    def erase_texts(self, stream_id: str, events: list[Event]) -> None:
        """Erases all of a stream's texts, in the transaction of the events that say so."""
        erased, kept = self.texts or TextChanges()
        self.record(Change(stream_id, events))
        others = [each for each in kept if each.stream != stream_id]
        self.texts = TextChanges([*erased, stream_id], others)


class Outcome:
    """The streams as a command left them. The command's answer is built from these alone."""

    def __init__(self, streams: Iterable[tuple[Stream, int]], *, replayed: bool) -> None:
        self._streams = list(streams)
        self.replayed = replayed

    def state_of(self, kind: type[S], stream_id: str | None = None) -> S:
        for stream, _ in self._streams:
            if isinstance(stream.state, kind) and stream_id in (None, stream.id):
                return stream.state
        raise LookupError(f"the command used no such {kind.__name__}")

    def streams(self) -> list[Stream]:
        return [stream for stream, _ in self._streams]

    def with_wallet_balance(self, player: str, balance: int | None) -> "Outcome":
        """Adds what the player's wallet said after the command, if it said anything."""

        def shown(stream: Stream) -> Stream:
            if stream.id == player and balance is not None and isinstance(stream.state, Account):
                return Stream(stream.id, stream.version, stream.state.with_wallet_balance(balance))
            return stream

        streams = ((shown(stream), added) for stream, added in self._streams)
        return Outcome(streams, replayed=self.replayed)

    def changed(self, stream_id: str) -> bool:
        return any(added for stream, added in self._streams if stream.id == stream_id)

    def created(self, kind: type[State]) -> bool:
        return any(
            isinstance(stream.state, kind) and stream.version == added
            for stream, added in self._streams
        )
