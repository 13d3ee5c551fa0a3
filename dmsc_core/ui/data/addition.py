"""An upload that joins a dataset: what it would add, and the button that adds it."""

from functools import partial
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, Table, cells
from dmsc_core.intake.uploads import DATE_ORDERS, Answers
from dmsc_core.ui import state, widgets
from dmsc_core.ui.data.draft import (
    PREVIEW_ROWS,
    SCALES,
    Draft,
    ask_all,
    reader_text,
    show_notes,
    show_rows,
)
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import additions, datasets
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.merging import Merge

_ROLES = {"overall": "Overall rating", "date": "Date", "id": "Review id"}


def choose_destination(draft: Draft, table: Table, same: Dataset | None) -> Dataset | None:
    """Return the dataset to add to, or None for a new one. `same` began as this very table."""
    workspace = state.workspace()
    found = datasets.titles(workspace)
    if draft.saved or not found:
        return None
    titles = {"": "A new dataset"} | {dataset.id: title for title, dataset in found.items()}
    near = same or draft.cached(
        "near", id(table), lambda: additions.overlapping(workspace, table.frame)
    )
    default = next((key for key in (draft.into, near and near.id) if key and key in titles), "")
    left, right = st.columns([2, 3], vertical_alignment="bottom")
    chosen = left.selectbox(
        "Put these reviews in", titles, format_func=titles.__getitem__, **draft.kept("to", default)
    )
    if near and not same:
        right.caption(f"This file overlaps **{as_text(near.name)}**.")
    return found[titles[chosen]] if chosen else None


def _from_the_change(old: str, new: str) -> tuple[str, str]:
    """Return both texts from just before their first difference, since a cell shows one line."""
    start = old.rfind(" ", 0, max(len(commonprefix([old, new])) - 20, 0)) + 1
    return "…" * bool(start) + old[start:], "…" * bool(start) + new[start:]


def _edits(merge: Merge) -> pd.DataFrame:
    """Return each edited review's text and ratings, as they were and as they will be."""
    at = np.flatnonzero(merge.edited)[:PREVIEW_ROWS]
    columns = merge.saved.columns
    names = [name for name in (*columns.text, columns.overall, *columns.aspects) if name]
    shown = {}
    for name in names:
        was, now = (table[name].iloc[merge.rows[at]] for table in (merge.saved.table, merge.table))
        pairs = list(map(_from_the_change, cells.as_text(was), cells.as_text(now)))
        if any(old != new for old, new in pairs):
            shown[f"{name}, before"], shown[f"{name}, now"] = zip(*pairs, strict=True)
    return pd.DataFrame(shown, index=at + 1)


def _compare(
    draft: Draft, dataset: Dataset, table: Table, chosen: ReadOptions, answers: Answers
) -> Merge:
    key = (id(table), dataset.id, dataset.edition, dataset.options, chosen, answers)
    compare = partial(additions.compare, state.workspace(), dataset, table, chosen, answers)
    with st.spinner("Comparing the reviews"):
        merge: Merge = draft.cached(f"merge {len(answers)}", key, compare)
    return merge


def _choose_options(draft: Draft, table: Table, dataset: Dataset) -> ReadOptions:
    """Offer to say how this file is read, for where the guess is wrong."""
    layout = f"{hash(tuple(table.frame))}{dataset.id}"
    with st.expander("Rating scales, dates and columns"), st.container(horizontal=True):
        text = st.multiselect(
            "Review text",
            list(table.frame),
            placeholder="Guess",
            width=300,
            **draft.kept(f"{layout} text", []),
        )

        def guessed(label: str, choices: Any, **more: Any) -> Any:
            kept = draft.kept(f"{layout} {label}", None)
            return st.selectbox(
                label, choices, None, placeholder="Guess", width=260, **more, **kept
            )

        roles = {
            role: guessed(label, list(table.frame))
            for role, label in _ROLES.items()
            if getattr(dataset.options, role)
        }
        day_first = None
        if dataset.options.date:
            day_first = guessed("Order of dates", DATE_ORDERS, format_func=DATE_ORDERS.__getitem__)
        scales = {n: guessed(f"Scale of {as_text(n)}", SCALES) for n in dataset.options.scales}
    given = {name: scale for name, scale in scales.items() if scale}
    return ReadOptions(text=tuple(text) or None, day_first=day_first, scales=given, **roles)


def confirm(draft: Draft, table: Table, dataset: Dataset, actions: DeltaGenerator) -> bool:
    """Show what the upload would add. Return whether it is now added, and is to be opened."""
    summary, questions = st.container(), st.container()
    chosen = _choose_options(draft, table, dataset)
    compare = partial(_compare, draft, dataset, table, chosen)
    try:
        with questions:
            answers = ask_all(draft, table, lambda given: compare(given).questions)
        merge = compare(answers)
    except InputError as error:
        summary.error(reader_text(str(error)))
        return False
    if merge.questions:
        summary.info("Nothing is added until this is answered.")
        actions.button("Add the reviews", type="primary", disabled=True)
        show_rows(st.container(), table.frame, ~merge.fresh.repeat)
        return False
    groups = {"New": merge.new, "Already there": merge.known, "Edited": merge.edited}
    tabs = st.tabs([f"{name}: **{rows.sum():,}**" for name, rows in groups.items()])
    show_rows(tabs[0], table.frame, merge.new)
    show_rows(tabs[1], table.frame, merge.known)
    if merge.edited.any():
        tabs[2].dataframe(_edits(merge))
        tabs[2].caption(
            "They keep their labels. Label asks you to look again where the text is new."
        )
    else:
        tabs[2].caption("None.")
    show_notes([*table.notes, *merge.notes])
    name = as_text(dataset.name)
    if not merge.changes:
        summary.info(f"All of this file is in **{name}** already, so there is nothing to add.")
        return actions.button("Open the dataset", type="primary")
    new = int(merge.new.sum())
    summary.info(
        f"**{name}** keeps its labels, aspects, topics, filters and model. "
        "Only new and edited reviews are analysed, and you can undo this on the Data page."
    )
    label = f"Add {widgets.count(new, 'review')}" if new else "Update the reviews"
    if not actions.button(label, type="primary"):
        return False
    with st.spinner("Adding the reviews"):
        additions.add(state.workspace(), dataset.id, table, chosen, answers)
    return True
