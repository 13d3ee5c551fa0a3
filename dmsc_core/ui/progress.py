"""Background jobs on screen, and the results that pages wait for."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from dmsc_core.insights import trust
from dmsc_core.intake import for_dashboard
from dmsc_core.results.analysis import Analysis
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.topics.results import Topics
from dmsc_core.ui import filters, reader, widgets
from dmsc_core.ui.current import Current, choose_dataset
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import aspect_lists, datasets, jobs, requests
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace


def bar(workspace: Workspace, job: Job) -> None:
    """Draw a running job's progress, with a button that cancels it."""
    text = job.message
    if job.total and job.done < job.total:
        unit = "steps" if job.curve.steps else "reviews"
        text += f": {job.done:,} of {job.total:,} {unit}"
        if job.seconds_left is not None:
            text += f", about {widgets.duration(job.seconds_left)} left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.done / max(job.total, 1), 1.0), text)
        widgets.action("Cancel", jobs.cancel, workspace, job.id, key=f"cancel:{job.id}")


def stopped(workspace: Workspace, job: Job) -> None:
    """Draw why a job is not running, with a button that carries it on."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == jobs.FAILED:
            st.error(as_text(for_dashboard(job.message)))
        else:
            st.info("Cancelled. What was finished is kept.")
        widgets.action("Resume", jobs.start, workspace, job, key=f"resume:{job.id}")


Counts = Callable[[Current], tuple[int, ...]]
"""Return how many reviews have each kind of result that a page shows."""


@st.fragment(run_every=1)
def _watch(current: Current, job_id: str, counts: Counts, shown: tuple[int, ...]) -> None:
    """Redraw the whole page once the job ends, or once it has the first results of some kind."""
    workspace = current.workspace
    job, dataset = jobs.find(workspace, job_id), datasets.find(workspace, current.dataset.id)
    if job is None or not job.active or dataset is None:
        st.rerun()
    pairs = list(zip(counts(Current(workspace, dataset)), shown, strict=True))
    if any(now and not before for now, before in pairs):
        st.rerun()
    bar(workspace, job)
    if any(now > before for now, before in pairs) and st.button(
        "Update the results", type="tertiary", icon=":material/refresh:"
    ):
        st.rerun()


def follow(current: Current, wanted: Job, counts: Counts) -> bool:
    """Start a job unless it runs or was stopped, and draw it. Return False if drawn already."""
    if wanted.id in current.followed:
        return False
    current.followed.add(wanted.id)
    workspace, shown = current.workspace, counts(current)
    job = jobs.find(workspace, wanted.id)
    if job is None or job.state == jobs.DONE or job.request != wanted.request:
        jobs.start(workspace, wanted)
    elif not job.active:
        stopped(workspace, job)
        return True
    _watch(current, wanted.id, counts, shown)
    return True


def _say_how_many(current: Current, shown: int, total: int) -> None:
    if shown and current.latest_addition:  # what is missing is then no random part
        st.caption(f"Left out until they are read: {widgets.count(total - shown, 'review')}.")
    elif shown:
        st.caption(trust.about_sample(shown, total))


def _analysed(current: Current) -> tuple[int, ...]:
    pipeline = current.pipeline
    return int(pipeline.ratings.done().sum()), int(pipeline.topic_table.done().sum())


def follow_analysis(current: Current, shown: int, total: int) -> None:
    """Draw the progress of the job for ratings and topics, unless all the reviews are `shown`."""
    if shown < total and follow(current, requests.analysis(current.dataset), _analysed):
        _say_how_many(current, shown, total)


def need_dataset() -> Current:
    """Return the chosen dataset. If there is none, the page says so and stops."""
    if (current := choose_dataset()) is None:
        message = "There are no reviews yet. Upload a file, or try the sample."
        widgets.empty(message, "data", "Add reviews")
        st.stop()
    return current


def need_aspects() -> None:
    widgets.empty(
        "Say what you want to know of these reviews, such as price or delivery, and each is rated.",
        "aspects",
        "Choose aspects",
    )


def need_analysis(current: Current) -> Analysis | None:
    """Return the ratings so far. If some are missing, draw the progress or the reason."""
    pipeline = current.pipeline
    if not current.rated and pipeline.about is not None:
        need_aspects()
        return None
    shown = 0 if current.analysis is None else int(current.analysis.read.sum())
    follow_analysis(current, shown, int(pipeline.ratings.wanted.sum()))
    problem = shown and pipeline.domain_warning
    if not pipeline.ratings.wanted.any():
        problem = f"None of these reviews is in a language that {current.model.folder.name} reads."
    if problem:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(as_text(problem))
            if not current.model.takes_names and st.button("Name your own aspects"):
                aspect_lists.use(current.workspace, current.dataset)
                st.switch_page("pages/aspects.py")
    return current.analysis


def need_ratings() -> tuple[Current, filters.Selection, Analysis]:
    """Return the dataset, its filters and its analysis. Without those, the page stops."""
    current = need_dataset()
    selection, analysis = filters.sidebar(current), need_analysis(current)
    if analysis is None:
        st.stop()
    return current, replace(selection, rows=selection.rows & analysis.read), analysis


def need_terms(current: Current) -> TermPart | None:
    """Return the terms found so far, under their job's progress if it has not finished."""
    found, total = current.terms, int(current.term_pipeline.terms.wanted.sum())
    shown = 0 if found is None else len(found.rows)
    if not total:
        st.info("Terms are found only in English, and none of these reviews is in English.")
    if shown == total:
        return found
    wanted = requests.terms(current.dataset)
    if jobs.find(current.workspace, wanted.id) is None:
        with st.container(border=True):
            st.markdown("Find what these reviews speak of, beyond the aspects that are rated.")
            widgets.action("Find terms", jobs.start, current.workspace, wanted, type="primary")
        return found
    if follow(current, wanted, lambda now: (int(now.term_pipeline.terms.done().sum()),)):
        _say_how_many(current, shown, total)
    return found


def need_topics(current: Current, *, alone: bool = False) -> Topics | None:
    """Return the topics so far, under the progress of their job. `alone` means without ratings."""
    current.topic_store.want()
    found, wanted = current.topics, current.pipeline.passages.wanted
    if alone and not wanted.any():
        st.info("None of these reviews has words in a language that can be read.")
    reader.ask_again(current)
    shown = 0 if found is None else int(current.pipeline.topic_table.done().sum())
    follow_analysis(current, shown, int(wanted.sum()))
    if alone:  # the ratings say which aspect a topic is under
        follow_analysis(current, 0, int(current.pipeline.ratings.waiting().sum()))
    return found


def offer_to_read_all(current: Current, topics: Topics) -> None:
    """Draw the button that reads the rest, if reading has ended with only a sample read."""
    sampled = topics.sampled_from is not None and not topics.reader  # which has its own budget
    if sampled and not current.pipeline.topic_table.waiting().any():
        widgets.action("Read them all", current.topic_store.want_all, type="tertiary")
