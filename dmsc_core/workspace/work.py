"""What each kind of job does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, Protocol

import numpy as np

from dmsc_core.intake import ReadOptions
from dmsc_core.labelling import queue
from dmsc_core.models import load_rating_model, load_term_model
from dmsc_core.ratings.encoding import analyze
from dmsc_core.ratings.fixed_model import RatingModel
from dmsc_core.ratings.fixed_training import predict, rating_card, train_ratings
from dmsc_core.ratings.rated_texts import rated_texts
from dmsc_core.results.analysis import likeliest
from dmsc_core.results.verdicts import Labels, true_ratings
from dmsc_core.schema import Aspect, Reviews, Scale
from dmsc_core.terms.term_parts import read_part, sample_order
from dmsc_core.training.loop import Status
from dmsc_core.training.metrics import compare
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace import datasets, jobs, labels, stored, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace

FIRST_PART, LARGEST_PART = 100, 1000


class Reports(Protocol):
    def stage(self, message: str) -> None: ...
    def progress(self, done: int, total: int) -> None: ...
    def training(self, status: Status) -> None: ...


def perform(workspace: Workspace, job: Job, report: Reports) -> None:
    options = ReadOptions.from_dict(job.request["options"])
    dataset = replace(datasets.get(workspace, job.dataset), options=options)
    work = {jobs.ANALYSIS: _analysis, jobs.TERMS: _terms, jobs.TRAINING: _training}[job.kind]
    work(workspace, job, dataset, datasets.load_reviews(workspace, dataset), report)


def _analysis(
    workspace: Workspace, job: Job, dataset: Dataset, reviews: Reviews, report: Reports
) -> None:
    request = job.request
    place = datasets.folder(workspace, dataset.id) / request["folder"]
    if place.exists():  # a page looked for it just before it was saved
        return
    model = load_rating_model(versions.location(workspace, request["model"]))
    report.stage("Rating reviews")
    analysis = analyze(
        reviews,
        model,
        use_overall=request["use_overall"],
        tagger=request["tagger"],
        rivals=True,
        progress=report.progress,
    )
    report.stage("Saving")
    stored.save_analysis(analysis, place)


def _terms(
    workspace: Workspace, job: Job, dataset: Dataset, reviews: Reviews, report: Reports
) -> None:
    """In random order and growing parts, so that whatever is finished is a fair sample."""
    request = job.request
    model = load_term_model(versions.location(workspace, request["model"]))
    place = datasets.folder(workspace, dataset.id) / request["folder"]
    order = sample_order(reviews)
    finished = [row for part in stored.load_term_parts(place) for row in part.rows]
    waiting = order[~np.isin(order, finished)]
    number = max((int(path.name[5:]) for path in stored.term_parts(place)), default=0)
    report.stage("Finding terms")
    while len(waiting):
        done = len(order) - len(waiting)
        rows, waiting = np.split(waiting, [int(np.clip(done // 2, FIRST_PART, LARGEST_PART))])

        def advance(count: int, _: int, done: int = done) -> None:
            report.progress(done + count, len(order))

        part = read_part(model, reviews, rows, request["tagger"], request["listed_terms"], advance)
        report.stage("Finding terms")
        stored.save_term_part(part, place, number := number + 1)


def _audit(
    reviews: Reviews, audit: Labels, old: RatingModel, new: RatingModel
) -> dict[str, Any] | None:
    """Both models on the audit pool's ratings, from its labels or from the file."""
    shared = [aspect for aspect in new.aspects if aspect in old.aspects]
    pool = queue.audit_pool(reviews)
    truth = audit.over(true_ratings(reviews, new.aspects))[pool][:, _places(new, shared)]
    if np.isnan(truth).all():
        return None
    texts = [reviews.texts[row] for row in pool]
    before, after = (
        likeliest(predict(m, texts), m.aspects)[:, _places(m, shared)] for m in (old, new)
    )
    return asdict(compare(truth, before, after, shared))


def _places(model: RatingModel, aspects: Sequence[Aspect]) -> list[int]:
    return [model.aspects.index(aspect) for aspect in aspects]


def _training(
    workspace: Workspace, job: Job, dataset: Dataset, reviews: Reviews, report: Reports
) -> None:
    request = job.request
    aspects = [Aspect(a["name"], Scale(**a["scale"])) for a in request["aspects"]]
    settings = TrainSettings(**request["settings"])
    given = labels.load(workspace, dataset, aspects, up_to=request["labels_up_to"])
    pool = queue.audit_pool(reviews)
    audit = labels.audited(dataset, pool, given)
    in_pool = np.isin(np.arange(len(reviews)), pool)[:, None]
    fair = Labels(
        np.where(in_pool, audit.given, given.given), np.where(in_pool, audit.rating, given.rating)
    )
    report.stage("Preparing")
    state_file = jobs.folder(workspace, job.id) / "state.pt"
    trained = train_ratings(
        rated_texts(reviews, aspects, labels=fair, audit=pool),
        replace(settings, start=str(versions.location(workspace, settings.start))),
        state_file=state_file,
        watch=report.training,
    )
    origin: dict[str, Any] = {"dataset": dataset.id, "start": settings.start}
    if dataset.model:
        old = load_rating_model(versions.location(workspace, dataset.model))
        origin |= {
            "compared_with": dataset.model,
            "audit": _audit(reviews, audit, old, trained.model),
        }
    model = replace(trained.model, metrics=trained.model.metrics | {"origin": origin})
    report.stage("Saving")
    card = rating_card(request["name"], trained, dataset.name, settings.start)
    model.save(workspace.models / request["name"], card)
    state_file.unlink()
