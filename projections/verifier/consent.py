"""Checks that what needs the player's word had it, and had it no sooner than its terms allow."""

from msgspec import Struct

from domain.command import Role
from domain.protection.events import (
    ExclusionAdded,
    ExclusionBegun,
    ExclusionEnded,
    LimitConfirmed,
    LimitSet,
    RealityCheckChosen,
    ReturnRequested,
)
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry

_DAY_MS = 86_400_000


class _Awaited(Struct, array_like=True):
    """By kind and period, each raise's old amount, new amount and wait. Then a self-exclusion's."""

    raises: dict[str, tuple[int | None, int | None, int | None]] = {}
    term_ends_ms: int | None = None
    return_wait_ms: int = 0
    returns_at_ms: int = 0


class Consents:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._awaited = context.scratch.table(_Awaited)

    def follow(self, entry: Entry) -> None:
        match event := entry.event:
            case LimitSet(requested_by="player"):
                self._follow_limit(entry, event)
            case LimitConfirmed():
                self._check_confirmation(entry, event)
            case ExclusionBegun() | ExclusionAdded() if event.indefinite and event.return_wait_ms:
                awaited = self._of(entry)
                awaited.term_ends_ms = max(event.until_ms, awaited.term_ends_ms or 0)
                awaited.return_wait_ms = event.return_wait_ms
            case ReturnRequested():
                self._check_return(entry, event)
            case ExclusionEnded() if ending := self._awaited.get(entry.stream):
                if ending.term_ends_ms is not None or entry.at_ms < ending.returns_at_ms:
                    self._context.fail(entry, "the player had not asked to return and waited")
            case RealityCheckChosen():
                self._context.require_role(entry, "player", "operator")

    def _of(self, entry: Entry) -> _Awaited:
        if (awaited := self._awaited.get(entry.stream)) is None:
            self._awaited.put(entry.stream, awaited := _Awaited())
        return awaited

    def _follow_limit(self, entry: Entry, event: LimitSet) -> None:
        name, asked = f"{event.kind} {event.period}", (event.before, event.after)
        if event.needs_confirmation:
            raises, terms = self._of(entry).raises, (*asked, event.waits_until_ms)
            if raises.get(name) != terms and (event.waits_until_ms or 0) < entry.at_ms + _DAY_MS:
                self._context.fail(entry, "a raised limit must wait 24 hours")
            raises[name] = terms
        elif awaited := self._awaited.get(entry.stream):
            awaited.raises.pop(name, None)

    def _check_confirmation(self, entry: Entry, event: LimitConfirmed) -> None:
        context = self._context
        context.require_role(entry, "player", "operator")
        asked = self._of(entry).raises.pop(f"{event.kind} {event.period}", None)
        if asked != (event.before, event.after, event.waited_until_ms):
            context.fail(entry, "no such change of limit awaited confirmation")
        elif entry.at_ms < event.waited_until_ms:
            context.fail(entry, "the limit is confirmed before its wait is over")

    def _check_return(self, entry: Entry, event: ReturnRequested) -> None:
        context, awaited = self._context, self._of(entry)
        roles: tuple[Role, ...] = ("admin", "console") if event.grounds else ("player", "operator")
        context.require_role(entry, *roles)
        if awaited.term_ends_ms is None:
            context.fail(entry, "no self-exclusion awaited a request to return")
        elif entry.at_ms < awaited.term_ends_ms:
            context.fail(entry, "the return is asked for before the self-exclusion's term is over")
        elif event.returns_at_ms < entry.at_ms + awaited.return_wait_ms:
            context.fail(entry, "the player returns before the wait is over")
        awaited.term_ends_ms, awaited.returns_at_ms = None, event.returns_at_ms
