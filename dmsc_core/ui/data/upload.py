"""Between an upload and its analysis: confirm the guessed columns, and choose the model."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dmsc_core.insights import trust
from dmsc_core.intake import Table, read_files, spelled_out
from dmsc_core.keywords.tagger import SHIPPED, load_tagger
from dmsc_core.models import saved_list
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.pipeline import choices
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import EMPTY, NO_WORDS, NOT_ENGLISH, UNSUPPORTED_LANGUAGE, Reviews
from dmsc_core.ui import access, state, widgets
from dmsc_core.ui.data import addition
from dmsc_core.ui.data.draft import (
    PREVIEW_ROWS,
    Draft,
    choose_reading,
    choose_roles,
    choose_table,
    show_notes,
    show_rows,
)
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import audits, datasets, versions
from dmsc_core.workspace.datasets import Dataset

_DRAFT = "draft"
_IN_ANY_LANGUAGE = "/in any language"  # no model has this name


def begin(draft: Draft) -> None:
    st.session_state[_DRAFT] = draft


def pending() -> bool:
    return _DRAFT in st.session_state


def _end() -> None:
    st.session_state.pop(_DRAFT, None)


def land(dataset: Dataset) -> None:
    """Open a dataset's findings."""
    _end()
    state.put("dataset", dataset.id)
    st.switch_page("pages/overview.py")


def what_was_read(reviews: Reviews, notes: Sequence[str]) -> None:
    """Show the counts, each with its rows, and the reader's notes."""
    unread = "Other languages" if UNSUPPORTED_LANGUAGE in reviews.status else "Not English"
    groups = {
        "Rows": np.ones(len(reviews), dtype=bool),
        "Empty": np.isin(reviews.status, [EMPTY, NO_WORDS]),
        "Repeats": reviews.repeat,
        unread: np.isin(reviews.status, [NOT_ENGLISH, UNSUPPORTED_LANGUAGE]),
    }
    if not groups[unread].any():
        del groups[unread]
    tabs = st.tabs([f"{name}: **{mask.sum():,}**" for name, mask in groups.items()])
    for tab, mask in zip(tabs, groups.values(), strict=True):
        show_rows(tab, reviews.table, mask)
    show_notes([*notes, *reviews.warnings])


def _choose_model(
    draft: Draft, reviews: Reviews, models: Mapping[str, Manifest]
) -> tuple[str, tuple[AspectSpec, ...]]:
    """Return the chosen model's name, and the aspects that come with it."""
    saved, texts = draft.saved, (reviews.columns.text, len(reviews))
    best, listed = draft.cached("suggested", texts, lambda: choices.choose(reviews, models))
    if listed:
        best = _IN_ANY_LANGUAGE
        fixed = draft.cached("closest", texts, lambda: choices.closest_model(reviews, models))

    def describe(name: str) -> str:
        if name == GENERAL_MODEL:
            what = "Aspects found in the reviews, on any subject"
        elif name == _IN_ANY_LANGUAGE:
            reads = widgets.what_it_reads(models[fixed])
            what = f"The aspects of {fixed}, in every language: {reads}"
        else:
            what = f"{name}: {widgets.what_it_reads(models[name])}"
        return what + " (suggested)" * (name == best)

    before = saved and (saved.model or GENERAL_MODEL)
    name = st.selectbox(
        "Analyse with",
        dict.fromkeys([best, GENERAL_MODEL, *models]),
        format_func=describe,
        **draft.kept("model", before if before in models else best),
    )
    if name == _IN_ANY_LANGUAGE:
        left_out = choices.left_out(reviews, models[fixed], models[GENERAL_MODEL])
        foreign = widgets.count(left_out, "review")
        st.caption(f"The model {as_text(fixed)} reads only English, and would leave out {foreign}.")
        return GENERAL_MODEL, listed

    def mismatch() -> str | None:
        readable = list(compress(reviews.texts, reviews.readable))
        return trust.domain_mismatch(readable, models[name].domain)

    if problem := draft.cached("mismatch", (texts, name), mismatch):
        st.warning(f"{as_text(problem)} **Aspects found in the reviews** suits any subject.")
    return name, () if name == before else saved_list(models[name])


