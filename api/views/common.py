"""Types that many views share."""

from collections.abc import Mapping
from typing import Annotated, Any, Generic, TypeVar, cast

from pydantic import Field
from typing_extensions import TypedDict

from domain.times import rfc3339

T = TypeVar("T")

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
Money = Annotated[int, Field(description="In the currency's minor unit.")]


class Listing(TypedDict, Generic[T]):
    items: list[T]
    next: Annotated[str | None, Field(description="The `cursor` for the next page, if any.")]


def view_of(view: type[T], row: Mapping[str, Any], **given: object) -> T:
    """Fills each field that the view declares: as it is given, or else from the row."""
    fields = {name: (given if name in given else row)[name] for name in view.__annotations__}
    return cast(T, fields)


def rfc3339_or_none(at_ms: int | None) -> str | None:
    return None if at_ms is None else rfc3339(at_ms)
