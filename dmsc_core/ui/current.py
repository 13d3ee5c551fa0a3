"""The dataset on screen and its stored results, loaded once and shared by all pages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dmsc_core.errors import InputError
from dmsc_core.insights import findings
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.scope import Scope
from dmsc_core.insights.summary import Summary
from dmsc_core.keywords import hiding
from dmsc_core.labelling import queue
from dmsc_core.models import ModelLoader, RatingModel, aspects_of
from dmsc_core.pipeline import storage
from dmsc_core.pipeline.build_summary import build_summary
from dmsc_core.pipeline.steps import Pipeline
from dmsc_core.pipeline.term_pass import TermPipeline
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.verdicts import Labels, Verdicts, decide, true_ratings
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Aspect, Mask, Reviews
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.text import split_list
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.results import Topics
from dmsc_core.ui import state
from dmsc_core.workspace import (
    additions,
    aspect_lists,
    audits,
    datasets,
    labels,
    pipelines,
    versions,
)
from dmsc_core.workspace.additions import Addition
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace
from dmsc_core.workspace.topic_store import TopicStore

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.terms.term_model import TermModel

T = TypeVar("T")
HIDDEN_WORDS = "stop words"  # the name under which they are remembered


@cache
def _slot(name: str, spinner: str) -> Callable[..., Any]:
    def held(key: str, _build: Callable[[], Any]) -> Any:
        return _build()

    held.__qualname__ = name  # Streamlit keeps a cache for each function's name
    return st.cache_resource(max_entries=1, show_spinner=spinner or False)(held)


def latest(slot: str, key: object, build: Callable[[], T], spinner: str = "") -> T:
    """Return a slot's value, which is built again when its key changes. One a slot bounds memory.

    Keys are content hashes, model versions and label revisions, never the data.
    """
    on_page = get_script_run_ctx(suppress_warning=True)
    return _slot(slot, spinner if on_page else "")(repr(key), build)


def _loader(model: Manifest) -> ModelLoader:
    """Return a loader that holds this model, for the pages that read a text or a sample."""

    def build() -> ModelLoader:
        from dmsc_core.runtime.cores import use_one_thread

        use_one_thread()  # pages read one text at a time, and more only contend with the browser
        loader = ModelLoader()
        loader.load(model)
        return loader

    return latest(f"{model.kind} model", (model.folder, model.version), build, "Loading the model")


def general_model(model: Manifest, about: Sequence[AspectSpec] = ()) -> GeneralModel:
    loaded = _loader(model).general(model)
    return latest("list", (model.version, about), lambda: loaded.about(about))


def rating_model(model: Manifest, about: Sequence[AspectSpec] = ()) -> RatingModel:
    """Return a model that rates `about` if it takes names, and otherwise its own aspects."""
    loader = _loader(model)
    return latest("rating model", (model.version, about), lambda: loader.rating(model, about))


def term_model(model: Manifest) -> TermModel:
    return _loader(model).terms(model)


@dataclass(frozen=True, eq=False)
class Current:
    """The dataset on screen, for one run of a page. `followed` has the jobs that it shows."""

    workspace: Workspace
    dataset: Dataset
    followed: set[str] = field(default_factory=set, init=False)

    def key(self, name: str) -> str:
        """Return the name under which a choice is remembered for this dataset."""
        return f"{self.dataset.id}:{name}"

    @cached_property
    def reading(self) -> tuple[object, ...]:
        return (
            self.workspace.folder,
            self.dataset.id,
            self.dataset.edition,
            self.dataset.options,
            self.model.languages,
        )

    @cached_property
    def _as_read(self) -> Reviews:
        load = partial(datasets.load_reviews, self.workspace, self.dataset)
        return latest("table", self.reading[:-1], load, "Opening the reviews")

    @cached_property
    def reviews(self) -> Reviews:
        """The reviews, which are readable if the dataset's model reads their language."""
        return latest("reviews", self.reading, partial(self._as_read.read_in, self.model.languages))

    @cached_property
    def digests(self) -> Array:
        """A hash of each review's text."""
        load = partial(datasets.load_digests, self.workspace, self.dataset, self.reviews)
        return latest("digests", self.reading, load)

    @cached_property
    def latest_addition(self) -> Addition | None:
        return additions.latest(self.workspace, self.dataset)

    @cached_property
    def edited_since_labelled(self) -> dict[int, str]:
        """The text that each labelled review had when it was labelled, if it has changed since."""
        return additions.edited_since_labelled(self.workspace, self.dataset)

    @cached_property
    def model(self) -> Manifest:
        return pipelines.rating_model(self.workspace, self.dataset)

    @cached_property
    def about(self) -> tuple[AspectSpec, ...]:
        """The named aspects, with their answers."""
        return aspect_lists.load(self.workspace, self.dataset)

    @property
    def general_model(self) -> GeneralModel:
        """The model whose encoder reads for topics."""
        return general_model(self.pipeline.general)

    @cached_property
    def rated(self) -> tuple[Aspect, ...]:
        """The aspects that the pages show."""
        return aspects_of(self.model, self.about)

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        """The aspects that are labelled: the list on the user's own scale, if one is chosen."""
        scale = self.dataset.label_scale
        return tuple(Aspect(named.name, scale) for named in self.about if scale) or self.rated

    @property
    def topic_store(self) -> TopicStore:
        return TopicStore.of(self.workspace, self.dataset.id)

    @cached_property
    def _choices(self) -> tuple[object, ...]:
        had_list = aspect_lists.was_saved(self.workspace, self.dataset.id)
        return self.reading, self.dataset, self.model.version, self.about, had_list

    @property
    def pipeline(self) -> Pipeline:
        """The pipeline that the dataset's job runs. Pages only load its results."""
        build = partial(
            pipelines.analysis, self.workspace, self.dataset, self.reviews, self.digests
        )
        return latest("pipeline", (self._choices, self.topic_store.stamp()), build)

    @cached_property
    def analysis_key(self) -> tuple[object, ...]:
        """A value that changes as reviews and their ratings are added."""
        return self.reading, self.pipeline.ratings.stamp()

    @cached_property
    def analysis(self) -> Analysis | None:
        """The results so far. None without aspects, or while there are none yet."""
        found = latest("analysis", self.analysis_key, self.pipeline.load_analysis)
        if found is None or not self.hidden:
            return found
        hide = partial(hiding.hide, found.words, self.reviews.texts, self.hidden)
        key = (self.analysis_key, self.hidden)
        return latest("shown analysis", key, lambda: replace(found, words=hide()))

    @cached_property
    def hidden(self) -> tuple[str, ...]:
        """The words that are left out of `analysis` and `terms`."""
        return split_list(state.get(self.key(HIDDEN_WORDS), ""))

    @cached_property
    def revision(self) -> tuple[object, ...]:
        """A value that changes with anything that results on screen depend on."""
        saves = labels.revision(self.workspace, self.dataset.id)
        return self.analysis_key, self.hidden, saves, int(self._drawn.sum())

    def labels(self, aspects: tuple[Aspect, ...]) -> Labels:
        key = (self.revision, aspects)
        return latest("labels", key, lambda: labels.load(self.workspace, self.dataset, aspects))

    @cached_property
    def _drawn(self) -> Mask:
        """The reviews drawn for the audit. Its pool takes seconds to find, so is left out here."""
        return audits.drawn(self.workspace, self.dataset, self.reviews)

    @cached_property
    def audit(self) -> queue.Audit:
        waiting = latest("pool", self.reading, lambda: queue.audit_pool(self.reviews))
        return queue.Audit(waiting, self._drawn)

    def verdicts(self, analysis: Analysis) -> Verdicts:
        def build() -> Verdicts:
            truth = true_ratings(self.reviews, analysis.aspects)
            return decide(analysis, self.labels(analysis.aspects), truth)

        return latest("verdicts", self.revision, build)

    def rating_findings(self, analysis: Analysis) -> Findings:
        def build() -> Findings:
            given = self.labels(analysis.aspects)
            return findings.from_ratings(analysis, given, given.only(self._drawn))

        return latest("rating findings", self.revision, build)

    @property
    def topic_revision(self) -> tuple[object, ...]:
        """A value that changes with anything that `topics` depend on."""
        return self.topic_store.stamp(), self.pipeline.topic_table.stamp(), self.analysis_key

    @property
    def topics(self) -> Topics | None:
        """The topics that a job has found so far, each under its aspect."""
        return latest(
            "topics", self.topic_revision, lambda: self.pipeline.load_topics(self.analysis)
        )

    @property
    def corpus(self) -> Corpus:
        """The passages with their vectors, which only splitting, asking and checking need."""
        stored = self.pipeline.passages

        def build() -> Corpus:
            if (passages := storage.load_passages(stored)) is None:
                raise InputError(
                    "The reviews are being read again. Try again when that has finished."
                )
            return Corpus(passages, self.reviews)

        key = self.reading, stored.stamp(), self.topic_store.wants_all
        return latest("corpus", key, build, "Opening the passages")

    def summary(self, found: Findings | None, topics: Topics | None, scope: Scope) -> Summary:
        """Return the summary of these results, as the commands build it."""
        return build_summary(self.dataset.name, self.pipeline, found, topics, scope)

    @cached_property
    def term_model(self) -> Manifest:
        return versions.manifest(self.workspace, self.dataset.term_model)

    @cached_property
    def term_pipeline(self) -> TermPipeline:
        return pipelines.terms(self.workspace, self.dataset, self.reviews, self.digests)

    @cached_property
    def term_revision(self) -> tuple[object, ...]:
        return self.reading, self.term_pipeline.terms.stamp(), self.hidden

    @cached_property
    def terms(self) -> TermPart | None:
        """The terms that are found so far, without the hidden words."""

        def load() -> TermPart | None:
            found = self.term_pipeline.load()
            return found and found.without(self.reviews.texts, self.hidden)

        return latest("terms", self.term_revision, load)


def last_chosen() -> Current | None:
    """Return the dataset that `choose_dataset` will first show. It needs no session."""
    workspace = state.workspace()
    found, chosen = datasets.every(workspace), workspace.view().get("dataset")
    shown = [dataset for dataset in found if dataset.id == chosen] or found
    return Current(workspace, shown[0]) if shown else None


def choose_dataset() -> Current | None:
    """Return the dataset that is chosen in the sidebar, or None if the workspace has none."""
    workspace = state.workspace()
    found = datasets.titles(workspace)
    if not found:
        return None
    titles = {dataset.id: title for title, dataset in found.items()}
    kept = state.kept("dataset", next(iter(titles)), titles)
    chosen = st.sidebar.selectbox("Dataset", titles, format_func=titles.__getitem__, **kept)
    return Current(workspace, found[titles[chosen]])
