"""What each kind of job does: it calls the pipeline, and stores what comes back."""

from __future__ import annotations

import shutil
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.models import load_general_model, load_rating_model, load_term_model
from dmsc_core.pipeline import passes
from dmsc_core.runtime.scores import Origin
from dmsc_core.schema import Reviews, within
from dmsc_core.workspace import aspect_lists, datasets, jobs, learning, parts, stored, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.encoded import Encoded
from dmsc_core.workspace.jobs import ReadRequest, TrainRequest
from dmsc_core.workspace.topic_store import TopicStore

if TYPE_CHECKING:
    from dmsc_core.workspace.worker import Reporter


def perform(report: Reporter) -> None:
    workspace, job, request = report.workspace, report.job, report.job.request
    dataset = replace(datasets.get(workspace, job.dataset), options=request.options)
    model = request.settings.start if isinstance(request, TrainRequest) else request.model
    languages = versions.manifest(workspace, model).languages
    reviews = datasets.load_reviews(workspace, dataset).read_in(languages)
    if isinstance(request, TrainRequest):
        _train(request, dataset, reviews, report)
    else:
        stored.drop_stale(workspace, keep=job)
        read = {jobs.ANALYSIS: _rate, jobs.ENCODING: _encode, jobs.TERMS: _find_terms}
        try:
            read[job.kind](request, dataset, reviews, report)
        finally:
            if not datasets.find(workspace, dataset.id, binned=True):  # removed in mid-part
                shutil.rmtree(datasets.folder(workspace, dataset.id), ignore_errors=True)


def _rate(request: ReadRequest, dataset: Dataset, reviews: Reviews, report: Reporter) -> None:
    place = datasets.folder(report.workspace, dataset.id) / request.folder
    store = stored.parts_in(place, reviews, overall=request.use_overall)
    plan = passes.sample_first(reviews, store.waiting(), first=passes.CHUNK_ROWS)
    if not plan:  # a page looked for it just before it was saved
        return
    model = load_rating_model(versions.location(report.workspace, request.model))
    wanted, done = passes.Wanted(request.use_overall, request.tagger, rivals=True), 0
    report.stage("Rating reviews")
    for rows in map(np.sort, plan):
        advance = within(report.progress, done, parts.size(plan))
        found = passes.analyze(reviews.take(rows), model, wanted, advance)
        report.stage("Rating reviews")  # a discarded job stops here, and leaves no folder behind
        stored.save_analysis(found, store, rows)
        done += len(rows)
    parts.keep_newest(place.parent, jobs.ANALYSIS, stored.KEPT)


def _encode(request: ReadRequest, dataset: Dataset, reviews: Reviews, report: Reporter) -> None:
    """Encode the parts, and rate them for the list as it stands before each step.

    So a change of names neither restarts the worker nor waits for it. A list that has just changed
    may change again, so a part is encoded before it is rated. Other weights or texts end the job.
    """
    workspace = report.workspace
    encoded = Encoded(datasets.folder(workspace, dataset.id) / request.folder, reviews)
    manifest = versions.manifest(workspace, request.model)
    mine, results = stored.encoding_folder(workspace, dataset, manifest), None
    general, topics = load_general_model(manifest.folder), TopicStore.of(workspace, dataset.id)
    parts.keep_newest(encoded.place.parent, jobs.ENCODING, stored.KEPT_ENCODINGS)
    while True:
        now = datasets.get(workspace, dataset.id)
        name, about = aspect_lists.model_name(workspace, now), aspect_lists.load(workspace, now)
        model = versions.manifest(workspace, name)
        if stored.encoding_folder(workspace, now, model) != mine:
            return
        if model.version != manifest.version:
            manifest, general = model, load_general_model(model.folder)
        in_use = name == now.model
        plan = topics.plan(encoded, in_use=in_use)
        before, results = results, encoded.results(manifest, about, now.tagger)
        waiting = plan[len(encoded.finished(plan)) :]
        unrated = encoded.unrated(results, plan) if about and in_use else []
        if not waiting and not unrated:
            if topics.wanted:
                report.stage("Finding topics")
                topics.update(encoded, in_use=in_use)
            return
        total = parts.size(plan)
        done = total - parts.size(waiting or [part.rows for part in unrated])
        report.stage("Reading reviews" if waiting else "Applying your aspects")
        report.progress(done, total)
        if waiting and (not unrated or (before and before.place != results.place)):
            encoded.encode(waiting[0], general, within(report.progress, done, total))
        else:
            encoded.rate(unrated[0], general.about(about), now.tagger, results)


def _find_terms(request: ReadRequest, dataset: Dataset, reviews: Reviews, report: Reporter) -> None:
    place = datasets.folder(report.workspace, dataset.id) / request.folder
    store = stored.parts_in(place, reviews)
    if not store.left():
        return
    model = load_term_model(versions.location(report.workspace, request.model))
    report.stage("Finding terms")
    for part in passes.term_parts(
        reviews,
        model,
        tagger=request.tagger,
        listed=request.listed_terms,
        waiting=passes.sample_first(reviews, store.waiting()),
        progress=report.progress,
    ):
        report.stage("Finding terms")  # a discarded job stops here, and leaves no folder behind
        stored.save_term_part(part, store)


def _train(request: TrainRequest, dataset: Dataset, reviews: Reviews, report: Reporter) -> None:
    from dmsc_core.pipeline import fitting

    workspace, aspects, start = report.workspace, request.aspects, request.settings.start
    first = versions.manifest(workspace, start)
    before = learning.seen_by(workspace, dataset, reviews, first)
    data = learning.training_data(
        workspace, dataset, reviews, aspects, first, up_to=request.labels_up_to
    )
    state_file = report.folder / f"state{dataset.edition}.pt"
    report.stage("Preparing")
    source = learning.source(workspace, dataset, reviews, aspects)
    trained = fitting.train_ratings(
        data,
        replace(request.settings, start=str(first.folder), source=source),
        request.about,
        before=before,
        state_file=state_file,
        watch=report.training,
        progress=report.progress,
    )
    audit = None
    about = aspect_lists.load(workspace, dataset)
    in_use = versions.manifest(workspace, dataset.model) if dataset.model else None
    if in_use and aspect_lists.aspects_of(in_use, about):
        old = load_rating_model(in_use.folder, about if in_use.takes_names else ())
        test = learning.fair_to(workspace, dataset, reviews, in_use, data.new_to(before))
        audit = fitting.compare(test, old, trained.model)
    report.stage("Saving")
    origin = Origin(dataset.id, start, dataset.model, audit)
    fitting.save(trained, workspace.models / request.name, origin)
    state_file.unlink()
