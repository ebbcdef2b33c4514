"""Checks that no limit is loosened, and no exclusion ended, before its time."""

from msgspec.structs import replace

from domain.protection.events import ExclusionEnded, LimitSet
from domain.protection.restraints import Restraints
from domain.protection.safeguards import DAY_MS
from domain.text import moment
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry


def check_change(context: CheckContext, entry: Entry, before: Restraints) -> None:
    event, fault = entry.event, None
    if isinstance(event, LimitSet):
        if not (event.requested_by == "player" and context.is_by_player(entry.stream)):
            context.require_protector(entry)
        fault = _fault_in_limit(context, event, before, entry.at_ms)
    elif isinstance(event, ExclusionEnded):
        running = before.exclusion_at(entry.at_ms)
        if running and entry.at_ms < (term_ms := running.terms.until_ms):
            fault = f"the exclusion is ended before its term is over, at {moment(term_ms)}"
    if fault:
        context.fail(entry, fault)


def _fault_in_limit(
    context: CheckContext, new: LimitSet, before: Restraints, now_ms: int
) -> str | None:
    last = before.limit(new.kind, new.period, new.requested_by)
    if last and replace(last, reason=new.reason) == new:
        # Only the reason is new, so a wait that is running goes on.
        return None
    in_force = last.in_force(now_ms) if last else None
    if new.before != in_force:
        return f"the limit in force is stated as {new.before}, but was {in_force}"
    if in_force is None or (new.after is not None and new.after <= in_force):
        return "a tighter limit does not hold at once" if new.waits(now_ms) else None
    if new.needs_confirmation:
        # `consent` checks the wait and the confirmation.
        return None
    if (new.waits_until_ms or 0) < now_ms + DAY_MS:
        return "the limit is loosened without its wait of 24 hours"
    # An import keeps to the terms that it read as it began, which a server may have changed since.
    is_imported = context.command is not None and context.command.role == "console"
    if new.requested_by == "player" and context.house.terms.confirm_raised_limits:
        return None if is_imported else "the limit is loosened without awaiting the player's word"
    return None
