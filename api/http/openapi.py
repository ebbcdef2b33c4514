"""The parts of the OpenAPI document that FastAPI cannot see: roles, headers and problems."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from api.http.ask import LARGEST_BODY_BYTES, LONGEST_IDEMPOTENCY_KEY, REPLAYED
from api.http.problems import MEDIA_TYPE, Problem
from api.http.request_log import REQUEST_ID_PATTERN
from domain.command import Role

DESCRIPTION = f"""
Amounts are integers in the currency's minor unit, and times are RFC 3339 in UTC.
A body is JSON of at most {LARGEST_BODY_BYTES // 1024} KiB, with no unknown fields.
An unknown query parameter is refused, and so is a filter's unknown game, currency, kind or command.

Errors are RFC 9457 problems with a stable `code`. A refused request changes nothing.
After a 503 or a lost answer, send the same request again under the same `Idempotency-Key`.

An `X-Request-ID` that matches `{REQUEST_ID_PATTERN}` is kept in the audit trail;
any other is replaced. Every answer carries the id that was used.
"""

_SCHEMAS = "#/components/schemas/"


def operation(
    path: str,
    who: Sequence[Role] | None,
    status: int,
    idempotency_key: str | None,
    refusals: Sequence[str],
) -> dict[str, Any]:
    problems = {
        400: idempotency_key == "required" and "`idempotency-key-missing`",
        401: (who or path == "/v1/sign-in") and "`unauthenticated`, `session-ended`, `key-revoked`",
        403: who and f"`forbidden`: open only to {', '.join(who)}",
        404: ("{" in path or path.endswith("/join")) and "`not-found`, or not the caller's own",
        409: ", ".join(f"`{code}`" for code in refusals),
        413: "`too-large`",
        422: "`invalid-input`" + (", `idempotency-key-reused`" if idempotency_key else ""),
        429: who and "`too-many-requests`",
        503: "`store-unavailable`, `projections-behind`, `overloaded`, `contended`"
        + (", `wallet-unavailable`" if "wallet-refused" in refusals else ""),
    }
    responses = {str(code): _problem(code, text) for code, text in problems.items() if text}
    extra: dict[str, Any] = {"responses": responses}
    if who:
        extra["security"] = [{"bearer": []}, *([{}] if "visitor" in who else [])]
        extra["x-roles"] = list(who)
    if idempotency_key:
        extra["parameters"] = [
            {
                "name": "Idempotency-Key",
                "in": "header",
                "required": idempotency_key == "required",
                "description": "The same request under the same key gets the first success again.",
                "schema": {"type": "string", "minLength": 1, "maxLength": LONGEST_IDEMPOTENCY_KEY},
            }
        ]
        replayed = {"description": "On a repeat.", "schema": {"type": "string", "enum": ["true"]}}
        responses[str(status)] = {"headers": {REPLAYED: replayed}}
    return extra


def _problem(status: int, description: str) -> dict[str, Any]:
    response: dict[str, Any] = {
        "description": description,
        "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}},
    }
    if status in (429, 503):
        seconds = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
        response["headers"] = {"Retry-After": seconds}
    return response


def document(app: FastAPI) -> dict[str, Any]:
    """Replaces FastAPI's own error schemas, which no route answers with, by `Problem`."""
    spec = app.openapi()
    for operations in spec["paths"].values():
        for method, described in operations.items():
            described["responses"]["422"]["content"].pop("application/json", None)
            if method == "get":
                del described["responses"]["413"]
    schemas = spec["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = TypeAdapter(Problem).json_schema(ref_template=_SCHEMAS + "{model}")
    schemas |= problem.pop("$defs") | {"Problem": problem}
    _title_uniquely(schemas)
    bearer = {"type": "http", "scheme": "bearer", "description": "A staff key or a token."}
    spec["components"]["securitySchemes"] = {"bearer": bearer}
    return spec


def _title_uniquely(schemas: dict[str, Any]) -> None:
    """Gives each schema its own title, since client generators drop those that share one."""
    uses = Counter(schema["title"] for schema in schemas.values())
    for name, schema in schemas.items():
        if uses[schema["title"]] > 1:
            words = name.removeprefix("api__views__").split("_")
            schema["title"] = "".join(word[:1].upper() + word[1:] for word in words)
