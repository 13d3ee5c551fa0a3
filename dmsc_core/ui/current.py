"""The dataset on screen and its stored results, loaded once and shared by all pages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from dmsc_core.insights import findings, trust
from dmsc_core.insights.findings import Findings
from dmsc_core.labelling import queue
from dmsc_core.models import RatingModel, load_rating_model, load_term_model
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.verdicts import Labels, Verdicts, decide, true_ratings
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Aspect, Reviews, Rows
from dmsc_core.terms import themes
from dmsc_core.terms.term_parts import TermPart, join_parts
from dmsc_core.ui import state
from dmsc_core.workspace import datasets, labels, stored, versions
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace

if TYPE_CHECKING:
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
    return _slot(slot, spinner)(repr(key), build)


def _loaded(load: Callable[[Path], T], model: Manifest) -> T:
    def build() -> T:
        from dmsc_core.runtime.cores import use_one_thread

        use_one_thread()  # pages read one text at a time, and more only contend with the browser
        return load(model.folder)

    return latest(f"{model.kind} model", model.version, build, "Loading the model")


def rating_model(model: Manifest) -> RatingModel:
    return _loaded(load_rating_model, model)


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
        return self.workspace.folder, self.dataset.id, self.dataset.options

    @cached_property
    def reviews(self) -> Reviews:
        load = partial(datasets.load_reviews, self.workspace, self.dataset)
        return latest("reviews", self.reading, load, "Opening the reviews")

    @cached_property
    def model(self) -> Manifest | None:
        name = self.dataset.model
        return versions.manifest(self.workspace, name) if name else None

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        """Those that are labelled: the user's own, or else the model's."""
        return self.dataset.own_aspects or (self.model.aspects if self.model else ())

    @cached_property
    def misfit(self) -> str | None:
        model = self.model
        if model is None:
            return None
        key = (self.reading, model.version)
        return latest("misfit", key, lambda: trust.misfit(self.reviews.texts, model.domain))

    @cached_property
    def analysis_folder(self) -> Path | None:
        model = self.model
        return stored.analysis_folder(self.workspace, self.dataset, model) if model else None

    @cached_property
    def analysis(self) -> Analysis | None:
        """None without a rating model, or while its results are not there yet."""
        place, model = self.analysis_folder, self.model
        if place is None or model is None or not place.exists():
            return None
        key = (place, place.stat().st_mtime_ns)
        return latest("analysis", key, lambda: stored.load_analysis(place, model.aspects))

    @cached_property
    def revision(self) -> tuple[object, ...]:
        """Changes with anything that results on screen depend on."""
        saves = labels.revision(self.workspace, self.dataset.id)
        return self.reading, self.analysis_folder, saves, self.dataset.audit_drawn

    def labels(self, aspects: tuple[Aspect, ...]) -> Labels:
        key = (self.revision, aspects)
        return latest("labels", key, lambda: labels.load(self.workspace, self.dataset, aspects))

    @cached_property
    def pool(self) -> Rows:
        return latest("pool", self.reading, lambda: queue.audit_pool(self.reviews))

    def verdicts(self, analysis: Analysis) -> Verdicts:
        def build() -> Verdicts:
            truth = true_ratings(self.reviews, analysis.aspects)
            return decide(analysis, self.labels(analysis.aspects), truth)

        return latest("verdicts", self.revision, build)

    def rating_findings(self, analysis: Analysis) -> Findings:
        def build() -> Findings:
            given, drawn = self.labels(analysis.aspects), self.pool[: self.dataset.audit_drawn]
            return findings.from_ratings(analysis, given, queue.audited(given, drawn))

        return latest("rating findings", self.revision, build)

    @cached_property
    def term_model(self) -> Manifest:
        return versions.manifest(self.workspace, self.dataset.term_model)

    @cached_property
    def _term_files(self) -> tuple[Path, ...]:
        return tuple(
            stored.term_parts(stored.terms_folder(self.workspace, self.dataset, self.term_model))
        )

    @property
    def term_parts(self) -> int:
        return len(self._term_files)

    @cached_property
    def terms(self) -> TermPart | None:
        """All the parts that are finished."""

        def load() -> TermPart | None:
            parts = stored.load_term_parts(self._term_files[0].parent)
            return join_parts(parts) if parts else None

        return latest("terms", self._term_files, load) if self._term_files else None

    @cached_property
    def _theme_edits(self) -> dict[str, str]:
        return datasets.theme_edits(self.workspace, self.dataset.id)

    @property
    def theme_revision(self) -> tuple[object, ...]:
        return self.reading, self._term_files, self._theme_edits

    def found_themes(self, terms: TermPart) -> dict[str, str]:
        return latest("themes", self._term_files, lambda: themes.group(terms))

    def themes(self, terms: TermPart) -> dict[str, str]:
        """Each lemma's theme, after the user's edits."""
        return themes.with_edits(self.found_themes(terms), self._theme_edits)

    def theme_findings(self, terms: TermPart) -> Findings:
        return latest(
            "theme findings",
            self.theme_revision,
            lambda: findings.from_themes(terms, self.themes(terms), self.dataset.rows),
        )


def choose_dataset() -> Current | None:
    """The dataset chosen in the sidebar; None if the workspace has none."""
    workspace = state.workspace()
    found = {dataset.id: dataset for dataset in datasets.every(workspace)}
    if not found:
        return None
    names = [dataset.name for dataset in found.values()]

    def name(dataset_id: str) -> str:
        dataset = found[dataset_id]
        twin = names.count(dataset.name) > 1
        return (
            f"{dataset.name} ({dataset.created[:10]}, {dataset_id[:4]})" if twin else dataset.name
        )

    kept = state.kept("dataset", next(iter(found)), found)
    return Current(
        workspace, found[st.sidebar.selectbox("Dataset", found, format_func=name, **kept)]
    )
