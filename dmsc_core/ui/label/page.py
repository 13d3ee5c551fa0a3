"""Label: the queue, one review at a time."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import streamlit as st

from dmsc_core.labelling import queue, sheets
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.tables import labels_table
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import Mask, Rows, Scale
from dmsc_core.ui import filters, progress, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.label import exchange, form
from dmsc_core.ui.models import training_form
from dmsc_core.workspace import datasets, labels

_SCALES = [None, Scale(1, 5), Scale(1, 10), Scale(1, 3), Scale(0, 1)]


def _choose_scale(current: Current) -> None:
    """Labels on a finer scale teach a model to rate the named aspects on it."""
    dataset, key = current.dataset, current.key("label scale")

    def name(scale: Scale | None) -> str:
        if scale is None:
            return "The model's scale"
        return f"Your aspects, {'0 bad or 1 good' if scale.size == 2 else scale}"

    def save() -> None:
        datasets.update(current.workspace, dataset.id, label_scale=st.session_state[key])

    st.session_state[key] = dataset.label_scale
    st.selectbox(
        "Scale",
        dict.fromkeys([*_SCALES, dataset.label_scale]),
        format_func=name,
        key=key,
        on_change=state.reported(save),
        placeholder=name(None),
        label_visibility="collapsed",
        width=250,
    )


def _label_here(
    current: Current, analysis: Analysis | None, ranked: Rows, done: Mask, seen: int
) -> None:
    sitting, pool = form.sitting_of(current), current.audit.pool
    skipped = labels.skipped(current.workspace, current.dataset)
    edited = np.isin(np.arange(len(done)), list(current.second_look)) & done
    again = np.flatnonzero(edited & ~skipped)
    row = sitting.row
    gone = row is None or row >= len(done)
    if gone or not (sitting.answers or row in ranked or row in pool or row in again):
        row = int(again[0]) if len(again) else queue.next_review(ranked, pool, done | skipped)
        sitting.row, sitting.answers = row, {}
    if row is not None:
        form.draw(current, sitting, analysis, row, seen)
    else:
        st.success("Nothing is left to label here.")
        if sitting.refusal:
            st.error(widgets.as_text(sitting.refusal))
        if sitting.history:
            widgets.action("Undo", form.undo, current, sitting)
    if count := int((skipped & (edited | ~done)).sum()):
        back = f"Put {widgets.count(count, 'skipped review')} back in the queue"
        widgets.action(back, labels.unskip, current.workspace, current.dataset.id, type="tertiary")


def _label_elsewhere(current: Current, analysis: Analysis | None, ranked: Rows, done: Mask) -> None:
    reviews, aspects = current.reviews, current.aspects
    saved = current.labels(aspects)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Reviews", 1, step=10, width=150, **state.kept("queue:count", 50))
        exchange.export(current, ranked[~done[ranked]][:count], aspects, analysis, done)
        widgets.download(
            "Saved labels",
            lambda: table_bytes(
                sheets.explained(labels_table(reviews, aspects, saved), aspects), "csv"
            ),
            "labels.csv",
            disabled=not done.any(),
        )
    st.subheader("Import labels", anchor=False)
    exchange.import_labels(current, aspects)


def _tally(current: Current) -> Mask:
    """Returns the reviews that are labelled."""
    given = current.labels(current.aspects)
    done = given.done
    edited = int(done[list(current.second_look)].sum())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{widgets.count(int(done.sum()), 'review')} labelled**, "
            f"{current.audit.count(given):,} of them for the audit"
            + f" · {edited:,} edited since, for a second look"
            * bool(edited),
            width="content",
        )
        if st.button(
            "Retrain", type="tertiary", icon=":material/model_training:", disabled=not done.any()
        ):
            training_form.open_on_labels(current)
    return done


def draw() -> None:
    actions = widgets.heading("Label", "Your labels replace the predictions on every page.")
    current = progress.need_dataset()
    if current is None:
        return None
    form.take_click(current)
    seen = labels.revision(current.workspace, current.dataset.id)[1]
    current = replace(current)  # with nothing that was read before the click
    rows = filters.sidebar(current).rows
    if not current.aspects:
        return progress.need_aspects()
    with actions:
        if current.dataset.about:
            _choose_scale(current)
        view = widgets.choose("View", ["Label here", "Export and import"], "label:view")
    own_scale = current.aspects != current.rated
    with st.container():  # one place, so that the form keeps its own when the progress goes
        if own_scale:
            st.caption("The model does not rate these on this scale yet. Label some, then retrain.")
        analysis = None if own_scale else progress.need_analysis(current)
    if analysis is not None:
        ranked = queue.by_doubt(current.reviews, analysis, rows)
    elif own_scale:
        ranked = latest("shuffled", current.reading, lambda: queue.shuffled(current.reviews))
        ranked = ranked[rows[ranked] & ~np.isin(ranked, current.audit.pool)]
    else:
        return None
    done = _tally(current)
    if view == "Label here":
        return _label_here(current, analysis, ranked, done, seen)
    return _label_elsewhere(current, analysis, ranked, done)
