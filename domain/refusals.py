"""The ways a command is turned down. A refusal changes nothing and says why."""


class Refusal(Exception):
    """A command was turned down. `code` is stable for programs to match; `detail` is for people."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class BadInput(Refusal):
    """The request is wrong whatever the state."""

    def __init__(self, field: str, cause: str, code: str = "invalid-input") -> None:
        super().__init__(code, f"{field}: {cause}")
        self.field = field
        self.cause = cause


class NotNow(Refusal):
    """The request is well formed, but the present state does not allow it."""


class NotFound(Refusal):
    def __init__(self, what: str) -> None:
        super().__init__("not-found", f"there is no such {what}")


class Unauthenticated(Refusal):
    """The key or token is missing, unknown or no longer good."""


class Forbidden(Refusal):
    def __init__(self, detail: str) -> None:
        super().__init__("forbidden", detail)
