"""Background jobs on screen, and the results that pages wait for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from dmsc_core.insights import trust
from dmsc_core.intake import for_dashboard
from dmsc_core.results.analysis import Analysis
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.ui import filters, widgets
from dmsc_core.ui.current import Current, choose_dataset
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import aspect_lists, jobs, parts, requests
from dmsc_core.workspace.encoded import Sample
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.parts import Parts
from dmsc_core.workspace.store import Workspace


def bar(workspace: Workspace, job: Job) -> None:
    """A running job's progress, with a button that cancels it."""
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
    """Why a job is not running, with a button that carries it on."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == jobs.FAILED:
            st.error(as_text(for_dashboard(job.message)))
        else:
            st.info("Cancelled. What was finished is kept.")
        widgets.action("Resume", jobs.start, workspace, job, key=f"resume:{job.id}")


@st.fragment(run_every=1)
def _watch(workspace: Workspace, job_id: str, growing: Callable[[], int], shown: int) -> None:
    """Redraw the whole page once the job ends, or once it has its first part of the results."""
    job, finished = jobs.find(workspace, job_id), growing()
    if job is None or not job.active or (finished and not shown):
        st.rerun()
    bar(workspace, job)
    if finished > shown and st.button(
        "Update the results", type="tertiary", icon=":material/refresh:"
    ):
        st.rerun()


def _follow(
    workspace: Workspace, wanted: Job, growing: Callable[[], int] = int, shown: int = 0
) -> None:
    """`growing` counts the reviews that have results, of which `shown` are on screen."""
    job = jobs.find(workspace, wanted.id)
    outdated = job is not None and job.product != wanted.product
    if job is None or (not job.active and (outdated or job.state == jobs.DONE)):
        jobs.start(workspace, wanted)
    elif outdated:  # it gives way, and the page is then drawn again
        jobs.cancel(workspace, job.id)
    elif not job.active:
        return stopped(workspace, job)
    return _watch(workspace, wanted.id, growing, shown)


def follow_parts(current: Current, wanted: Job, store: Parts, shown: int) -> None:
    """The job's progress, unless all the reviews are `shown`."""
    total = int(store.wanted.sum())
    if shown < total:
        _follow(current.workspace, wanted, lambda: total - store.left(), shown)
        if shown and current.latest_addition:  # what is missing is then no random part
            st.caption(f"Left out until they are read: {widgets.count(total - shown, 'review')}.")
        elif shown:
            st.caption(trust.about_sample(shown, total))


def need_dataset() -> Current | None:
    current = choose_dataset()
    if current is None:
        widgets.empty(
            "There are no reviews yet. Upload a file, or try the sample.", "data", "Add reviews"
        )
    return current


def need_sample(current: Current) -> Sample | None:
    """A random sample of the reviews, encoded. It grows, under its progress, to about 1,000."""
    encoded = current.encoded
    plan = encoded.sample_plan

    def ready() -> int:
        """Nothing until there are two parts: one is too little to suggest names from."""
        count = len(encoded.finished(plan))
        return 0 if count < len(plan[:2]) else parts.size(plan[:count])

    found = current.sample if ready() else None
    shown = len(found.rows) if found else 0
    if shown < parts.size(plan) or (current.is_named and encoded.parts.left()):
        _follow(
            current.workspace, requests.encoding(current.workspace, current.dataset), ready, shown
        )
    return found


def _rate_sample(current: Current, results: Parts) -> None:
    """The page rates what is encoded of the sample itself, which is quicker than a new worker."""
    encoded = current.encoded
    if unrated := encoded.unrated(results, encoded.sample_plan):
        model = current.general_model
        with st.spinner("Applying your aspects"):
            for part in unrated:
                encoded.rate(part, model, current.dataset.tagger, results)


def need_aspects() -> None:
    widgets.empty(
        "Say what you want to know of these reviews, such as price or delivery, and each is rated. "
        "A list is suggested from the reviews themselves.",
        "aspects",
        "Choose aspects",
    )


def need_analysis(current: Current) -> Analysis | None:
    """The ratings so far. If they are not all there, the reason is drawn, or the progress."""
    results = current.analysis_parts
    if results is None or not current.rated:
        need_aspects()
        return None
    if current.is_named:
        _rate_sample(current, results)
    shown = 0 if current.analysis is None else int(current.analysis.read.sum())
    follow_parts(current, requests.ratings(current.workspace, current.dataset), results, shown)
    problem = shown and current.misfit
    if not results.wanted.any():
        problem = f"None of these reviews is in a language that {current.dataset.model} reads."
    if problem:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(as_text(problem))
            if not current.is_named and st.button("Name your own aspects"):
                aspect_lists.use(current.workspace, current.dataset)
                st.switch_page("pages/aspects.py")
    return current.analysis


def need_ratings() -> tuple[Current, filters.Selection, Analysis] | None:
    """The dataset, its filters and its analysis, for a page that has nothing to show without."""
    current = need_dataset()
    if current is None:
        return None
    selection, analysis = filters.sidebar(current), need_analysis(current)
    if analysis is None:
        return None
    return current, replace(selection, rows=selection.rows & analysis.read), analysis


def need_terms(current: Current) -> TermPart | None:
    """The terms found so far, under the run's progress if it has not finished."""
    found = current.terms
    read = 0 if found is None else len(found.rows)
    if not current.term_parts.wanted.any():
        st.info("Terms are found only in English, and none of these reviews is in English.")
    if read == current.term_parts.wanted.sum():
        return found
    wanted = requests.terms(current.workspace, current.dataset)
    if current.dataset.model and jobs.find(current.workspace, wanted.id) is None:
        with st.container(border=True):
            st.markdown("Find what these reviews speak of, beyond the aspects that are rated.")
            widgets.action(
                "Find terms and themes", jobs.start, current.workspace, wanted, type="primary"
            )
        return found
    follow_parts(current, wanted, current.term_parts, read)
    return found
