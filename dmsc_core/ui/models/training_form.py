"""The Models page's training form, and its jobs with their live curves."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions
from dmsc_core.paths import DEFAULT_MODEL
from dmsc_core.ratings.rated_texts import TEST, RatedTexts, file_aspects
from dmsc_core.results import style
from dmsc_core.results.verdicts import rating_columns
from dmsc_core.schema import NOT_ENGLISH, Aspect, Reviews
from dmsc_core.training.settings import TrainSettings
from dmsc_core.ui import access, charts, progress, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.widgets import as_text, named
from dmsc_core.workspace import datasets, jobs, requests, training_data, versions
from dmsc_core.workspace.store import Workspace

FROM_FILE, FROM_LABELS = "The file's ratings", "Your labels"
_WATCHED = "watched trainings"


def show_model(name: str) -> None:
    state.put("models:chosen", name)
    state.put("models:view", "Versions")
    st.rerun()


def open_on_labels(current: Current) -> None:
    state.put("models:view", "Train")
    state.put(current.key("train:from"), FROM_LABELS)
    st.session_state.pop(_WATCHED, None)  # or one that has ended would take the form's place
    st.switch_page("pages/models.py")


@st.fragment(run_every=1)
def _live(workspace: Workspace, job_id: str) -> None:
    job = jobs.find(workspace, job_id)
    if job is None or not job.active:
        st.rerun()
    progress.bar(workspace, job)
    charts.training_curves(job.curve, job.total)


def show_trainings(current: Current) -> None:
    """Draw this dataset's trainings. Another's wait until that dataset is chosen."""
    workspace, watched = current.workspace, st.session_state.setdefault(_WATCHED, set())
    for job in jobs.every(workspace):
        if (job.kind, job.dataset) != (jobs.TRAINING, current.dataset.id):
            continue
        if job.state == jobs.DONE:
            jobs.discard(workspace, job.id)
            if job.id in watched or state.get("models:view") != "Train":
                show_model(job.product)
            st.success(f"{as_text(job.product)} has finished training. It is under Versions.")
            continue
        watched.add(job.id)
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
            lambda: datasets.load_reviews(
                current.workspace, replace(current.dataset, options=options)
            ),
        )
    return reviews, options, file_aspects(reviews)


def _settings(current: Current, aspects: tuple[Aspect, ...]) -> TrainSettings:
    models = versions.usable(current.workspace, raters=True)
    default = current.dataset.model if current.dataset.model in models else DEFAULT_MODEL
    key = current.key(f"train:start:{default}")
    start = st.selectbox("Start from", models, list(models).index(default), key=key, width=320)
    with st.expander("More options"):
        left, right = st.columns(2, gap="large")
        epochs = left.number_input("Epochs", 1, 100, None, placeholder="Suited to the data")
        if models[start].takes_names:
            right.caption("Mentions are found by each aspect's name, phrases and answers.")
            return TrainSettings(start, epochs=epochs)
        vectors = ""
        if access.may_name_paths():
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


def _with_labels(current: Current) -> tuple[Reviews, ReadOptions]:
    reviews, options = current.reviews, current.dataset.options
    columns = rating_columns(list(reviews.ratings), current.aspects).values()
    also = as_text(f"Also learn from the file's ratings: {', '.join(columns)}")
    if columns and not st.checkbox(also, **state.kept(current.key("train:also"), True)):
        return replace(reviews, ratings={}), replace(options, aspects=())
    return reviews, options


def _describe(data: RatedTexts, labelled: int, unread: int) -> None:
    each = (
        f"{a.name} ({style.scale_name(a.scale)}): {count:,}"
        for a, count in zip(data.aspects, data.counts, strict=True)
    )
    lines = [f"Ratings to learn from: {'; '.join(each)}."]
    if labelled:
        lines.append(f"You have labelled {widgets.count(labelled, 'review')}.")
        lines.append("A label counts before a rating in the file.")
    lines.append("A fifth of all reviews, the audit among them, are never trained on.")
    lines.append(f"{int((data.split == TEST).sum()):,} of those can be scored.")
    if unread:
        lines.append(
            f"Left out as not English: {unread:,}. Start from general to learn from those."
        )
    st.caption(as_text(" ".join(lines)))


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
    if source == FROM_FILE:
        reviews, options, aspects = _from_file(current)
        if not aspects:
            st.info("Choose the text, and at least one column of ratings.")
            return
    elif current.labels(aspects := current.aspects).given.any():
        reviews, options = _with_labels(current)
    else:
        widgets.empty("No review of this dataset is labelled yet.", "label", "Start labelling")
        return
    description = st.container()
    settings = _settings(current, aspects)
    start = versions.manifest(workspace, settings.start)
    data = latest(
        "training data",
        (current.revision, options, aspects, start.languages),
        lambda: training_data.load(workspace, dataset, reviews, aspects, start),
    )
    with description:
        unread = reviews.read_in(start.languages).status == NOT_ENGLISH
        _describe(data, int(current.labels(aspects).done.sum()), int(unread.sum()))
    busy = any(job.kind == jobs.TRAINING and job.active for job in jobs.every(workspace))
    if st.button(
        "Start training",
        type="primary",
        disabled=busy,
        help="One is already running." if busy else None,
    ):
        data.check()
        job = requests.training(workspace, dataset, aspects, settings, options=options)
        jobs.start(workspace, job)
        st.rerun()
