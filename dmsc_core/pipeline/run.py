"""Each command's work on some reviews, shared by the command line and the Python API."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.insights import trust, urgent_list
from dmsc_core.keywords import akr
from dmsc_core.keywords.hiding import hide
from dmsc_core.labelling import queue
from dmsc_core.labelling.label_export import LabellingQueue
from dmsc_core.models import (
    AnyModel,
    ModelLoader,
    RatingModel,
    choose_model,
    load_general_model,
    load_rating_model,
    load_term_model,
)
from dmsc_core.paths import DEFAULT_MODEL, GENERAL_MODEL
from dmsc_core.pipeline import passes, stages, storage
from dmsc_core.pipeline.passes import AnalyzeOptions
from dmsc_core.pipeline.reader_pass import ChatReader, Reading
from dmsc_core.pipeline.steps import Pipeline, temporary_pipeline
from dmsc_core.pipeline.term_pass import find_terms
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.analysis import Analysis, concatenate
from dmsc_core.results.ranking import error_curves
from dmsc_core.results.tables import SUFFIX, results_table, with_evidence
from dmsc_core.results.verdicts import decide, true_ratings
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.scores import Evaluation
from dmsc_core.schema import Progress, Reviews, Rows, within
from dmsc_core.terms.targets import column_spans
from dmsc_core.terms.term_parts import skipped
from dmsc_core.topics.ask import ask
from dmsc_core.topics.finder import StatementList
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.questions import by_review, clean_question
from dmsc_core.topics.results import Topics

ROWS_A_TABLE, EVIDENCE_A_TABLE = 500, 3500  # rows of terms; reviews times aspects, with evidence
OTHER_ASPECTS = (
    'Use --model general for aspects that suit them, or name your own, as in --about "price".'
)
_NOTHING_TO_READ = (
    "No review is in a language that this model reads, so no aspect can be suggested. Check --text."
)


def suggested_aspects(reviews: Reviews, model: Path | str) -> tuple[AspectSpec, ...]:
    """Return the aspects that the pipeline suggests for these reviews, without rating them."""
    with temporary_pipeline(reviews, read_manifest(model)) as pipeline:
        models = ModelLoader()
        while pipeline.about is None:
            if (after := pipeline.step(models, lambda *_: None)) is None:
                raise InputError(_NOTHING_TO_READ)
            pipeline = after
        return pipeline.about


def _slices(length: int, size: int = ROWS_A_TABLE) -> list[Rows]:
    return np.split(np.arange(length), range(size, length, size))


@dataclass(frozen=True)
class Run:
    """One pass over some reviews. `warn` gets anything that the user should know.

    With `about`, a rating model rates those aspects. A model of None is the command's default.
    """

    reviews: Reviews
    progress: Progress | None
    warn: Callable[[str], None]
    about: Sequence[AspectSpec] = ()
    reader: ChatReader | None = None

    def _load(self, model: AnyModel | None) -> RatingModel:
        return load_rating_model(model or DEFAULT_MODEL, self.about)

    def _analyses(
        self, model: RatingModel, options: AnalyzeOptions
    ) -> Iterator[tuple[Reviews, Analysis]]:
        """Yield each chunk with its analysis, so that only one chunk's attention is held."""
        if options.overall and not model.takes_overall:
            self.warn("This model rates from the text alone: the overall rating is no input.")
            options = replace(options, overall=False)
        if not model.aspects:
            yield from self._with_suggested_aspects(model, options)
            return
        first = 0
        for chunk in passes.chunks(self.reviews.read_in(model.languages)):
            if first == 0 and (problem := trust.domain_mismatch(chunk.texts, model.domain)):
                self.warn(f"{problem} {OTHER_ASPECTS}")
            advance = within(self.progress, first, len(self.reviews))
            yield chunk, passes.analyze(chunk, model, options, advance)
            first += len(chunk)

    def _with_suggested_aspects(
        self, model: RatingModel, options: AnalyzeOptions
    ) -> Iterator[tuple[Reviews, Analysis]]:
        """Yield the whole file at once, since the aspects come from a sample of all of it."""
        manifest = read_manifest(load_general_model(model).folder)
        with temporary_pipeline(self.reviews, manifest, options=options) as pipeline:
            pipeline = pipeline.run(self.progress, ModelLoader({manifest.folder: model}))
            if (analysis := pipeline.load_analysis()) is None:
                raise InputError(_NOTHING_TO_READ)
            yield pipeline.reviews, analysis

    def _without_words(self, model: RatingModel, options: AnalyzeOptions) -> Analysis:
        return concatenate([part.without_words() for _, part in self._analyses(model, options)])

    def results(
        self, model: AnyModel | None, *, overall: bool, evidence: bool
    ) -> Iterator[pd.DataFrame]:
        analyses = self._analyses(self._load(model), AnalyzeOptions(overall))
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
        for chunk, analysis in self._analyses(self._load(model), AnalyzeOptions(overall, tagger)):
            verdicts = decide(analysis, truth=true_ratings(chunk, analysis.aspects))
            words = hide(analysis.words, chunk.texts, hidden)
            yield akr.tally_all(words, verdicts, chunk.readable, plain=plain)

    def queue(
        self, model: AnyModel | None, *, top: str | int, overall: bool, all_columns: bool = False
    ) -> LabellingQueue:
        """Return the least certain reviews."""
        queue.how_many(top, len(self.reviews))  # a wrong `top` fails before the slow pass
        rater = self._load(model)
        analysis = self._without_words(rater, AnalyzeOptions(overall))
        reviews = self.reviews.read_in(rater.languages)
        ranked = queue.by_doubt(reviews, analysis)
        rows = ranked[: queue.how_many(top, len(ranked))].tolist()
        return LabellingQueue(reviews, rows, analysis.aspects, analysis, all_columns=all_columns)

    def evaluate(self, model: AnyModel | None, *, overall: bool) -> Evaluation:
        from dmsc_core.training import baselines, metrics

        model = self._load(model or choose_model(self.reviews.texts, otherwise=DEFAULT_MODEL))
        if not model.aspects:
            raise InputError('Name the aspects to score, as in --about "price".')
        reviews = self.reviews.read_in(model.languages)
        truth = np.where(reviews.readable[:, None], true_ratings(reviews, model.aspects), np.nan)
        if np.isnan(truth).all():
            raise InputError(
                "There are no true ratings to score against. The file needs a column named after "
                f"at least one of the model's aspects: {', '.join(a.name for a in model.aspects)}."
            )
        analysis = self._without_words(model, AnalyzeOptions(overall, uncertainty_baselines=True))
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
        """Yield tables of terms. `first` is the number of the first review's row."""
        model, reviews = load_term_model(model), self.reviews
        given = None if listed else column_spans(reviews, first_row=first)
        for block in _slices(len(reviews)):
            # A span that the user points at is read whatever the language check thinks.
            rows = block if given else block[reviews.readable[block]]
            spans = [given[row] for row in rows] if given else None
            advance = within(self.progress, int(block[:1].sum()), len(reviews))
            found = find_terms(passes.texts_of(reviews, rows), model, advance, listed, spans)
            row = first + rows[found.table.row.to_numpy()]
            yield found.table.assign(row=row, confidence=found.table.confidence.round(5))
        if not given and (note := skipped(reviews.language)):
            self.warn(note)

    @contextmanager
    def _judged(self, models: ModelLoader, *tables: stages.Stage) -> Iterator[Pipeline]:
        """Yield a pipeline that has split every review into passages, and made these tables."""
        general = read_manifest(GENERAL_MODEL)
        with temporary_pipeline(
            self.reviews, general, about=(), topics="all", reader=self.reader, tables=tables
        ) as pipeline:
            yield pipeline.run(self.progress, models)

    def topics(self) -> pd.DataFrame:
        with self._judged(ModelLoader(), stages.TOPICS) as pipeline:
            found = pipeline.load_topics()
        return (found or Topics.none(np.zeros(len(self.reviews), dtype=bool))).table()

    def find(self, says: Sequence[str]) -> pd.DataFrame:
        """Return each review's likeliest passage for each of these statements, the surest first."""
        general = read_manifest(GENERAL_MODEL)
        questions = {typed: clean_question(typed, general.languages) for typed in says}
        if not questions:
            raise InputError('Give a statement to find, such as "I was charged twice".')
        with self._judged(models := ModelLoader()) as pipeline:
            passages = storage.load_passages(pipeline.passages)
        if passages is None:
            raise InputError("No review has words in a language that is read. Check --text.")
        corpus, finder = Corpus(passages, pipeline.reviews), finder_of(models.general(general))
        chat = self.reader and Reading(self.reader, corpus.reviews, passages.row)
        listed = StatementList() if chat else finder.extend(corpus, StatementList())

        def answer(question: str) -> pd.DataFrame:
            if not chat:
                return ask(corpus, finder, listed, question)
            self.warn(chat.notice_of(question, corpus, finder) or f"{chat.model} answered before.")
            return chat.ask(question, corpus, finder)

        table = pd.concat(
            by_review(answer(own)).assign(statement=typed) for typed, own in questions.items()
        )
        table = table.assign(chance=np.floor(table.chance.astype(float) * 1000) / 1000)
        return table[["statement", "row", "start", "end", "chance"]].reset_index(drop=True)

    def urgent(self) -> pd.DataFrame:
        with self._judged(ModelLoader(), stages.URGENT) as pipeline:
            reviews, found = self.reviews, pipeline.load_urgent()
        if unread := urgent_list.coverage(reviews, found, np.ones(len(reviews), dtype=bool)):
            self.warn(unread)
        return urgent_list.table(reviews, found.listed)
