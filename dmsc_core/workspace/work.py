"""What each kind of job does: it calls the pipeline, and stores what comes back."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from dmsc_core.labelling import queue
from dmsc_core.models import load_rating_model, load_term_model
from dmsc_core.pipeline import passes
from dmsc_core.ratings.rated_texts import rated_texts
from dmsc_core.results.verdicts import true_ratings
from dmsc_core.runtime.scores import Origin
from dmsc_core.schema import Reviews
from dmsc_core.workspace import datasets, jobs, labels, stored, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import ReadRequest, TrainRequest

if TYPE_CHECKING:
    from dmsc_core.workspace.worker import Reporter


def perform(report: Reporter) -> None:
    workspace, job, request = report.workspace, report.job, report.job.request
    dataset = replace(datasets.get(workspace, job.dataset), options=request.options)
    reviews = datasets.load_reviews(workspace, dataset)
    if isinstance(request, TrainRequest):
        _train(request, dataset, reviews, report)
    else:
        stored.drop_stale(workspace, keep=job)
        (_rate if job.kind == jobs.ANALYSIS else _find_terms)(request, dataset, reviews, report)


def _rate(request: ReadRequest, dataset: Dataset, reviews: Reviews, report: Reporter) -> None:
    place = datasets.folder(report.workspace, dataset.id) / request.folder
    if place.exists():  # a page looked for it just before it was saved
        return
    model = load_rating_model(versions.location(report.workspace, request.model))
    report.stage("Rating reviews")
    wanted = passes.Wanted(request.use_overall, request.tagger, rivals=True)
    analysis = passes.analyze(reviews, model, wanted, report.progress)
    report.stage("Saving")
    stored.save_analysis(analysis, place)


def _find_terms(request: ReadRequest, dataset: Dataset, reviews: Reviews, report: Reporter) -> None:
    place = datasets.folder(report.workspace, dataset.id) / request.folder
    model = load_term_model(versions.location(report.workspace, request.model))
    report.stage("Finding terms")
    for part in passes.term_parts(
        reviews,
        model,
        tagger=request.tagger,
        listed=request.listed_terms,
        finished=[row for done in stored.load_term_parts(place) for row in done.rows],
        progress=report.progress,
    ):
        report.stage("Finding terms")  # a discarded job stops here, and leaves no folder behind
        stored.save_term_part(part, place)


def _train(request: TrainRequest, dataset: Dataset, reviews: Reviews, report: Reporter) -> None:
    from dmsc_core.pipeline import fitting

    workspace, aspects, start = report.workspace, request.aspects, request.settings.start
    pool, state_file = queue.audit_pool(reviews), report.folder / "state.pt"
    given = labels.load(workspace, dataset, aspects, up_to=request.labels_up_to)
    given = queue.unbiased(given, pool, dataset.audit_drawn)
    report.stage("Preparing")
    trained = fitting.train_ratings(
        rated_texts(reviews, aspects, labels=given, audit=pool),
        replace(
            request.settings, start=str(versions.location(workspace, start)), source=dataset.name
        ),
        state_file=state_file,
        watch=report.training,
    )
    audit = None
    if dataset.model:
        old = load_rating_model(versions.location(workspace, dataset.model))
        truth = given.over(true_ratings(reviews, aspects))[pool]
        audit = fitting.compare(reviews.take(pool), truth, old, trained.model)
    report.stage("Saving")
    origin = Origin(dataset.id, start, dataset.model, audit)
    fitting.save(trained, workspace.models / request.name, origin)
    state_file.unlink()
