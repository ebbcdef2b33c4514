"""What `pitledger verify` says, as JSON and in words."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from api.views.restores import restore_view
from api.views.verdict_listings import dated_view, listings_lines, listings_view
from domain.games.events import CardDrawn
from domain.house.custody import LogRestored
from domain.rounds.round import Round, RoundEnded
from domain.text import LONGEST_REASON
from domain.times import rfc3339
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import to_base64
from projections.verifier.day_totals import ListedCorrection
from projections.verifier.entries import safe_to_print
from projections.verifier.examination import Examination
from projections.verifier.findings import described
from projections.verifier.verdict import Verdict
from projections.verifier.voids import VoidedRound


def verdict_view(verdict: Verdict, since: str | None) -> dict[str, Any]:
    (origin, size, root), trust = verdict.checkpoint, verdict.trust
    view: dict[str, Any] = {
        "verified": not verdict.failure_count,
        "subject": verdict.subject,
        "origin": origin,
        "entries": size,
        "root": to_base64(root),
        "signer": str(trust.keys[-1]) if trust.keys else None,
        "signer_confirmed": trust.confirmed,
        "since": Checkpoint.read(since).size if since else None,
        "resumed_at": verdict.resumed_at,
        "failure_count": verdict.failure_count,
        "failures": msgspec.to_builtins(verdict.failures),
        "later_release": msgspec.to_builtins(verdict.later),
    }
    if found := verdict.examination:
        view |= {
            "rounds": found.rounds,
            "open_rounds": found.open_rounds,
            "closed_days": found.closed_days,
            "retired_commitments": found.retired_commitments,
            "restores": [restore_view(each) for each in found.house.restores]
            if found.house
            else [],
            "clock_corrections": [_correction_view(each) for each in found.corrections],
            "notes": found.notes,
            "voided_count": found.voided_count,
            "voided": [dated_view(each) for each in found.voided],
            **listings_view(found),
        }
    if round_ := verdict.round:
        view["round"] = {"id": round_.id, "game": round_.opening.game, "status": round_.status}
    return view


def verdict_lines(verdict: Verdict, since: str | None) -> Iterator[str]:
    origin, size, root = verdict.checkpoint
    yield f"Log {origin}, {size:,} entries, root {to_base64(root)}"
    yield from _signer_lines(verdict)
    if verdict.examination:
        yield from _log_lines(verdict.examination)
    elif origin.count("/") > 1:
        yield "RESTORED: this log was put back to an older state. Its export says what was lost."
    if verdict.round:
        yield from _round_lines(verdict.round)
    for failure in verdict.failures:
        yield f"FAILED {described(failure)}"
    if unshown := verdict.failure_count - len(verdict.failures):
        yield f"…and {_many(unshown, 'more failure')}."
    if verdict.later:
        yield f"Not checked in full from {described(verdict.later)}."
        yield "That entry is signed, and was written by a later release."
    if verdict.failure_count:
        yield f"NOT VERIFIED: {verdict.failure_count:,} of the checks failed."
        return
    if known := verdict.resumed_at:
        yield f"The log extends the {known:,} entries verified before, by {size - known:,}."
    if verdict.examination:
        but = ", as far as they were checked" if verdict.examination.not_checked else ""
        yield f"The controls held{but}: limits, exclusions, switches, deadlines, roles, approvals."
    if since:
        yield f"The log extends your checkpoint of {Checkpoint.read(since).size:,} entries."
    yield _ALL_IS_WELL[verdict.subject]


_ALL_IS_WELL = {
    "receipt": "Verified: the round is in the signed log, and follows from its seeds and rules.",
    "export": "Verified: the signature, the tree, every round, every balance and every closed day.",
    "store": "Verified: the signature, the tree, every round, balance and closed day,"
    " the projections and the snapshots.",
}


def _signer_lines(verdict: Verdict) -> Iterator[str]:
    trust = verdict.trust
    if trust.failures:
        return
    yield f"Signed by {trust.keys[-1]}"
    if not trust.confirmed:
        yield "The signer is unconfirmed: anyone can make a key. Give the operator's with --key."
    elif trust.through:
        yield "That is not the key that you gave, but one to which it handed over."


def _log_lines(found: Examination) -> Iterator[str]:
    yield (
        f"{_many(found.rounds, 'round')}, with {found.open_rounds:,} open and"
        f" {found.voided_count:,} voided; {_many(found.closed_days, 'closed day')}"
    )
    for restore in found.house.restores if found.house else ():
        kept, reason = restore.entries_kept, restore.grounds.reason
        yield f"RESTORED to {kept:,} entries; {loss_in_words(restore)}: {reason}"
    for correction in found.corrections:
        yield from _correction_lines(correction)
    for note in found.notes:
        yield f"Note: {note}"
    if found.retired_commitments:
        yield f"Retired with their key: {_many(found.retired_commitments, 'unused commitment')}."
    for void in found.voided:
        yield from _void_lines(void)
    if unshown := found.voided_count - len(found.voided):
        yield f"…and {_many(unshown, 'more voided round')}."
    yield from listings_lines(found)


def _many(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def loss_in_words(restore: LogRestored) -> str:
    cited = (restore.last_checkpoint or "").split("\n")
    if len(cited) < 3:
        return "no earlier checkpoint was at hand, so the loss is unknown"
    lost = f"at least {restore.entries_lost:,}" if restore.entries_lost else "none"
    return f"of the {cited[1]} entries in the last checkpoint at hand, it lost {lost}"


def _correction_lines(correction: ListedCorrection) -> Iterator[str]:
    event = correction.event
    reopened = f"{event.first_day} to {event.last_annulled}" if event.last_annulled else "no day"
    yield (
        f"CLOCK CORRECTED at {rfc3339(correction.at_ms)} by {correction.by}, which reopened"
        f" {reopened} and booked the commands from {event.first_day} on again:"
        f" {safe_to_print(event.grounds.reason, LONGEST_REASON)}"
    )


def _correction_view(correction: ListedCorrection) -> dict[str, Any]:
    event = correction.event
    return {
        "entry": correction.index,
        "at": rfc3339(correction.at_ms),
        "by": correction.by,
        "reason": event.grounds.reason,
        "approval_reference": event.grounds.approval_reference,
        "first_day": event.first_day.isoformat(),
        "last_annulled": event.last_annulled and event.last_annulled.isoformat(),
        "annulled": [
            {"day": closed.day.isoformat(), "totals": [asdict(each) for each in closed.totals]}
            for closed in correction.annulled
        ],
    }


def _void_lines(void: VoidedRound) -> Iterator[str]:
    when = "while open" if void.was_open else "after it was settled"
    yield (
        f"Voided {when}: round {void.id}, {void.game}, at {rfc3339(void.at_ms)}"
        f" by {void.voided_by}: {void.reason}"
    )
    if void.would_have_paid is not None:
        hands = "; ".join(f"{hand}: {' '.join(cards)}" for hand, cards in void.hands.items())
        yield (
            f"  it would have dealt {hands} (next: {' '.join(void.next_cards)}), and paid"
            f" {void.would_have_paid} on {void.would_have_staked} staked, in minor units"
            f" of {void.currency}"
        )


def _round_lines(round_: Round) -> Iterator[str]:
    opening, ending = round_.opening, round_.ending
    yield f"Round {round_.id}, {opening.game}, {round_.status}"
    yield f"Commitment {opening.seed.commitment}, client seed {opening.client_seed}"
    drawn = sum(isinstance(event, CardDrawn) for event in round_.events())
    if isinstance(ending, RoundEnded):
        money = (
            f"staked {ending.staked} and paid {ending.paid} in minor units of {opening.currency}"
        )
        yield f"{drawn} cards; {'the table ' if opening.table else ''}{money}"
    if not all(taken.echoed for taken in round_.seats()):
        yield "A bet did not echo the commitment, so nothing shows that its player had seen it."
