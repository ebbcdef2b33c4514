"""Errors that are not the fault of the request: a bad setup, an outage, or overload."""

from domain.refusals import Refusal


class SetupError(Exception):
    """A problem that the operator must fix before Pitledger can run. The message is one line."""


class Unavailable(Refusal):
    """The command could not be carried out now, and may be sent again under the same key."""


class TooManyRequests(Refusal):
    def __init__(self, detail: str, retry_after_seconds: int = 1) -> None:
        super().__init__("too-many-requests", detail)
        self.retry_after_seconds = retry_after_seconds


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
