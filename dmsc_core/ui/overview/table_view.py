"""A table of sides or groups on the Overview. A click on a cell opens its reviews."""

import streamlit as st

from dmsc_core.insights import caveats, wording
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.tables import Cell, Row, Table
from dmsc_core.results import style
from dmsc_core.ui import components
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.overview.context import Click, OverviewContext, item_click, warn
from dmsc_core.ui.widgets import as_text


def first_click(comparison: Comparison) -> Click:
    """Returns the click on the biggest mover, or else on the first figure of the later side."""
    for shift in comparison.movers:
        return item_click(shift.mentions, shift.k) | {"within": shift.side.name}
    figures = [*comparison.headline_measures, *comparison.aspect_measures]
    return {"figure": figures[0].name, "within": comparison.after.name} if figures else {}


def _cell(row: Row, cell: Cell, picked: Click) -> Node:
    measure, found, shift = cell.measure, cell.estimate, row.shift
    click = item_click(shift.mentions, shift.k) if shift else {"figure": measure.name}
    click["within"] = cell.within
    looks = ".few" * cell.is_thin + ".differs" * bool(cell.tone)
    return el(
        f"div.cell{looks}{'.chosen' * bool(found and click == picked)}",
        cell.text or "–",
        click=click,
        style=components.ink(style.side_colour(cell.tone), 0.6 * abs(cell.tone)),
        title=f"{measure.interval(found)} {wording.source(measure, found)}" if found else "",
    )


def _row(row: Row, picked: Click) -> Node:
    title = el("span.clip.quiet" if row.indented else "span.clip", style.readable(row.title))
    indent = f"padding-inline-start:{0.5 + row.indented}rem"
    label = el("div", title, el("span.quiet", row.note), style=indent)
    return el("div.row.tight", label, *(_cell(row, cell, picked) for cell in row.cells))


def draw(context: OverviewContext, table: Table, picked: Click, key: str) -> None:
    uneven = caveats.uneven(table.coverage)
    if uneven not in " ".join(caveats.of(context.summary)):  # which are at the top of the page
        warn(uneven)
    heads = (
        el("div.centre", el("div.name.two-lines", name, title=name), el("div.quiet", note))
        for name, note in table.columns
    )
    lines = [el("div.row.tight", el("span"), *heads)]
    for heading, rows in table.sections.items():
        lines += [el("div.group", heading)] * bool(heading and rows)
        lines += [_row(row, picked) for row in rows]
    context.show(components.table(f"2.2fr repeat({len(table.columns)}, 1fr)", [], lines), key)
    st.caption(as_text(table.legend))
