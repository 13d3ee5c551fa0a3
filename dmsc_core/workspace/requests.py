"""The jobs that the dashboard can ask for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dmsc_core.intake import ReadOptions
from dmsc_core.schema import Aspect
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace import aspect_lists, datasets, jobs, labels, stored, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace
from dmsc_core.workspace.topic_store import TopicStore


def _reading(kind: str, dataset: Dataset, model: str, place: Path) -> Job:
    overall = dataset.use_overall and bool(dataset.options.overall)
    request = jobs.ReadRequest(
        model, place.name, dataset.options, overall, dataset.tagger, dataset.listed_terms
    )
    return Job(f"{dataset.id}-{place.name}", kind, dataset.id, request)


def analysis(workspace: Workspace, dataset: Dataset, model: str) -> Job:
    place = stored.analysis_folder(workspace, dataset, versions.manifest(workspace, model))
    return _reading(jobs.ANALYSIS, dataset, model, place)


def encoding(workspace: Workspace, dataset: Dataset) -> Job:
    """One a dataset, whatever its list or model, so that two workers never encode it at once."""
    model = aspect_lists.model_name(workspace, dataset)
    place = stored.encoding_folder(workspace, dataset, versions.manifest(workspace, model))
    job = _reading(jobs.ENCODING, dataset, model, place)
    return replace(job, id=f"{dataset.id}-{jobs.ENCODING}")


def ratings(workspace: Workspace, dataset: Dataset) -> Job:
    """The one that rates the reviews with the dataset's model."""
    if dataset.model and not versions.manifest(workspace, dataset.model).takes_names:
        return analysis(workspace, dataset, dataset.model)
    return encoding(workspace, dataset)


def terms(workspace: Workspace, dataset: Dataset) -> Job:
    place = stored.terms_folder(
        workspace, dataset, versions.manifest(workspace, dataset.term_model)
    )
    return _reading(jobs.TERMS, dataset, dataset.term_model, place)


def due(workspace: Workspace, dataset: Dataset) -> list[Job]:
    """Those that bring every kind of result that the dataset has up to date."""
    found = [ratings(workspace, dataset)] if dataset.model else []
    if not dataset.model or any(datasets.folder(workspace, dataset.id).glob(f"{jobs.TERMS}-*")):
        found.append(terms(workspace, dataset))
    if TopicStore.of(workspace, dataset.id).wanted and all(j.kind != jobs.ENCODING for j in found):
        found.append(encoding(workspace, dataset))
    return found


def training(
    workspace: Workspace,
    dataset: Dataset,
    aspects: Sequence[Aspect],
    settings: TrainSettings,
    *,
    options: ReadOptions | None = None,
) -> Job:
    """Train on the file's ratings and the labels saved so far. `settings.start` is a name here."""
    name = versions.next_name(workspace, dataset.name)
    saves = labels.revision(workspace, dataset.id)[1]
    names = [aspect.name for aspect in aspects]
    about = tuple(named for named in aspect_lists.load(workspace, dataset) if named.name in names)
    options = options or dataset.options
    request = jobs.TrainRequest(name, tuple(aspects), settings, options, saves, about)
    return Job(f"training-{name}", jobs.TRAINING, dataset.id, request)