def _analysis_settings(
    draft: Draft, reviews: Reviews, models: Mapping[str, Manifest]
) -> dict[str, Any]:
    saved = draft.saved
    name, listed = _choose_model(draft, reviews, models)
    with st.expander("More options"):
        can = bool(reviews.overall and models[name].takes_overall)
        use_overall = st.checkbox(
            "Give the model the overall rating too",
            disabled=not can,
            help="Ratings get more accurate. Complaints and praise still come from the text.",
            **draft.kept("use overall", bool(saved and saved.use_overall)),
        )
        tagger = saved.tagger if saved and saved.tagger != SHIPPED else ""
        if access.may_name_paths():
            tagger = st.text_input(
                "spaCy pipeline for keywords",
                placeholder="The shipped one, or name one that is installed",
                **draft.kept("tagger", tagger),
            )
    return ({"about": listed} if listed else {}) | {
        "model": name,
        "use_overall": use_overall and can,
        "tagger": tagger.strip() or SHIPPED,
    }


def _save(draft: Draft, table: Table, reviews: Reviews, settings: dict[str, Any]) -> Dataset:
    workspace = state.workspace()
    if settings["tagger"] != SHIPPED:
        load_tagger(settings["tagger"])
    if draft.saved is None:
        return datasets.add(workspace, table.name, reviews, notes=table.notes, **settings)
    saved = datasets.get(workspace, draft.saved.id)
    audits.adopt(workspace, saved, datasets.load_reviews(workspace, saved))
    return datasets.update(workspace, saved.id, options=spelled_out(reviews), **settings)


def _confirm(draft: Draft, table: Table, actions: DeltaGenerator) -> None:
    options = choose_roles(draft, table.frame)
    if not options.text:
        st.info("Choose the column that holds the reviews.")
        st.dataframe(table.frame.head(PREVIEW_ROWS), height=215)
        return
    reviews, unanswered = choose_reading(draft, table, options)
    models = versions.usable(state.workspace(), raters=True)
    settings = _analysis_settings(draft, reviews, models)
    read = reviews.read_in(models[settings["model"]].languages)
    if not read.readable.any():
        st.error(
            "None of these rows is a review in a language that this model reads. "
            "Check **Review text** and **Analyse with**."
        )
    what_was_read(read, table.notes)
    if not read.readable.any():
        return
    label = f"Analyse {widgets.count(int(read.readable.sum()), 'review')}"
    why = "Answer the question below first." if unanswered else None
    if actions.button(label, type="primary", disabled=unanswered, help=why):
        land(_save(draft, table, reviews, settings))


def _uploaded_before(draft: Draft, dataset: Dataset, table: Table, actions: DeltaGenerator) -> None:
    where = ", which is in the bin" if dataset.deleted else ""
    st.info(
        f"This file is here already as **{as_text(dataset.name)}**{where}. Its labels, settings "
        "and model are as you left them. To read it another way, open it and use "
        "**Change columns or model** on the Data page."
    )
    if actions.button("Restore it" if dataset.deleted else "Open the dataset", type="primary"):
        origins = read_files(table, dataset.options)[0].origins if len(draft.files) > 1 else None
        land(datasets.reopen(state.workspace(), dataset.id, table.frame, origins))


def draw() -> None:
    draft: Draft = st.session_state[_DRAFT]
    workspace = state.workspace()
    name = draft.saved.name if draft.saved else ", ".join(name for name, _ in draft.files)
    actions = widgets.heading("Check the reviews", as_text(name))
    actions.button("Cancel", on_click=_end)
    table = choose_table(draft)
    same = None
    if not draft.saved:
        key = draft.cached("fingerprint", id(table), lambda: datasets.fingerprint(table.frame))
        same = datasets.find(workspace, key, binned=True)
    into = addition.choose_destination(draft, table, same)
    if same and (into is None or into.id == same.id):
        _uploaded_before(draft, same, table, actions)
    elif into is None:
        _confirm(draft, table, actions)
    elif addition.confirm(draft, table, into, actions):
        land(datasets.get(workspace, into.id))
