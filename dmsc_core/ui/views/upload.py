"""Between an upload and its analysis: confirm the guessed columns, and choose the model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from dmsc_core.insights import trust
from dmsc_core.keywords.tagger import SHIPPED, load_tagger
from dmsc_core.models import choose_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.schema import EMPTY, NO_WORDS, NOT_ENGLISH, Reviews
from dmsc_core.ui import state, widgets
from dmsc_core.ui.current import Current
from dmsc_core.ui.views.draft import Draft, choose_roles, choose_scales, choose_table
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets, versions
from dmsc_core.workspace.datasets import Dataset

PREVIEW_ROWS = 200
_DRAFT = "draft"


def begin(draft: Draft) -> None:
    st.session_state[_DRAFT] = draft


def pending() -> bool:
    return _DRAFT in st.session_state


def _end() -> None:
    st.session_state.pop(_DRAFT, None)


def land(dataset: Dataset) -> None:
    _end()
    state.put("dataset", dataset.id)
    unnamed = dataset.model and not Current(state.workspace(), dataset).rated
    st.switch_page("pages/aspects.py" if unnamed else "pages/overview.py")


def what_was_read(reviews: Reviews, notes: Sequence[str]) -> None:
    """The counts, each with its rows, and whatever the reader has to say."""
    groups = {
        "Rows": np.ones(len(reviews), dtype=bool),
        "Empty": np.isin(reviews.status, [EMPTY, NO_WORDS]),
        "Duplicated": reviews.duplicate,
        "Not English": reviews.status == NOT_ENGLISH,
    }
    tabs = st.tabs([f"{name}: **{mask.sum():,}**" for name, mask in groups.items()])
    for tab, mask in zip(tabs, groups.values(), strict=True):
        rows = np.flatnonzero(mask)[:PREVIEW_ROWS]
        if not len(rows):
            tab.caption("None.")
            continue
        tab.dataframe(
            reviews.table.iloc[rows].set_axis(rows + 1), height=min(35 * len(rows) + 38, 215)
        )
        if mask.sum() > len(rows):
            tab.caption(f"The first {len(rows)} are shown.")
    for note in dict.fromkeys([*notes, *reviews.warnings]):
        st.caption(f":material/info: {as_text(note)}")


def _analysis_choices(draft: Draft, reviews: Reviews) -> dict[str, Any]:
    models, saved = versions.usable(state.workspace(), raters=True), draft.saved
    texts = reviews.texts
    best = draft.once("suggested", id(reviews), lambda: choose_model(texts, models))
    best = best if best in models else GENERAL_MODEL

    def describe(name: str) -> str:
        what = "Terms and themes: whatever the reviews speak of"
        if name == GENERAL_MODEL:
            what = "Aspects that you name: for reviews of anything"
        elif name:
            what = f"{name}: {widgets.what_it_reads(models[name])}"
        return what + " (suggested)" * (name == best)

    default = (saved.model if saved and saved.model in (None, *models) else best) or ""
    name = st.selectbox(
        "Analyse with",
        dict.fromkeys([best, GENERAL_MODEL, *models, ""]),
        format_func=describe,
        **draft.kept("model", default),
    )
    if name and (
        problem := draft.once(
            "misfit", (id(reviews), name), lambda: trust.misfit(texts, models[name].domain)
        )
    ):
        st.warning(f"{as_text(problem)} **Aspects that you name** suits any reviews.")
    elif name == GENERAL_MODEL and not (saved and saved.about):
        st.caption("Next, you choose the aspects, from a list that these reviews suggest.")
    with st.expander("More options"):
        can = bool(name and reviews.overall and models[name].takes_overall)
        use_overall = st.checkbox(
            "Give the model the overall rating too",
            disabled=not can,
            help="Single ratings get more accurate. The Overview always uses the text alone.",
            **draft.kept("use overall", bool(saved and saved.use_overall)),
        )
        tagger = st.text_input(
            "spaCy pipeline for keywords",
            placeholder="The shipped one, or name one that is installed",
            **draft.kept("tagger", saved.tagger if saved and saved.tagger != SHIPPED else ""),
        )
    listed = versions.saved_list(models[name]) if name and name != (saved and saved.model) else ()
    return ({"about": listed} if listed else {}) | {
        "model": name or None,
        "use_overall": use_overall and can,
        "tagger": tagger.strip() or SHIPPED,
    }


def _confirm(draft: Draft, actions: Any) -> None:
    table = choose_table(draft)
    options = choose_roles(draft, table.frame)
    if not options.text:
        st.info("Choose the column that holds the reviews.")
        st.dataframe(table.frame.head(PREVIEW_ROWS), height=215)
        return
    reviews = choose_scales(draft, table.frame, options)
    before_the_rows = st.container()
    what_was_read(reviews, table.notes)
    if not reviews.readable.any():
        before_the_rows.error(
            "None of these rows is a review in English, which is all that the models read."
        )
        return
    with before_the_rows:
        choices = _analysis_choices(draft, reviews)
    unanswered = bool(options.date) and draft.cache["asks"][1] and options.day_first is None
    label = f"Analyse {widgets.count(int(reviews.readable.sum()), 'review')}"
    why = "Say which comes first in the dates." if unanswered else None
    if actions.button(label, type="primary", disabled=unanswered, help=why):
        if choices["tagger"] != SHIPPED:
            load_tagger(choices["tagger"])
        choices |= {"day_first": options.day_first, "notes": table.notes}
        if draft.saved:
            options = datasets.settled(reviews, choices.pop("day_first"))
            land(datasets.update(state.workspace(), draft.saved.id, options=options, **choices))
        land(datasets.add(state.workspace(), table.name, reviews, **choices))


def draw() -> None:
    draft: Draft = st.session_state[_DRAFT]
    name = draft.saved.name if draft.saved else ", ".join(name for name, _ in draft.files)
    actions = widgets.heading("Check the columns", as_text(name))
    actions.button("Cancel", on_click=_end)
    _confirm(draft, actions)
