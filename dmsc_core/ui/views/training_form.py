"""The Models page's training form, and its jobs with their live curves."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import streamlit as st

from dmsc_core import intake
from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions
from dmsc_core.paths import DEFAULT_MODEL
from dmsc_core.ratings.rated_texts import file_aspects, rated_texts
from dmsc_core.results import style
from dmsc_core.schema import Aspect, Reviews
from dmsc_core.training.settings import TrainSettings
from dmsc_core.ui import charts, progress, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.widgets import as_text, named
from dmsc_core.workspace import jobs, requests, versions
from dmsc_core.workspace.store import Workspace

FROM_FILE, FROM_LABELS = "The file's ratings", "Your labels"


def show_model(name: str) -> None:
    state.put("models:chosen", name)
    state.put("models:view", "Versions")
    st.rerun()


@st.fragment(run_every=1)
def _live(workspace: Workspace, job_id: str) -> None:
    job = jobs.find(workspace, job_id)
    if job is None or not job.active:
        st.rerun()
    progress.bar(workspace, job)
    charts.training_curves(job.curve, job.total)


def jobs_in_hand(workspace: Workspace) -> None:
    for job in jobs.every(workspace):
        if job.kind != jobs.TRAINING:
            continue
        if job.state == jobs.DONE:
            jobs.discard(workspace, job.id)
            show_model(job.product)
        with st.container(border=True):
            st.markdown(
                f"**Training {as_text(job.product)}** &nbsp; :gray[It carries on "
                "if you close this tab.]"
            )
            if job.active:
                _live(workspace, job.id)
            else:
                progress.stopped(workspace, job)
                widgets.action(
                    "Discard",
                    jobs.discard,
                    workspace,
                    job.id,
                    key=f"discard:{job.id}",
                    type="tertiary",
                )


def _from_file(current: Current) -> tuple[Reviews, ReadOptions, tuple[Aspect, ...]]:
    reviews, saved = current.reviews, current.dataset.options
    columns = list(reviews.table.columns)
    left, right = st.columns([1, 2])
    text = left.multiselect(
        "Text",
        columns,
        **state.kept(current.key("train:text"), list(reviews.columns.text), columns),
    )
    rated = right.multiselect(
        "Rating columns, one an aspect",
        columns,
        **state.kept(current.key("train:aspects"), list(reviews.columns.aspects), columns),
    )
    if not text or not rated:
        return reviews, saved, ()
    options = replace(saved, text=tuple(text), aspects=tuple(rated), segments=())
    if (options.text, options.aspects) != (saved.text, saved.aspects):
        reviews = latest(
            "training reviews",
            (current.reading, text, rated),
            lambda: intake.to_reviews(reviews.table, options),
        )
    return reviews, options, file_aspects(reviews)


def _settings(current: Current, aspects: tuple[Aspect, ...]) -> TrainSettings:
    models = versions.usable(current.workspace, raters=True)
    default = current.dataset.model if current.dataset.model in models else DEFAULT_MODEL
    start = st.selectbox("Start from", models, list(models).index(default), width=320)
    with st.expander("More options"):
        left, right = st.columns(2, gap="large")
        epochs = left.number_input("Epochs", 1, 100, None, placeholder="Suited to the data")
        if models[start].takes_names:
            right.caption("Mentions are found by each aspect's name, phrases and answers.")
            return TrainSettings(start, epochs=epochs)
        vectors = left.text_input(
            "Word vectors in GloVe's format",
            placeholder="A file's path; empty for the start model's",
        ).strip()
        paper_size = left.checkbox(
            "The paper's size",
            help="4 layers of 600 units, trained afresh. Without a GPU, this takes hours.",
        )
        right.caption(
            "Words that show an aspect is mentioned, separated by commas. More "
            "are learned from the data."
        )
        typed = {
            aspect.name: right.text_input(named(aspect.name), key=f"cues:{aspect.name}")
            for aspect in aspects
        }
    if vectors and not Path(vectors).expanduser().is_file():
        raise InputError(
            f"There is no file at {vectors}. Give the path of a GloVe text file, or leave it empty."
        )
    cues = {name: words.replace(",", " ").split() for name, words in typed.items() if words.strip()}
    path = str(Path(vectors).expanduser().resolve()) if vectors else None
    return TrainSettings(start, epochs=epochs, paper_size=paper_size, vectors=path, cues=cues)


def draw(current: Current | None) -> None:
    if current is None:
        widgets.empty(
            "Training needs reviews: a file with ratings, or any file and your own labels.",
            "data",
            "Add reviews",
        )
        return
    dataset, workspace = current.dataset, current.workspace
    default = FROM_FILE if current.reviews.ratings else FROM_LABELS
    source = widgets.choose(
        "Learn from",
        [FROM_FILE, FROM_LABELS],
        current.key("train:from"),
        default=default,
        hide_label=False,
    )
    reviews, options = current.reviews, dataset.options
    aspects = current.aspects
    if source == FROM_FILE:
        reviews, options, aspects = _from_file(current)
        if not aspects:
            st.info("Choose the text, and at least one column of ratings.")
            return
    given = current.labels(aspects)
    if source == FROM_LABELS and not given.given.any():
        widgets.empty("No review of this dataset is labelled yet.", "label", "Start labelling")
        return
    key = (current.revision, options, aspects)
    data = latest(
        "training data",
        key,
        lambda: rated_texts(reviews, aspects, labels=given, audit=current.pool),
    )
    each = (
        f"{a.name} ({style.scale_name(a.scale)}): {count:,}"
        for a, count in zip(aspects, data.counts, strict=True)
    )
    st.caption(
        as_text(
            f"Ratings to learn from: {'; '.join(each)}. Labels override the file's ratings. The "
            "audit sample, and every fifth row that the file rates, are held out."
        )
    )
    settings = _settings(current, aspects)
    busy = any(job.kind == jobs.TRAINING and job.active for job in jobs.every(workspace))
    if st.button(
        "Start training",
        type="primary",
        disabled=busy,
        help="One is already running." if busy else None,
    ):
        data.check()
        jobs.start(
            workspace, requests.training(workspace, dataset, aspects, settings, options=options)
        )
        st.rerun()
