"""Background jobs on screen, and the results that pages wait for."""

from __future__ import annotations

import streamlit as st

from dmsc_core.results.analysis import Analysis
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.ui import filters, widgets
from dmsc_core.ui.current import Current, choose_dataset
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import jobs, requests, stored
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace


def bar(workspace: Workspace, job: Job) -> None:
    """A running job's progress, with a button that cancels it."""
    text = job.message
    if job.total and job.done < job.total:
        unit = "steps" if job.kind == jobs.TRAINING else "reviews"
        text += f": {job.done:,} of {job.total:,} {unit}"
        if job.seconds_left is not None:
            text += f", about {widgets.duration(job.seconds_left)} left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.done / max(job.total, 1), 1.0), text)
        widgets.action("Cancel", jobs.cancel, workspace, job.id, key=f"cancel:{job.id}")


def stopped(workspace: Workspace, job: Job) -> None:
    """Why a job is not running, with a button that carries it on."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == jobs.FAILED:
            st.error(as_text(job.message))
        else:
            st.info("Cancelled. What was finished is kept.")
        widgets.action("Resume", jobs.start, workspace, job, key=f"resume:{job.id}")


@st.fragment(run_every=1)
def _watch(workspace: Workspace, job: Job, parts: int | None) -> None:
    """Redraw the whole page once the job ends, or once it has its first part of the results."""
    now = jobs.find(workspace, job.id)
    place = workspace.datasets / job.dataset / job.product
    finished = len(stored.term_parts(place))
    if now is None or not now.active or (parts == 0 and finished):
        st.rerun()
    bar(workspace, now)
    newer = parts and finished > parts
    if newer and st.button("Update the results", type="tertiary", icon=":material/refresh:"):
        st.rerun()


def _follow(workspace: Workspace, wanted: Job, parts: int | None = None) -> None:
    job = jobs.find(workspace, wanted.id)
    if job is None or job.state == jobs.DONE:  # done, yet its results are gone
        jobs.start(workspace, wanted)
    elif not job.active:
        return stopped(workspace, job)
    return _watch(workspace, wanted, parts)


def need_dataset() -> Current | None:
    current = choose_dataset()
    if current is None:
        widgets.empty(
            "There are no reviews yet. Upload a file, or try the sample.", "data", "Add reviews"
        )
    return current


def need_analysis(current: Current) -> Analysis | None:
    """The rating model's results. If they are not there, the reason is drawn, or the progress."""
    if current.dataset.model is None:
        widgets.empty(
            "These reviews have no rating model. The Terms page works on reviews of anything, and "
            "the Models page can train a model on your own aspects.",
            "terms",
            "See terms and themes",
        )
    elif current.analysis is None:
        wanted = requests.analysis(current.workspace, current.dataset, current.dataset.model)
        _follow(current.workspace, wanted)
    elif current.misfit:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(as_text(current.misfit))
            if st.button("See terms and themes"):
                st.switch_page("pages/terms.py")
    return current.analysis


def need_ratings() -> tuple[Current, filters.Selection, Analysis] | None:
    """The dataset, its filters and its analysis, for a page that has nothing to show without."""
    current = need_dataset()
    if current is None:
        return None
    selection, analysis = filters.sidebar(current), need_analysis(current)
    return None if analysis is None else (current, selection, analysis)


def need_terms(current: Current) -> TermPart | None:
    """The terms found so far, under the run's progress if it has not finished."""
    found, readable = current.terms, int(current.reviews.readable.sum())
    read = 0 if found is None else len(found.rows)
    if read == readable:
        return found
    wanted = requests.terms(current.workspace, current.dataset)
    if current.dataset.model and jobs.find(current.workspace, wanted.id) is None:
        with st.container(border=True):
            st.markdown("Find what these reviews speak of, beyond the model's fixed aspects.")
            widgets.action(
                "Find terms and themes", jobs.start, current.workspace, wanted, type="primary"
            )
        return found
    _follow(current.workspace, wanted, current.term_parts)
    if read:
        st.caption(f"Showing a random sample of {read:,} of the {readable:,} reviews.")
    return found
