"""The jobs that the dashboard can ask for."""

from collections.abc import Sequence

from dmsc_core.intake import ReadOptions
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.pipeline import cache, stages
from dmsc_core.records import to_data
from dmsc_core.schema import Aspect
from dmsc_core.training.settings import TrainSettings
from dmsc_core.workspace import aspect_lists, jobs, labels, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace


def _reading(kind: str, dataset: Dataset, *choices: object) -> Job:
    """Return a dataset's one job of this kind, so that two workers never do the same work."""
    key = cache.key([to_data(dataset.options), dataset.tagger, *choices])
    return Job(f"{dataset.id}-{kind}", kind, dataset.id, jobs.ReadRequest(key, stages.VERSIONS))


def analysis(dataset: Dataset) -> Job:
    """Return the job that suggests aspects if there are none, rates them, and finds the topics."""
    return _reading(jobs.ANALYSIS, dataset, dataset.model or GENERAL_MODEL, dataset.use_overall)


def terms(dataset: Dataset) -> Job:
    return _reading(jobs.TERMS, dataset, dataset.term_model, dataset.listed_terms)


def due(workspace: Workspace, dataset: Dataset) -> list[Job]:
    """Return the jobs that bring every kind of result that the dataset has up to date."""
    has_terms = jobs.find(workspace, terms(dataset).id) is not None
    return [analysis(dataset), *[terms(dataset)] * has_terms]


def training(
    workspace: Workspace,
    dataset: Dataset,
    aspects: Sequence[Aspect],
    settings: TrainSettings,
    *,
    options: ReadOptions | None = None,
) -> Job:
    """Return the job that trains on the file's ratings and the labels that are saved so far.

    `settings.start` is a model's name in the workspace.
    """
    name = versions.next_name(workspace, dataset.name)
    saves = labels.revision(workspace, dataset.id)[1]
    names = [aspect.name for aspect in aspects]
    about = tuple(named for named in aspect_lists.load(workspace, dataset) if named.name in names)
    options = options or dataset.options
    request = jobs.TrainRequest(name, tuple(aspects), settings, options, saves, about)
    return Job(f"training-{name}", jobs.TRAINING, dataset.id, request)
