"""Each command's work on a stream of reviews, shared by the command line and the Python API."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.insights import trust
from dmsc_core.keywords import akr
from dmsc_core.keywords.hiding import hide
from dmsc_core.labelling import queue
from dmsc_core.labelling.label_export import LabellingQueue
from dmsc_core.models import (
    Model,
    RatingModel,
    choose_model,
    load_rating_model,
    load_term_model,
)
from dmsc_core.paths import DEFAULT_MODEL
from dmsc_core.pipeline import passes, topic_pass
from dmsc_core.pipeline.passes import Wanted
from dmsc_core.ratings.about import Named
from dmsc_core.results.analysis import Analysis, concatenate
from dmsc_core.results.ranking import error_curves
from dmsc_core.results.tables import SUFFIX, results_table, with_evidence
from dmsc_core.results.verdicts import decide, true_ratings
from dmsc_core.runtime.checkpoint import GENERAL, languages_of
from dmsc_core.runtime.scores import Evaluation
from dmsc_core.schema import Progress, Reviews, Rows, join_reviews, within
from dmsc_core.terms.targets import column_spans
from dmsc_core.terms.term_parts import skipped

ROWS_A_TABLE, EVIDENCE_A_TABLE = 500, 3500  # rows of terms; reviews times aspects, with evidence
AnyModel = Model | Path | str
"""A shipped name, a folder, or a model that is loaded already."""


def _slices(length: int, size: int = ROWS_A_TABLE) -> list[Rows]:
    return np.split(np.arange(length), range(size, length, size))


@dataclass(frozen=True)
class Run:
    """One pass over `total` reviews. `warn` gets anything that the user should know.

    With `about`, a rating model rates those aspects. A model of None is the command's default.
    """

    chunks: Iterable[Reviews]
    total: int
    progress: Progress | None
    warn: Callable[[str], None]
    about: Sequence[Named] = ()

    def _load(self, model: AnyModel | None) -> RatingModel:
        return load_rating_model(model or DEFAULT_MODEL, self.about)

    def _analyses(self, model: RatingModel, wanted: Wanted) -> Iterator[tuple[Reviews, Analysis]]:
        if wanted.overall and model.kind == GENERAL:
            self.warn(
                "Named aspects are rated from the text alone: the overall rating is no input."
            )
            wanted = replace(wanted, overall=False)
        first, wholes = 0, (whole.read_in(languages_of(model.kind)) for whole in self.chunks)
        for chunk in (part for whole in wholes for part in passes.chunks(whole)):
            if first == 0 and (problem := trust.misfit(chunk.texts, model.domain)):
                self.warn(
                    f'{problem} Name your own, as in --about "price" --about "delivery", '
                    "or let `dmsc terms` find what they speak of."
                )
            advance = within(self.progress, first, self.total)
            yield chunk, passes.analyze(chunk, model, wanted, advance)
            first += len(chunk)

    def results(
        self, model: AnyModel | None, *, overall: bool, evidence: bool
    ) -> Iterator[pd.DataFrame]:
        analyses = self._analyses(self._load(model), Wanted(overall))
        for number, (chunk, analysis) in enumerate(analyses):
            table = results_table(chunk, analysis)
            ours = table.columns[chunk.table.shape[1] :]
            renamed = [name for name in ours if name.removesuffix(SUFFIX) in chunk.table]
            if renamed and number == 0:
                self.warn(
                    f"The input has columns named like ours, so ours are {', '.join(renamed)}."
                )
            if evidence:
                for rows in _slices(len(table), EVIDENCE_A_TABLE // len(analysis.aspects) + 1):
                    yield with_evidence(table, analysis, rows)
            else:
                yield table

    def tallies(
        self,
        model: AnyModel | None,
        *,
        overall: bool,
        tagger: str,
        hidden: Sequence[str],
        plain: bool,
    ) -> Iterator[akr.Tallies]:
        for chunk, analysis in self._analyses(self._load(model), Wanted(overall, tagger)):
            verdicts = decide(analysis, truth=true_ratings(chunk, analysis.aspects))
            words = hide(analysis.words, chunk.texts, hidden)
            yield akr.tally_all(words, verdicts, chunk.readable, plain=plain)

    def queue(self, model: AnyModel | None, *, top: str | int, overall: bool) -> LabellingQueue:
        """Only the least certain reviews so far are held: with 50 names, all would not fit."""
        most, candidates = queue.how_many(top, self.total), 0
        chunks, parts = list[Reviews](), list[Analysis]()
        for chunk, found in self._analyses(self._load(model), Wanted(overall)):
            candidates += int(queue.candidates(chunk).sum())
            reviews = join_reviews([*chunks, chunk])
            analysis = concatenate([*parts, found.without_words()])
            kept = queue.by_doubt(reviews, analysis)[:most]
            chunks, parts = [reviews.take(kept)], [analysis.take(kept)]
        rows = list(range(queue.how_many(top, candidates)))
        return LabellingQueue(chunks[0], rows, analysis.aspects, parts[0])

    def evaluate(self, model: AnyModel | None, *, overall: bool) -> Evaluation:
        from dmsc_core.training import baselines, metrics

        reviews = join_reviews(list(self.chunks))
        model = self._load(model or choose_model(reviews.texts, must_rate=True))
        reviews = reviews.read_in(languages_of(model.kind))
        truth = np.where(reviews.readable[:, None], true_ratings(reviews, model.aspects), np.nan)
        if np.isnan(truth).all():
            raise InputError(
                "There are no true ratings to score against. The file needs a column named after "
                f"at least one of the model's aspects: {', '.join(a.name for a in model.aspects)}."
            )
        analyses = replace(self, chunks=[reviews])._analyses(model, Wanted(overall, rivals=True))
        analysis = concatenate([part.without_words() for _, part in analyses])
        commonest = baselines.majority(truth, model.aspects, len(truth))
        simple = {baselines.MAJORITY: commonest}
        if reviews.overall is not None:
            simple[baselines.COPY_OVERALL] = baselines.copy_overall(
                reviews.overall, model.aspects, commonest
            )
        errors: dict[str, dict[str, float]] = {method: {} for method in analysis.scores}
        for point in error_curves(analysis.scores, analysis.ratings, truth).itertuples():
            errors[point.method][f"{point.share:.0%}"] = point.error
        result = metrics.evaluate(truth, analysis.probabilities, model.aspects, simple)
        return replace(result, error_among_least_certain=errors)

    def terms(
        self, model: AnyModel, listed: Sequence[str], *, first: int = 0
    ) -> Iterator[pd.DataFrame]:
        """`first` is the number of the first chunk's first row."""
        model, languages = load_term_model(model), []
        for chunk in self.chunks:
            given = None if listed else column_spans(chunk, first_row=first)
            languages += [] if given else [chunk.language]
            # A span that the user points at is read whatever the language check thinks.
            parts = (rows if given else rows[chunk.readable[rows]] for rows in _slices(len(chunk)))
            advance = within(self.progress, first, self.total)
            for found, _, rows in passes.find_terms(chunk, model, parts, advance, listed, given):
                row = first + rows[found.table.row.to_numpy()]
                yield found.table.assign(row=row, confidence=found.table.confidence.round(5))
            first += len(chunk)
        if languages and (note := skipped(np.concatenate(languages))):
            self.warn(note)

    def topics(self) -> pd.DataFrame:
        reviews = join_reviews(list(self.chunks))
        return topic_pass.find_topics(reviews, progress=self.progress).table()
