"""The kinds of stream, and every event that may be stored in one."""

from collections.abc import Callable, Iterator
from typing import Any

from domain import command
from domain.accounts import account, name_claims, payment, person, session
from domain.desk import approval, case, incident, refusal
from domain.events import Event, Recorded
from domain.house import (
    alert_board,
    currencies,
    days,
    house,
    logbook,
    server_run,
    sign_in,
    tax,
    webhook,
)
from domain.rounds import round
from domain.tables import table

State = (
    account.Account
    | alert_board.AlertBoard
    | approval.Allowance
    | approval.Approval
    | case.Case
    | case.Docket
    | command.CommandRecorded
    | currencies.Currencies
    | days.Days
    | house.House
    | incident.Incident
    | logbook.Logbook
    | name_claims.NameClaimed
    | payment.Payment
    | person.Person
    | refusal.RefusalsCounted
    | round.Round
    | server_run.ServerRun
    | session.Session
    | sign_in.SignIn
    | sign_in.SignInsFailed
    | table.Table
    | tax.Tax
    | webhook.WebhookMark
)

# A topic begins with the kind of stream that it belongs to.
_EVOLVE_BY_KIND: dict[str, Callable[[Any, Recorded], State]] = {
    "account": account.evolve,
    "alert": alert_board.evolve,
    "allowance": approval.evolve_allowance,
    "approval": approval.evolve,
    "case": case.evolve,
    "command": command.evolve,
    "currency": currencies.evolve,
    "day": days.evolve,
    "docket": case.evolve_docket,
    "house": house.evolve,
    "incident": incident.evolve,
    "log": logbook.evolve,
    "name": name_claims.evolve,
    "payment": payment.evolve,
    "person": person.evolve,
    "refusal": refusal.evolve,
    "round": round.evolve,
    "server": server_run.evolve,
    "session": session.evolve,
    "sign_in": sign_in.evolve,
    "table": table.evolve,
    "tax": tax.evolve,
    "webhook": webhook.evolve,
}


def _event_classes(base: type[Event]) -> Iterator[type[Event]]:
    for subclass in base.__subclasses__():
        if "topic" in vars(subclass):
            yield subclass
        yield from _event_classes(subclass)


EVENTS = {event.topic: event for event in _event_classes(Event)}

_EVOLVE = {topic: _EVOLVE_BY_KIND[topic.partition(".")[0]] for topic in EVENTS}


def evolve(state: State | None, recorded: Recorded) -> State:
    return _EVOLVE[recorded.event.topic](state, recorded)
