"""What bodies and queries share. Shapes are checked here; their meaning, in the domain."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo
from sqlalchemy import Table

from api.http.ask import Ask
from api.views.common import Listing
from domain.games.shuffle import CLIENT_SEED_PATTERN
from domain.money import LARGEST_AMOUNT, LARGEST_BALANCE
from domain.refusals import BadInput
from domain.text import (
    LONGEST_LABEL,
    LONGEST_REASON,
    LONGEST_REFERENCE,
    check_reason,
    check_text,
    quoted,
)
from domain.times import EPOCH
from projections.reading.narrowing import near_times
from projections.reading.queries import Condition, within
from projections.storage.rows import Row

T = TypeVar("T")


def _plain(text: str, info: ValidationInfo) -> str:
    return check_text(info.field_name or "text", text, LONGEST_REFERENCE)


Amount = Annotated[int, Field(ge=1, le=LARGEST_AMOUNT, description="In minor units.")]
Label = Annotated[str, Field(min_length=1, max_length=LONGEST_LABEL), AfterValidator(_plain)]
Reference = Annotated[
    str, Field(min_length=1, max_length=LONGEST_REFERENCE), AfterValidator(_plain)
]
Reason = Annotated[
    str, Field(min_length=1, max_length=LONGEST_REASON), AfterValidator(check_reason)
]
ClientSeed = Annotated[
    str,
    Field(
        description="Make it afresh after seeing the commitment.",
        json_schema_extra={"pattern": f"^{CLIENT_SEED_PATTERN}$"},
    ),
]
Commitment = Annotated[
    str, Field(pattern="^[0-9a-f]{64}$", description="Echoing it makes the round provably fair.")
]
WalletFilter = Annotated[
    Label | None, Field(description="A wallet's name, or `own` for the money that Pitledger holds.")
]
Id = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
Threshold = Annotated[int, Field(ge=-LARGEST_BALANCE, le=LARGEST_BALANCE)]


class Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class StrictQuery(BaseModel):
    # A mistyped filter must not quietly return everything.
    model_config = ConfigDict(extra="forbid")


class Paging(StrictQuery):
    cursor: str | None = Field(None, pattern="^[0-9]{1,18}$", description="The last page's `next`.")
    limit: int = Field(100, ge=1, le=1000)

    def slice(self, items: Sequence[T]) -> Listing[T]:
        start = int(self.cursor or 0)
        end = start + self.limit
        return {"items": list(items[start:end]), "next": str(end) if end < len(items) else None}

    async def search(
        self,
        ask: Ask,
        table: Table,
        conditions: Sequence[Condition],
        view: Callable[[Row], T],
        *,
        oldest_first: bool = False,
    ) -> Listing[T]:
        before = None if self.cursor is None else int(self.cursor)
        rows, more = await ask.services.queries.page(
            table, conditions, before, self.limit, oldest_first=oldest_first
        )
        return {"items": [view(row) for row in rows], "next": None if more is None else str(more)}


class Period(Paging):
    since: Label | None = Field(None, alias="from", description="A time, or a UTC day; included.")
    until: Label | None = Field(None, alias="to", description="A time, or a UTC day; included.")

    def during(self, table: Table, column: str) -> list[Condition]:
        """Only `from` and `to`, with nothing to narrow the search. Routes use `in_period`."""
        return within(table.c[column], *self._from_and_to())

    async def in_period(self, ask: Ask, table: Table, column: str) -> list[Condition]:
        """The period's conditions, where the column is the time of the row's own command."""
        since, until = await self.first_and_last_ms(ask)
        nearby = await near_times(ask.services.queries, table, since, until)
        return [*within(table.c[column], since, until), *nearby]

    async def first_and_last_ms(self, ask: Ask) -> tuple[int | None, int | None]:
        return self._from_and_to()

    def _from_and_to(self) -> tuple[int | None, int | None]:
        since = None if self.since is None else read_moment_ms("from", self.since, time.min)
        until = None if self.until is None else read_moment_ms("to", self.until, time.max)
        if since is not None and until is not None and since > until:
            raise BadInput("from", "must not be later than `to`")
        return since, until


def read_moment_ms(field: str, text: str, time_of_day: time) -> int:
    try:
        if len(text) <= len("2026-01-31"):
            moment = datetime.combine(date.fromisoformat(text), time_of_day, UTC)
        else:
            # An offset's plus sign arrives as a space unless the client escaped it.
            moment = datetime.fromisoformat((text[:11] + text[11:].replace(" ", "+")).upper())
        return (moment - EPOCH) // timedelta(milliseconds=1)
    except (ValueError, TypeError):
        raise BadInput(
            field,
            f"{quoted(text)} is neither a day (2026-01-31)"
            " nor a time with its zone (2026-01-31T18:00:00Z)",
        ) from None
