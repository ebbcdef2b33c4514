"""Types that many views share."""

from typing import Annotated, Generic, TypeVar

from pydantic import Field
from typing_extensions import TypedDict

from domain.times import rfc3339

T = TypeVar("T")

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
Money = Annotated[int, Field(description="In the currency's minor unit.")]


class Listing(TypedDict, Generic[T]):
    items: list[T]
    next: Annotated[str | None, Field(description="The `cursor` for the next page, if any.")]


def rfc3339_or_none(at_ms: int | None) -> str | None:
    return None if at_ms is None else rfc3339(at_ms)
