"""Data: add reviews, see what was read, download all results."""

from functools import partial
from pathlib import Path

import streamlit as st

from dmsc_core.intake import read_reviews
from dmsc_core.paths import DEFAULT_MODEL, GENERAL_MODEL, SAMPLE, SAMPLE_PRODUCT
from dmsc_core.results.analysis import NOT_READ, Analysis
from dmsc_core.results.tables import results_table
from dmsc_core.results.writers import table_bytes
from dmsc_core.ui import bin_list, progress, state, widgets
from dmsc_core.ui.current import Current, choose_dataset
from dmsc_core.ui.data import upload
from dmsc_core.ui.data.draft import Draft
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import additions, datasets, recycle_bin
from dmsc_core.workspace.additions import Addition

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
    (
        "lock",
        "Keep it private",
        "It all runs on this computer, and sends nothing unless you say so.",
    ),
)


def _uploader(label: str, into: str | None = None) -> None:
    """Show an uploader. A new key empties it once its files have become a draft."""
    uploads = st.session_state.get("uploads", 0)
    if files := st.file_uploader(label, accept_multiple_files=True, key=f"files:{into}:{uploads}"):
        upload.begin(Draft(tuple((file.name, file.getvalue()) for file in files), into=into))
        st.session_state["uploads"] = uploads + 1
        st.rerun()


def _new_reviews() -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        _uploader("Upload reviews: CSV, Excel, JSON, XML, Parquet or ZIP")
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


def _download(current: Current, analysis: Analysis) -> None:
    reviews, stem = current.reviews, Path(current.dataset.name).stem
    labels = current.labels(analysis.aspects)
    with st.popover("Download all results", icon=":material/download:", type="primary"):
        st.caption("Every input row and column, with the ratings beside them.")
        if (reviews.readable & ~analysis.read).any():
            st.caption(
                f"Rows that are not read yet have no ratings, and the status {as_text(NOT_READ)}."
            )
        for name, form in FORMATS.items():

            def build(form: str = form) -> bytes:
                table = results_table(analysis.marking_unread(reviews), analysis, labels)
                return table_bytes(table, form)

            if form != "xlsx" or widgets.fits_excel(reviews.texts):
                widgets.download(name, build, f"{stem}-results.{form}", width="stretch")


def _manage(current: Current) -> None:
    """Show a dataset's controls, keyed by it so that a second click cannot reach another's."""
    workspace, dataset = current.workspace, current.dataset
    with st.popover("Add reviews", icon=":material/add:", key=f"add:{dataset.id}"):
        _uploader("A later export. Reviews that are here already are recognised.", dataset.id)
    if st.button("Change columns or model", icon=":material/tune:"):
        upload.begin(Draft((), dataset))
        st.rerun()
    field = f"name:{dataset.id}:{dataset.name}"
    with (
        st.popover("Rename", icon=":material/edit:", key=f"rename {field}"),
        st.form(f"form {field}", border=False),
    ):
        st.text_input("Name", dataset.name, key=field)
        rename = state.reported(
            lambda: datasets.rename(workspace, dataset.id, st.session_state[field])
        )
        st.form_submit_button("Save the name", on_click=rename)
    warning = "It goes to the bin with its labels and results, and can be restored."
    delete, key = partial(recycle_bin.delete_dataset, workspace, dataset.id), f"delete:{dataset.id}"
    widgets.confirm("Delete", warning, "Delete this dataset", delete, key, icon=":material/delete:")


def _latest_addition(current: Current, addition: Addition) -> None:
    workspace, dataset = current.workspace, current.dataset
    counts = additions.describe(addition.new, addition.known, addition.edited)
    said = as_text(f"Last added: {addition.name}, on {addition.created[:10]}. {counts}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(said, width="content")
        if flagged := len(current.edited_since_labelled):
            label = f"Look again at {widgets.count(flagged, 'edited review')}"
            if st.button(label, type="tertiary", icon=":material/flag:"):
                st.switch_page("pages/label.py")
        if additions.can_undo(workspace, dataset, addition):
            warning = (
                "Its new reviews go, and edited ones return to what they were. "
                "Labels on those that go come back if you add them again."
            )
            undo = partial(additions.undo, workspace, dataset.id, addition)
            key = f"undo:{addition.edition}"
            widgets.confirm("Undo", warning, "Undo this addition", undo, key, type="tertiary")


def _dataset(current: Current) -> None:
    """Show a dataset. Its controls come first, so they are there even if it cannot be read."""
    dataset = current.dataset
    st.subheader(as_text(dataset.name), anchor=False)
    model = f"rated by {dataset.model or GENERAL_MODEL}"
    text = ", ".join(dataset.options.text or ())
    st.caption(as_text(f"Added {dataset.created[:10]} · text from {text} · {model}"))
    status = st.container()
    with st.container(horizontal=True):
        download = st.container(width="content")
        _manage(current)
    if current.latest_addition:
        _latest_addition(current, current.latest_addition)
    with status:
        analysis = progress.need_analysis(current)
    if analysis is not None:
        with download:
            _download(current, analysis)
    upload.what_was_read(current.reviews, dataset.notes)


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
    _new_reviews()
    card = st.container()
    bin_list.datasets(state.workspace())
    if current is not None:
        with card.container(border=True):
            _dataset(current)
        return
    st.space("small")
    for column, (icon, title, text) in zip(
        st.columns(len(_STEPS), border=True), _STEPS, strict=True
    ):
        column.markdown(f"#### :material/{icon}: {title}")
        column.caption(text)
