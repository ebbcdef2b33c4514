"""Checks who recorded alerts and moved webhooks, and that alerts come and go in turn."""

from domain.house import alert_board
from domain.house.alert_board import AlertBoard
from domain.house.webhook import WebhookRestarted
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry


class Notifying:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._board = AlertBoard()

    def follow_alert(self, entry: Entry) -> None:
        if not self._context.is_by_house():
            self._context.fail(entry, "only a server raises or clears an alert")
        self._board = alert_board.evolve(self._board, entry.recorded())

    def follow_webhook(self, entry: Entry) -> None:
        if isinstance(entry.event, WebhookRestarted):
            self._context.require_admin(entry)
        elif not self._context.is_by_house():
            self._context.fail(entry, "only a server records how far a webhook has come")
