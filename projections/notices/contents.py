"""Fills in each notice's `data`. Every field is named here, so nobody's free text can slip in."""

from datetime import date

from msgspec.structs import asdict

from domain.accounts import account
from domain.accounts.standing import StatusChanged, status_of
from domain.events import Event
from domain.house.alert_board import AlertEvent
from domain.house.custody import LogRestored
from domain.house.days import ClockCorrected, DayClosed
from domain.protection import events as protection
from domain.times import rfc3339
from projections.notices.facts import Facts
from projections.notices.finding import Source
from projections.storage.rows import Row


def data_of(source: Source, facts: Facts) -> Row:
    """Raises KeyError if the projections lack what the event refers to."""
    match event := source.recorded.event:
        case DayClosed(day, totals) if source.part:
            sums = totals[source.part - 1]
            ggr = sums.staked - sums.paid + sums.corrections
            return {"day": day.isoformat(), **asdict(sums), "ggr": ggr}
        case DayClosed(day):
            return {"day": day.isoformat()}
        case ClockCorrected():
            return {"first_day": _day(event.first_day), "last_annulled": _day(event.last_annulled)}
        case AlertEvent(alert, about):
            fields = asdict(about)
            external_id = about.player and facts.players[about.player]["external_id"]
            since = _time(fields.pop("since_ms"))
            return {"alert": alert, **fields, "external_id": external_id, "since": since}
        case LogRestored(entries_lost=lost):
            return {"entries_lost": lost}
    own = _of_money(source, facts) or _of_restraint(event, source.recorded.at_ms)
    return facts.players[source.recorded.stream] | own


def _of_money(source: Source, facts: Facts) -> Row | None:
    player = source.recorded.stream
    match event := source.recorded.event:
        case account.Paid(round=round_, ending=account.RoundTotals() as totals):
            day = _booked(facts.seats[round_, player], "ended_day")
            ggr = totals.staked - totals.paid
            return {"round": round_, **asdict(totals), "ggr": ggr, "day": day}
        case account.RoundUndone(round=round_, was_open=was_open):
            seat = facts.seats[round_, player]
            return _fields(event, "round", "game", "staked", "paid") | {
                "ggr": 0 if was_open else event.paid - event.staked,
                "day": _booked(seat, "voided_day"),
                "was_settled": not was_open,
                "settled_day": None if was_open else _booked(seat, "ended_day"),
            }
        case account.PaymentBegun() | account.PaymentCompleted() | account.PaymentDropped():
            return _payment_step(event, facts.payments[event.payment])
        case account.PaymentUndone() | account.PaymentRedone():
            after = facts.payment_after(source, event.payment)
            return _payment_step(event, facts.payments[event.payment]) | {
                "payment_amount": after.terms.amount,
                "reversed": after.reversed,
                "debt_change": event.debt,
            }
        case account.Adjusted():
            return _fields(event, "amount", "corrects", "balance")
    return None


def _of_restraint(event: Event, at_ms: int) -> Row:
    match event:
        case StatusChanged(frozen, closed):
            status = status_of(frozen, closed)
            return {"status": status, **_fields(event, "frozen", "closed", "source")}
        case protection.LimitSet():
            terms = _fields(event, "kind", "period", "requested_by", "before", "after")
            when = "may_confirm_at" if event.needs_confirmation else "takes_effect_at"
            return terms | {when: rfc3339(event.waits_until_ms or at_ms)}
        case protection.LimitConfirmed():
            terms = _fields(event, "kind", "period", "before", "after")
            return terms | {"requested_by": "player", "takes_effect_at": rfc3339(at_ms)}
        case protection.ExclusionBegun():
            return {"origin": event.requested_by, **_exclusion(event), "source": None}
        case protection.ExclusionAdded():
            return {"origin": event.origin, **_exclusion(event), "source": event.source}
        case protection.ReturnRequested():
            return {"returns_at": rfc3339(event.returns_at_ms), **_fields(event, "stays_excluded")}
        case protection.ExclusionEnded():
            return {"since": rfc3339(event.since_ms)}
        case protection.ExclusionWithdrawn():
            return _term(event.indefinite, event.until_ms) | {
                "left_indefinite": event.left_indefinite,
                "left_until": _time(event.left_until_ms),
            }
    raise TypeError(f"{event.topic} gives no notice")


def _payment_step(event: Event, terms: Row) -> Row:
    return _fields(event, "payment", "direction", "amount", "balance") | terms


def _exclusion(event: protection.ExclusionBegun | protection.ExclusionAdded) -> Row:
    return _term(event.indefinite, event.until_ms) | {"self_exclusion": bool(event.return_wait_ms)}


def _term(indefinite: bool, until_ms: int) -> Row:
    return {"indefinite": indefinite, "until": rfc3339(until_ms)}


def _fields(event: Event, *names: str) -> Row:
    return {name: getattr(event, name) for name in names}


def _booked(seat: Row, column: str) -> str:
    if (day := _day(seat[column])) is None:
        raise KeyError(column)
    return day


def _day(day: date | None) -> str | None:
    return day.isoformat() if day else None


def _time(at_ms: int | None) -> str | None:
    return None if at_ms is None else rfc3339(at_ms)
