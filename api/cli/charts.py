"""Showing a chart of figures on a terminal."""

from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table

from domain.odds.par_sheet import Chart

PAGE_WIDTH = 80


def print_chart(out: Console, chart: Chart) -> None:
    width = min(out.width, PAGE_WIDTH)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(chart.columns):
        has_figures = any(not isinstance(row[index], str) for row in chart.rows)
        # Wrap a figure that does not fit, because a truncated one would mislead.
        table.add_column(heading, justify="right" if has_figures else "left", overflow="fold")
    for row in chart.rows:
        table.add_row(*map(_cell, row))
    out.print()
    out.print(fill(chart.title, width), style="bold")
    out.print(table, width=width)
    if chart.note:
        out.print()
        out.print(fill(chart.note, width, break_on_hyphens=False))


def _cell(value: str | int | float) -> str:
    if isinstance(value, float):
        # Four decimals would show a very small probability as zero.
        return f"{value:.2e}" if 0 < abs(value) < 0.001 else f"{value:,.4f}"
    return f"{value:,}" if isinstance(value, int) else value
