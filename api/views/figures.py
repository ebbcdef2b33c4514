"""Figures for dashboards."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from projections.rows import Row


class CurrencyView(TypedDict):
    code: str
    exponent: Annotated[int, Field(description="The digits of its minor unit.")]
    real_money: Annotated[bool, Field(description="Not only play money and test accounts use it.")]


def currency_view(row: Row) -> CurrencyView:
    return {"code": row["id"], "exponent": row["exponent"], "real_money": row["real"]}
