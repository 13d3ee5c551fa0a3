"""The Label page, which serves the queue one review at a time, or exports it."""

from dataclasses import replace

import numpy as np
import streamlit as st

from dmsc_core.labelling import queue, sheets
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import Mask, Rows, Scale
from dmsc_core.ui import filters, progress, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.label import exchange, form
from dmsc_core.ui.models import training_form
from dmsc_core.workspace import datasets, labels

_SCALES = [None, Scale(1, 5), Scale(1, 10), Scale(1, 3), Scale(0, 1)]


def _choose_scale(current: Current) -> None:
    """Draw the choice of a scale for the named aspects, which a model can then learn."""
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
    session, pool = form.session_of(current), current.audit.pool
    skipped = labels.skipped(current.workspace, current.dataset)
    edited = np.isin(np.arange(len(done)), list(current.edited_since_labelled)) & done
    again = np.flatnonzero(edited & ~skipped)
    row = session.row
    if session.is_overtaken(current):
        row, session.refusal = None, ""
    gone = row is None or row >= len(done)
    if gone or not (session.answers or row in ranked or row in pool or row in again):
        row = int(again[0]) if len(again) else queue.next_review(ranked, pool, done | skipped)
        session.row, session.answers, session.seen = row, {}, None
    if session.seen is None:
        session.seen = seen
    if row is not None:
        form.draw(current, session, analysis, row)
    else:
        st.success("Nothing is left to label here.")
        if session.refusal:
            st.error(widgets.as_text(session.refusal))
        if session.history:
            widgets.action("Undo", form.undo, current, session)
    if count := int((skipped & (edited | ~done)).sum()):
        back = f"Put {widgets.count(count, 'skipped review')} back in the queue"
        widgets.action(back, labels.unskip, current.workspace, current.dataset.id, type="tertiary")


def _label_elsewhere(current: Current, analysis: Analysis | None, ranked: Rows, done: Mask) -> None:
    reviews, aspects = current.reviews, current.aspects
    saved, all_columns = current.labels(aspects), exchange.wants_all_columns()
    st.subheader("Export", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input("Reviews", 1, step=10, width=150, **state.kept("queue:count", 50))
        exchange.export(current, ranked[~done[ranked]][:count], aspects, analysis, done)
        widgets.download(
            "Saved labels",
            lambda: table_bytes(
                sheets.saved_labels(reviews, aspects, saved, all_columns=all_columns), "csv"
            ),
            "labels.csv",
            disabled=not done.any(),
        )
    st.subheader("Import labels", anchor=False)
    exchange.import_labels(current, aspects)
    exchange.past_imports(current)


def _tally(current: Current) -> Mask:
    """Draw the count of labelled reviews, and return which they are."""
    given = current.labels(current.aspects)
    done = given.done
    edited = int(done[list(current.edited_since_labelled)].sum())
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
