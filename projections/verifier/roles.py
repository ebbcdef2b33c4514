"""Who may give each command. It is stated apart from the routes, so a mistake in one shows here.

A release may add a role to a command but never take one away, since old logs must still pass.
The events that matter most have checks of their own, which hold whatever a command is called.
"""

from domain.command import CommandRecorded, Role
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry

_UNKNOWN = "the roles of commands whose names this release does not know"

# The command line has the database itself, so it may do whatever any staff key may.
_ADMINS: tuple[Role, ...] = ("admin", "console")
_MANAGERS: tuple[Role, ...] = (*_ADMINS, "operator")
_OFFICERS: tuple[Role, ...] = (*_ADMINS, "compliance")
_PROTECTORS: tuple[Role, ...] = (*_MANAGERS, "compliance")

_COMMANDS: dict[tuple[Role, ...], str] = {
    ("player",): """
        round.bet round.act reality_check.acknowledge session.use
        table.open table.join table.leave table.bet table.clear table.deal""",
    ("house",): """
        house.open rules.publish policy.publish tax.publish currencies.index names.index
        server.start server.stop server.outage program.check clock.watch clock.redate
        day.cut day.close round.time_out table.time_out session.time_out
        commitment.retire commitments.retired log.verify log.alarm log.clear_alarm alert.record
        wallet.deliver wallet.refuse wallet.roll_back webhook.add webhook.advance
        case.add_finding refusal.count sign_in.count_failures incident.complete""",
    ("console",): "player.import log.lose_texts",
    ("console", "house"): "log.restore master_key.replace signing_key.replace",
    _ADMINS: """
        account.adjust account.settle_debt approval.request approval.reject incident.declare
        exclusion.end exclusion.withdraw key.create key.revoke switch.set clock.accept
        clock.correct log.dismiss_alarms wallet.retry wallet.settle webhook.restart""",
    (*_ADMINS, "house"): "round.void",
    # An admin's is for collecting a debt.
    (*_ADMINS, "player"): "wallet.intend",
    _MANAGERS: """
        payment.deposit payment.withdrawal payment.confirm payment.cancel payment.reverse
        payment.reinstate player.link player.erase""",
    # The house does these for a wallet's signed launch.
    (*_MANAGERS, "house"): "player.register session.open",
    (*_MANAGERS, "player"): "session.end",
    (*_MANAGERS, "visitor"): "guest.admit",
    _OFFICERS: "case.assign case.close case.erase",
    _PROTECTORS: "player.set_status",
    (*_PROTECTORS, "player"): "limit.set exclusion.begin",
    (*_PROTECTORS, "support"): "case.open case.note",
    (*_PROTECTORS, "support", "auditor"): "sign_in.open sign_in.end",
    ("player", "operator"): "limit.confirm exclusion.return reality_check.choose",
}
WHO_MAY = {name: roles for roles, names in _COMMANDS.items() for name in names.split()}

# These hold whatever a command is called. Each text is a topic, or the beginning of some.
_RECORDS_ONLY: dict[Role, tuple[str, ...]] = {
    "auditor": ("sign_in.",),
    "support": ("sign_in.", "case.", "docket."),
}
_NEVER_RECORDS: dict[Role, tuple[str, ...]] = {
    "house": ("payment.", "account.exclusion_begun"),
    "compliance": ("session.opened",),
    "player": ("session.opened",),
}
# The house does these only for a wallet's launch, where a new account shares its person's status.
_HOUSE_RECORDS_ONLY_IN = {
    "session.opened": "session.open",
    "account.status_changed": "player.register",
    "account.exclusion_added": "player.register",
}


def check_events(context: CheckContext, command: CommandRecorded, events: list[Entry]) -> None:
    role, name = command.role, command.name
    only, never = _RECORDS_ONLY.get(role, ""), _NEVER_RECORDS.get(role, ())
    for entry in events:
        topic = entry.event.topic
        is_misplaced = role == "house" and _HOUSE_RECORDS_ONLY_IN.get(topic, name) != name
        if is_misplaced or topic.startswith(never) or not topic.startswith(only):
            context.fail(entry, f"this is not for the role {role} to do")
            return


def check_role(context: CheckContext, entry: Entry, command: CommandRecorded) -> None:
    if (roles := WHO_MAY.get(command.name)) is None:
        context.not_checked[_UNKNOWN] += 1
    elif command.role not in roles:
        context.fail(entry, f"the role {command.role} may not give the command {command.name}")
