"""Data: add reviews, see what was read, download all results."""

from __future__ import annotations

from pathlib import Path

import streamlit as st

from dmsc_core.intake import read_reviews
from dmsc_core.paths import DEFAULT_MODEL, GENERAL_MODEL, SAMPLE, SAMPLE_PRODUCT
from dmsc_core.results.analysis import NOT_READ
from dmsc_core.results.tables import results_table
from dmsc_core.results.writers import table_bytes
from dmsc_core.ui import progress, state, widgets
from dmsc_core.ui.current import Current, choose_dataset
from dmsc_core.ui.views import upload
from dmsc_core.ui.views.draft import Draft
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import datasets, recycling

SAMPLES = {
    "Try the product sample": ("Sample doorbell (model-written)", SAMPLE_PRODUCT, GENERAL_MODEL),
    "Try the sample of hotels": ("Sample hotels (model-written)", SAMPLE, DEFAULT_MODEL),
}
FORMATS = {"CSV": "csv", "Excel": "xlsx", "Parquet": "parquet"}
_STEPS = (
    ("upload_file", "Bring any export", "The columns, scales and dates are worked out for you."),
    (
        "label",
        "Name any aspect",
        "Battery, delivery, fees: each is found and rated, with no training.",
    ),
    ("ink_highlighter", "See the evidence", "Every rating and number opens the words behind it."),
    ("lock", "Keep it private", "It all runs on this computer, and nothing is sent anywhere."),
)


def _add_reviews() -> None:
    key = f"files:{st.session_state.get('uploads', 0)}"
    left, right = st.columns([3, 2], gap="large")
    with left:
        files = st.file_uploader(
            "Upload reviews: CSV, TSV, Excel, JSON Lines or Parquet",
            accept_multiple_files=True,
            key=key,
        )
    with right:
        st.caption(
            "Or look around first, with model-written reviews of an invented video doorbell, "
            "or of four invented hotels."
        )
        with st.container(horizontal=True):
            for label, (name, path, model) in SAMPLES.items():
                if st.button(label, icon=":material/play_arrow:"):
                    reviews = read_reviews(path)
                    upload.land(datasets.add(state.workspace(), name, reviews, model=model))
    if files:
        upload.begin(Draft(tuple((file.name, file.getvalue()) for file in files)))
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
        st.rerun()


def _results(current: Current) -> None:
    analysis = progress.need_analysis(current) if current.dataset.model else None
    reviews, stem = current.reviews, Path(current.dataset.name).stem
    with st.container(horizontal=True):
        if analysis is not None:
            labels = current.labels(analysis.aspects)
            with st.popover("Download all results", icon=":material/download:", type="primary"):
                st.caption("Every input row and column, with the ratings beside them.")
                if (reviews.readable & ~analysis.read).any():
                    st.caption(
                        f"Rows that are not read yet have no ratings, "
                        f"and the status {as_text(NOT_READ)}."
                    )
                for name, form in FORMATS.items():

                    def build(form: str = form) -> bytes:
                        return table_bytes(
                            results_table(analysis.marking_unread(reviews), analysis, labels), form
                        )

                    if form != "xlsx" or widgets.fits_excel(reviews.texts):
                        widgets.download(name, build, f"{stem}-results.{form}", width="stretch")
        if st.button("Change columns or model", icon=":material/tune:"):
            upload.begin(Draft((), current.dataset))
            st.rerun()
        with st.popover("Delete", icon=":material/delete:"):
            st.markdown("This removes the reviews, their results and **their labels** for good.")
            widgets.action(
                "Delete this dataset",
                recycling.delete_dataset,
                current.workspace,
                current.dataset.id,
            )


def _dataset(current: Current) -> None:
    dataset, reviews = current.dataset, current.reviews
    with st.container(border=True):
        st.subheader(as_text(dataset.name), anchor=False)
        model = f"rated by {dataset.model}" if dataset.model else "read for terms and themes"
        text = ", ".join(reviews.columns.text)
        st.caption(as_text(f"Added {dataset.created[:10]} · text from {text} · {model}"))
        _results(current)
        upload.what_was_read(reviews, dataset.notes)


def draw() -> None:
    current = choose_dataset()
    if upload.pending():
        upload.draw()
        return
    if current is None:
        widgets.heading(
            "Understand your reviews", "What customers say of each aspect, in their own words."
        )
    else:
        widgets.heading("Data", "Add reviews, check what was read, and download the results.")
    _add_reviews()
    if current is not None:
        _dataset(current)
        return
    st.space("small")
    for column, (icon, title, text) in zip(
        st.columns(len(_STEPS), border=True), _STEPS, strict=True
    ):
        column.markdown(f"#### :material/{icon}: {title}")
        column.caption(text)
