"""The dataset on screen and its stored results, loaded once and shared by all pages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dmsc_core.insights import findings, trust
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.scope import Scope
from dmsc_core.insights.summary import Summary
from dmsc_core.keywords import hiding
from dmsc_core.labelling import queue
from dmsc_core.models import RatingModel, load_general_model, load_rating_model, load_term_model
from dmsc_core.paths import code_version
from dmsc_core.ratings.about import Named
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.verdicts import Labels, Verdicts, decide, true_ratings
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import ENGLISH, Array, Aspect, Mask, Reviews
from dmsc_core.terms import themes
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.topics.topic_results import Topics
from dmsc_core.ui import hidden_words, state
from dmsc_core.workspace import (
    additions,
    aspect_lists,
    audits,
    datasets,
    labels,
    parts,
    stored,
    versions,
)
from dmsc_core.workspace.additions import Addition
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.encoded import Encoded, Sample
from dmsc_core.workspace.parts import Parts
from dmsc_core.workspace.store import Workspace

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.terms.term_model import TermModel

T = TypeVar("T")


@cache
def _slot(name: str, spinner: str) -> Callable[..., Any]:
    def held(key: str, _build: Callable[[], Any]) -> Any:
        return _build()

    held.__qualname__ = name  # Streamlit keeps a cache for each function's name
    return st.cache_resource(max_entries=1, show_spinner=spinner or False)(held)


def latest(slot: str, key: object, build: Callable[[], T], spinner: str = "") -> T:
    """One value a slot, which bounds the server's memory, built again when its key changes.

    Keys are content hashes, model versions and label revisions, never the data.
    """
    on_page = get_script_run_ctx(suppress_warning=True)
    return _slot(slot, spinner if on_page else "")(repr(key), build)


def _loaded(load: Callable[[Path], T], model: Manifest) -> T:
    def build() -> T:
        from dmsc_core.runtime.cores import use_one_thread

        use_one_thread()  # pages read one text at a time, and more only contend with the browser
        return load(model.folder)

    return latest(f"{model.kind} model", model.version, build, "Loading the model")


def general_model(model: Manifest, about: Sequence[Named]) -> GeneralModel:
    loaded = _loaded(load_general_model, model)
    return latest("list", (model.version, about), lambda: loaded.about(about))


def rating_model(model: Manifest, about: Sequence[Named] = ()) -> RatingModel:
    """`about` counts only if the model takes names."""
    return general_model(model, about) if model.takes_names else _loaded(load_rating_model, model)


def term_model(model: Manifest) -> TermModel:
    return _loaded(load_term_model, model)


@dataclass(frozen=True, eq=False)
class Current:
    """Lives for one run of a page."""

    workspace: Workspace
    dataset: Dataset

    def key(self, name: str) -> str:
        """The name under which a choice is remembered for this dataset."""
        return f"{self.dataset.id}:{name}"

    @cached_property
    def reading(self) -> tuple[object, ...]:
        return (
            self.workspace.folder,
            self.dataset.id,
            self.dataset.edition,
            self.dataset.options,
            self._languages,
        )

    @property
    def _languages(self) -> tuple[str, ...]:
        return self.model.languages if self.model else (ENGLISH,)

    @cached_property
    def _as_read(self) -> Reviews:
        load = partial(datasets.load_reviews, self.workspace, self.dataset)
        return latest("table", self.reading[:-1], load, "Opening the reviews")

    @cached_property
    def reviews(self) -> Reviews:
        """Readable if the dataset's model reads their language."""
        return latest("reviews", self.reading, partial(self._as_read.read_in, self._languages))

    @cached_property
    def digests(self) -> Array:
        """A hash of each review's text."""
        load = partial(datasets.load_digests, self.workspace, self.dataset, self.reviews)
        return latest("digests", self.reading, load)

    @cached_property
    def latest_addition(self) -> Addition | None:
        return additions.latest(self.workspace, self.dataset)

    @property
    def added(self) -> Mask | None:
        """The reviews that the latest addition brought."""
        addition = self.latest_addition
        return np.arange(self.dataset.rows) >= addition.first if addition else None

    @cached_property
    def second_look(self) -> dict[int, str]:
        """By row, the text that a review had when it was labelled, if that has changed since."""
        return additions.second_look(self.workspace, self.dataset)

    @cached_property
    def model(self) -> Manifest | None:
        name = self.dataset.model
        return versions.manifest(self.workspace, name) if name else None

    @property
    def is_named(self) -> bool:
        """Whether the pages show the list, and not a fixed model's aspects."""
        return self.model is not None and self.model.takes_names

    @cached_property
    def about(self) -> tuple[Named, ...]:
        """The named aspects, with their answers."""
        return aspect_lists.load(self.workspace, self.dataset)

    @cached_property
    def general(self) -> Manifest:
        """The model that rates the list, whether or not the pages show it."""
        name = aspect_lists.model_name(self.workspace, self.dataset)
        return versions.manifest(self.workspace, name)

    @property
    def general_model(self) -> GeneralModel:
        return general_model(self.general, self.about)

    @property
    def rating_model(self) -> RatingModel:
        return rating_model(self.model or self.general, self.about)

    @cached_property
    def rated(self) -> tuple[Aspect, ...]:
        """The aspects that the pages show."""
        return aspect_lists.aspects_of(self.model, self.about) if self.model else ()

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        """Those that are labelled: the list on the user's own scale, if one is chosen."""
        scale = self.dataset.label_scale
        return tuple(Aspect(named.name, scale) for named in self.about if scale) or self.rated

    @cached_property
    def encoded(self) -> Encoded:
        place = stored.encoding_folder(self.workspace, self.dataset, self.general)

        def build() -> Encoded:
            return Encoded(place, self.reviews.read_in(self.general.languages), self.digests)

        return latest("encoded", (place, self.reading), build)

    @property
    def sample(self) -> Sample | None:
        """As much of it as is encoded."""
        encoded = self.encoded
        ready = [encoded.parts.mark(part.rows) for part in encoded.finished(encoded.sample_plan)]
        return latest("sample", (encoded.place, ready), encoded.sample) if ready else None

    @cached_property
    def misfit(self) -> str | None:
        """Remembered, as it takes a second to find."""
        if self.model is None:
            return None
        key = parts.key([repr(self.reading[1:]), self.model.version, code_version()])
        seen, found = state.get(self.key("misfit"), (None, None))
        if seen != key:
            texts = list(compress(self.reviews.texts, self.reviews.readable))
            state.put(self.key("misfit"), [key, found := trust.misfit(texts, self.model.domain)])
        return found

    @cached_property
    def analysis_parts(self) -> Parts | None:
        model, dataset = self.model, self.dataset
        if model is None:
            return None
        if model.takes_names:
            return self.encoded.results(model, self.about, dataset.tagger)
        place = stored.analysis_folder(self.workspace, dataset, model)
        return stored.parts_in(place, self.reviews, self.digests, overall=dataset.use_overall)

    @cached_property
    def analysis_key(self) -> tuple[object, ...]:
        """Changes as reviews and parts are added."""
        return self.reading, self.analysis_parts and self.analysis_parts.stamp()

    @cached_property
    def analysis(self) -> Analysis | None:
        """The results so far. None without aspects, or while there are none yet."""
        if self.analysis_parts is None:
            return None
        load = partial(stored.load_analysis, self.analysis_parts, self.rated)
        found = latest("analysis", self.analysis_key, load)
        if found is None or not self.hidden:
            return found
        hide = partial(hiding.hide, found.words, self.reviews.texts, self.hidden)
        key = (self.analysis_key, self.hidden)
        return latest("shown analysis", key, lambda: replace(found, words=hide()))

    @cached_property
    def hidden(self) -> tuple[str, ...]:
        """The words that are left out of `analysis` and `terms`."""
        return hidden_words.listed(self)

    @cached_property
    def revision(self) -> tuple[object, ...]:
        """Changes with anything that results on screen depend on."""
        saves = labels.revision(self.workspace, self.dataset.id)
        return self.analysis_key, self.hidden, saves, int(self._drawn.sum())

    def labels(self, aspects: tuple[Aspect, ...]) -> Labels:
        key = (self.revision, aspects)
        return latest("labels", key, lambda: labels.load(self.workspace, self.dataset, aspects))

    @cached_property
    def _drawn(self) -> Mask:
        """All that results need of the audit, whose pool takes seconds to find in a large file."""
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

    def summary(self, found: Findings | None, topics: Topics | None, scope: Scope) -> Summary:
        """Return the summary of these results, as the commands build it."""
        warnings, notes, dataset = list[str](), list[str](), self.dataset
        if found and self.model:
            notes = trust.about_model(str(dataset.model), self.model, dataset.use_overall)
            warnings = [self.misfit] if self.misfit else []
        found = found or Findings.none(len(self.reviews))
        return Summary(dataset.name, self.reviews, found, topics, scope, warnings, notes)

    @cached_property
    def term_model(self) -> Manifest:
        return versions.manifest(self.workspace, self.dataset.term_model)

    @cached_property
    def term_parts(self) -> Parts:
        place = stored.terms_folder(self.workspace, self.dataset, self.term_model)
        return stored.parts_in(place, self._as_read, self.digests)

    @cached_property
    def _term_files(self) -> tuple[object, ...]:
        return self.reading, self.term_parts.stamp(), self.hidden

    @cached_property
    def terms(self) -> TermPart | None:
        """All the parts that are finished, without the hidden words."""

        def load() -> TermPart | None:
            found = stored.load_terms(self.term_parts)
            return found and found.without(self.reviews.texts, self.hidden)

        return latest("terms", self._term_files, load)

    @cached_property
    def _theme_edits(self) -> dict[str, str]:
        return datasets.theme_edits(self.workspace, self.dataset.id)

    @property
    def theme_revision(self) -> tuple[object, ...]:
        return self._term_files, self._theme_edits

    def found_themes(self, terms: TermPart) -> dict[str, str]:
        return latest("themes", self._term_files, lambda: themes.group(terms))

    def themes(self, terms: TermPart) -> dict[str, str]:
        """Each lemma's theme, after the user's edits."""
        return themes.with_edits(self.found_themes(terms), self._theme_edits)


def last_chosen() -> Current | None:
    """The dataset that `choose_dataset` will first show. It needs no session."""
    workspace = state.workspace()
    found, chosen = datasets.every(workspace), workspace.view().get("dataset")
    shown = [dataset for dataset in found if dataset.id == chosen] or found
    return Current(workspace, shown[0]) if shown else None


def choose_dataset() -> Current | None:
    """The dataset chosen in the sidebar; None if the workspace has none."""
    workspace = state.workspace()
    found = datasets.titles(workspace)
    if not found:
        return None
    titles = {dataset.id: title for title, dataset in found.items()}
    kept = state.kept("dataset", next(iter(titles)), titles)
    chosen = st.sidebar.selectbox("Dataset", titles, format_func=titles.__getitem__, **kept)
    return Current(workspace, found[titles[chosen]])
