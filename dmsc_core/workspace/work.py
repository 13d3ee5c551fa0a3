"""What each kind of job does: it calls the pipeline, and stores what comes back."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

from dmsc_core.errors import DmscError
from dmsc_core.models import ModelLoader, aspects_of
from dmsc_core.pipeline import cache, stages
from dmsc_core.runtime.scores import Origin
from dmsc_core.schema import Array, Reviews
from dmsc_core.workspace import (
    aspect_lists,
    consent,
    datasets,
    jobs,
    pipelines,
    training_data,
    versions,
)
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import TrainRequest
from dmsc_core.workspace.reporter import Reporter
from dmsc_core.workspace.store import Workspace
from dmsc_core.workspace.topic_store import TopicStore

_OF_VERSIONS_1_AND_2 = ("analysis", "encoding", "terms", "reading")


def perform(report: Reporter) -> None:
    workspace, job, request = report.workspace, report.job, report.job.request
    if isinstance(request, TrainRequest):
        return _train(request, report)
    if request.stages != stages.VERSIONS:
        raise DmscError("DMSC Workbench has been upgraded. Stop the dashboard, and start it again.")
    _drop_outdated(workspace, job.dataset)
    try:
        return _analyze(report) if job.kind == jobs.ANALYSIS else _find_terms(report)
    finally:
        if not datasets.find(workspace, job.dataset, binned=True):  # it was removed in mid-step
            shutil.rmtree(datasets.folder(workspace, job.dataset), ignore_errors=True)


def _drop_outdated(workspace: Workspace, dataset_id: str) -> None:
    """Remove a dataset's results that this release cannot use, and the jobs that made them."""
    folder = datasets.folder(workspace, dataset_id)
    cache.drop_outdated(folder)
    for kind in _OF_VERSIONS_1_AND_2:
        for old in (*folder.glob(f"{kind}-*"), *workspace.jobs.glob(f"{dataset_id}-{kind}-*")):
            shutil.rmtree(old, ignore_errors=True)
    jobs.discard(workspace, f"{dataset_id}-encoding")


def _as_it_stands(report: Reporter) -> Iterator[tuple[Dataset, Reviews, Array]]:
    """Yield the job's dataset before each step, with its reviews and the hashes of their texts.

    So a change of aspects, of model or of reviews neither restarts the worker nor waits for it.
    """
    workspace, opened = report.workspace, None
    while True:
        dataset = datasets.get(workspace, report.job.dataset)
        languages = pipelines.rating_model(workspace, dataset).languages
        if opened != (opened := (dataset.edition, dataset.options, languages)):
            reviews = datasets.load_reviews(workspace, dataset).read_in(languages)
            digests = datasets.load_digests(workspace, dataset, reviews)
        yield dataset, reviews, digests


class _ConsentChangedError(Exception):
    """Stops a step, so that nothing more goes to a chat model once the yes is taken back."""


def _analyze(report: Reporter) -> None:
    workspace, models = report.workspace, ModelLoader()
    store = TopicStore.of(workspace, report.job.dataset)

    def progress(message: str, done: int, total: int) -> None:
        report.step(message, done, total)
        if consent.load(store) != given:
            raise _ConsentChangedError

    for dataset, reviews, digests in _as_it_stands(report):
        given = consent.load(store)
        before = pipelines.analysis(workspace, dataset, reviews, digests)
        try:
            after = before.step(models, progress)
        except _ConsentChangedError:
            continue
        if after is None:
            return
        if after.about and before.about is None:
            aspect_lists.save_suggested(workspace, dataset.id, after.about)
        elif after is not before:
            store.save_found(before.topic_state, after.topic_state, draft=after.draft_topics)


def _find_terms(report: Reporter) -> None:
    models = ModelLoader()
    for found in _as_it_stands(report):
        report.stage("Finding terms")
        if not pipelines.terms(report.workspace, *found).step(models, report.progress):
            return


def _train(request: TrainRequest, report: Reporter) -> None:
    from dmsc_core.pipeline import fitting

    workspace, aspects, start = report.workspace, request.aspects, request.settings.start
    first = versions.manifest(workspace, start)
    dataset = replace(datasets.get(workspace, report.job.dataset), options=request.options)
    reviews = datasets.load_reviews(workspace, dataset).read_in(first.languages)
    before = training_data.seen_by(workspace, dataset, reviews, first)
    data = training_data.load(
        workspace, dataset, reviews, aspects, first, up_to=request.labels_up_to
    )
    state_file = report.folder / f"state{dataset.edition}.pt"
    report.stage("Preparing")
    source = training_data.describe(workspace, dataset, reviews, aspects)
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
    if in_use and aspects_of(in_use, about):
        old = ModelLoader().rating(in_use, about)
        test = training_data.unseen_test(workspace, dataset, reviews, in_use, data.new_to(before))
        audit = fitting.compare(test, old, trained.model)
    report.stage("Saving")
    origin = Origin(dataset.id, start, dataset.model, audit)
    fitting.save(trained, workspace.models / request.name, origin)
    state_file.unlink()
