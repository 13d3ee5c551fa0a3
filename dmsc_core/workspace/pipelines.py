"""A dataset's stored choices, as the pipelines that its jobs run and its pages load from."""

from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.pipeline import stages
from dmsc_core.pipeline.passes import AnalyzeOptions
from dmsc_core.pipeline.steps import Pipeline, TopicDepth
from dmsc_core.pipeline.term_pass import TermPipeline
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Reviews
from dmsc_core.workspace import additions, aspect_lists, consent, datasets, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace
from dmsc_core.workspace.topic_store import TopicStore


def rating_model(workspace: Workspace, dataset: Dataset) -> Manifest:
    """Return the dataset's model, which is `general` if it has none."""
    return versions.manifest(workspace, dataset.model or GENERAL_MODEL)


def analysis(workspace: Workspace, dataset: Dataset, reviews: Reviews, digests: Array) -> Pipeline:
    """Return the pipeline for ratings and topics. `reviews` are read in the model's languages."""
    model, store = rating_model(workspace, dataset), TopicStore.of(workspace, dataset.id)
    overall = dataset.use_overall and model.takes_overall and reviews.overall is not None
    chosen = dataset.about or aspect_lists.was_saved(workspace, dataset.id)
    depth: TopicDepth = "all" if store.wants_all else "sample" if store.wanted else "none"
    state, draft = store.load()
    added = additions.history(workspace, dataset)
    pipeline = Pipeline(
        datasets.folder(workspace, dataset.id),
        reviews,
        digests,
        model,
        about=aspect_lists.load(workspace, dataset) if chosen else None,
        options=AnalyzeOptions(overall, dataset.tagger, uncertainty_baselines=True),
        topics=depth,
        topic_state=state,
        draft_topics=draft,
        interactive=True,
        tables=(stages.TOPICS, stages.URGENT),
        first_added=added[0].first if added else None,
    )
    return consent.applied(consent.load(store), pipeline)


def terms(workspace: Workspace, dataset: Dataset, reviews: Reviews, digests: Array) -> TermPipeline:
    folder = datasets.folder(workspace, dataset.id)
    model = versions.manifest(workspace, dataset.term_model)
    return TermPipeline(folder, reviews, digests, model, dataset.tagger, dataset.listed_terms)
