"""Checks cases, approvals and incidents: their order, who acted, and that approvers differ."""

from domain.desk import approval, case, incident, refusal
from domain.desk.approval import Approval, ApprovalGranted, ApprovalRequested, person_behind
from domain.desk.case import Case, CaseAssigned, CaseClosed, CaseTextsErased, FindingAdded
from domain.desk.incident import Incident, IncidentDeclared
from domain.house.house import KeyCreated
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry
from projections.verifier.shared_tables import SharedTables


class Desk:
    def __init__(self, context: CheckContext, tables: SharedTables) -> None:
        self._context = context
        self._tables = tables
        self._cases = context.scratch.table(Case)
        self._approvals = context.scratch.table(Approval)
        self.incidents = context.scratch.table(Incident)
        self._makers: dict[str, str | None] = {}
        # The command that granted the last approval, and the request.
        self._granted: tuple[int, ApprovalRequested | None] = (-1, None)

    def approved_request(self) -> ApprovalRequested | None:
        """The request that the current command has granted, if any."""
        index, request = self._granted
        return request if index == self._context.command_index else None

    def follow_case(self, entry: Entry) -> None:
        context, event, before = self._context, entry.event, self._cases.get(entry.stream)
        self._check_author(entry)
        if isinstance(event, FindingAdded) and not context.is_by_house():
            context.fail(entry, "only a server adds a rule's finding")
        elif isinstance(event, CaseAssigned | CaseClosed):
            context.require_role(entry, "admin", "compliance", "console")
        elif isinstance(event, CaseTextsErased) and before and not before.closing:
            # A restore records the texts that it could not bring back, whatever their case.
            context.require_role(entry, "console")
        self._cases.put(entry.stream, case.evolve(before, entry.recorded()))

    def follow_approval(self, entry: Entry) -> None:
        context, event = self._context, entry.event
        context.require_admin(entry)
        self._check_author(entry)
        state = approval.evolve(self._approvals.get(entry.stream), entry.recorded())
        self._approvals.put(entry.stream, state)
        if isinstance(event, ApprovalRequested):
            if context.command and context.command.event_count != 1:
                context.fail(entry, "a request for approval must do nothing else")
        elif isinstance(event, ApprovalGranted):
            requester = state.request.by
            self._granted = (context.command_index, state.request)
            if person_behind(event.by, self._makers) == person_behind(requester, self._makers):
                context.fail(entry, "the request was approved by the person who made it")
            elif (key := context.house.keys.get(requester)) and key.revoked_at_ms is not None:
                context.fail(entry, "the request was approved after its key was revoked")

    def follow_incident(self, entry: Entry) -> None:
        if isinstance(entry.event, IncidentDeclared):
            self._context.require_admin(entry)
        elif not self._context.is_by_house():
            self._context.fail(entry, "only a server carries out an incident")
        state = incident.evolve(self.incidents.get(entry.stream), entry.recorded())
        self.incidents.put(entry.stream, state)

    def follow_refusal(self, entry: Entry) -> None:
        counted = refusal.evolve(None, entry.recorded())
        is_protective = counted.code in refusal.PROTECTIVE_REFUSALS
        is_at_a_deal = counted.count == 1 and (counted.player, counted.code) in self._tables.cleared
        is_by_a_server = is_at_a_deal or self._context.is_by_house()
        if not (is_by_a_server and is_protective and counted.count > 0):
            self._context.fail(entry, "this is no count of refusals that a server made")

    def follow_house(self, entry: Entry) -> None:
        if isinstance(entry.event, KeyCreated) and (command := self._context.command):
            request = self.approved_request()
            self._makers[entry.event.key_id] = request.by if request else command.actor

    def _check_author(self, entry: Entry) -> None:
        command = self._context.command
        if command and getattr(entry.event, "by", command.actor) != command.actor:
            self._context.fail(entry, "the event names another key than its command's")
