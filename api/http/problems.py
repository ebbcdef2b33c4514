"""Errors, as RFC 9457 problems with a stable `code`."""

from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Annotated, Any, NotRequired

import msgspec
from pydantic import Field
from starlette.responses import Response
from typing_extensions import TypedDict

from domain.refusals import BadInput, Forbidden, NotFound, NotNow, Refusal, Unauthenticated
from infra.system.errors import TooManyRequests, Unavailable

MEDIA_TYPE = "application/problem+json"
MOST_FIELD_ERRORS = 10


class FieldError(TypedDict):
    field: str
    cause: str


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: Annotated[str, Field(description="Stable, for programs to match.")]
    detail: str
    errors: NotRequired[list[FieldError]]


class BadRequest(BadInput):
    """A required header is missing."""


class TooLarge(BadInput):
    pass


_STATUSES: dict[type[Refusal], int] = {
    BadRequest: 400,
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    NotNow: 409,
    TooLarge: 413,
    BadInput: 422,
    TooManyRequests: 429,
    Unavailable: 503,
}

# Our own messages for these errors, because Pydantic's name Python types or say too little.
_CAUSES = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "int_type": "must be a whole number, with no quotes and no decimal point",
    "string_unicode": "must not contain a lone surrogate",
    "model_type": "must be a JSON object",
    "model_attributes_type": "must be a JSON object",
}


class ProblemResponse(Response):
    media_type = MEDIA_TYPE

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        errors: list[FieldError] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self.code = code
        problem: Problem = {
            "type": "about:blank",
            "title": HTTPStatus(status).phrase,
            "status": status,
            "code": code,
            "detail": detail,
        }
        if errors:
            problem["errors"] = errors
        super().__init__(msgspec.json.encode(problem), status, headers)


def problem_for(refusal: Refusal) -> ProblemResponse:
    status = next(_STATUSES[kind] for kind in type(refusal).__mro__ if kind in _STATUSES)
    if isinstance(refusal, BadInput):
        return _about_fields(status, refusal.code, [(refusal.field, refusal.cause)])
    headers = {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    elif status in (429, 503):
        seconds = refusal.retry_after_seconds if isinstance(refusal, TooManyRequests) else 1
        headers["Retry-After"] = str(seconds)
    return ProblemResponse(status, refusal.code, refusal.detail, headers=headers)


def problem_for_invalid(errors: Iterable[Mapping[str, Any]]) -> ProblemResponse:
    causes = []
    for error in list(errors)[:MOST_FIELD_ERRORS]:
        where, *path = error["loc"]
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
        cause = _CAUSES.get(error["type"]) or error["msg"].removeprefix("Value error, ")
        for subject in ("Input should", "String should", "List should"):
            cause = cause.replace(subject, "must")
        causes.append((field.removeprefix(".") or where, cause))
    return _about_fields(422, "invalid-input", causes)


def _about_fields(status: int, code: str, causes: list[tuple[str, str]]) -> ProblemResponse:
    errors: list[FieldError] = [
        {"field": _printable(field[:80]), "cause": _printable(cause)} for field, cause in causes
    ]
    detail = "; ".join(f"{error['field']}: {error['cause']}" for error in errors)
    return ProblemResponse(status, code, detail, errors)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
