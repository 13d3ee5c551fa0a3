"""Each command's work on a stream of reviews, shared by the command line and the Python API."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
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
    languages_of,
    load_general_model,
    load_rating_model,
    load_term_model,
    takes_names,
)
from dmsc_core.paths import DEFAULT_MODEL, GENERAL_MODEL
from dmsc_core.pipeline import passes, stages, storage
from dmsc_core.pipeline.passes import AnalyzeOptions
from dmsc_core.pipeline.reader_pass import ChatReader, Reading
from dmsc_core.pipeline.steps import temporary_pipeline
from dmsc_core.pipeline.term_pass import find_terms
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.analysis import Analysis, concatenate
from dmsc_core.results.ranking import error_curves
from dmsc_core.results.tables import SUFFIX, results_table, with_evidence
from dmsc_core.results.verdicts import decide, true_ratings
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.scores import Evaluation
from dmsc_core.schema import Progress, Reviews, Rows, join_reviews, within
from dmsc_core.terms.targets import column_spans
from dmsc_core.terms.term_parts import skipped
from dmsc_core.topics.ask import ask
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
    """One pass over `total` reviews. `warn` gets anything that the user should know.

    With `about`, a rating model rates those aspects. A model of None is the command's default.
    """

    chunks: Iterable[Reviews]
    total: int
    progress: Progress | None
    warn: Callable[[str], None]
    about: Sequence[AspectSpec] = ()
    reader: ChatReader | None = None

    def _load(self, model: AnyModel | None) -> RatingModel:
        return load_rating_model(model or DEFAULT_MODEL, self.about)

    def _analyses(
        self, model: RatingModel, options: AnalyzeOptions
    ) -> Iterator[tuple[Reviews, Analysis]]:
        """Yield each chunk with its analysis, so that a file of any size fits in memory."""
        if options.overall and takes_names(model):
            self.warn(
                "Named aspects are rated from the text alone: the overall rating is no input."
            )
            options = replace(options, overall=False)
        if not model.aspects:
            yield from self._with_suggested_aspects(model, options)
            return
        first, wholes = 0, (whole.read_in(languages_of(model)) for whole in self.chunks)
        for chunk in (part for whole in wholes for part in passes.chunks(whole)):
            if first == 0 and (problem := trust.domain_mismatch(chunk.texts, model.domain)):
                self.warn(f"{problem} {OTHER_ASPECTS}")
            advance = within(self.progress, first, self.total)
            yield chunk, passes.analyze(chunk, model, options, advance)
            first += len(chunk)

    def _with_suggested_aspects(
        self, model: RatingModel, options: AnalyzeOptions
    ) -> Iterator[tuple[Reviews, Analysis]]:
        """Yield the whole file at once, since the aspects come from a sample of all of it."""
        reviews, manifest = (
            join_reviews(list(self.chunks)),
            read_manifest(load_general_model(model).folder),
        )
        with temporary_pipeline(reviews, manifest, options=options) as pipeline:
            pipeline = pipeline.run(self.progress, ModelLoader({manifest.folder: model}))
            if (analysis := pipeline.load_analysis()) is None:
                raise InputError(_NOTHING_TO_READ)
            yield pipeline.reviews, analysis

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
        """Return the least certain reviews. Only those are held, since all might not fit."""
        most, candidates = queue.how_many(top, self.total), 0
        chunks, parts = list[Reviews](), list[Analysis]()
        for chunk, found in self._analyses(self._load(model), AnalyzeOptions(overall)):
            candidates += int(queue.candidates(chunk).sum())
            reviews = join_reviews([*chunks, chunk])
            analysis = concatenate([*parts, found.without_words()])
            kept = queue.by_doubt(reviews, analysis)[:most]
            chunks, parts = [reviews.take(kept)], [analysis.take(kept)]
        rows = list(range(queue.how_many(top, candidates)))
        return LabellingQueue(chunks[0], rows, analysis.aspects, parts[0], all_columns=all_columns)

    def evaluate(self, model: AnyModel | None, *, overall: bool) -> Evaluation:
        from dmsc_core.training import baselines, metrics

        reviews = join_reviews(list(self.chunks))
        model = self._load(model or choose_model(reviews.texts, otherwise=DEFAULT_MODEL))
        if not model.aspects:
            raise InputError('Name the aspects to score, as in --about "price".')
        reviews = reviews.read_in(languages_of(model))
        truth = np.where(reviews.readable[:, None], true_ratings(reviews, model.aspects), np.nan)
        if np.isnan(truth).all():
            raise InputError(
                "There are no true ratings to score against. The file needs a column named after "
                f"at least one of the model's aspects: {', '.join(a.name for a in model.aspects)}."
            )
        analyses = replace(self, chunks=[reviews])._analyses(
            model, AnalyzeOptions(overall, uncertainty_baselines=True)
        )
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
        """Yield tables of terms. `first` is the number of the first chunk's first row."""
        model, languages = load_term_model(model), []
        for chunk in self.chunks:
            given = None if listed else column_spans(chunk, first_row=first)
            languages += [] if given else [chunk.language]
            # A span that the user points at is read whatever the language check thinks.
            parts = (rows if given else rows[chunk.readable[rows]] for rows in _slices(len(chunk)))
            for rows in parts:
                texts = passes.texts_of(chunk, rows)
                spans = [given[row] for row in rows] if given else None
                advance = within(self.progress, first + int(rows[:1].sum()), self.total)
                found = find_terms(texts, model, advance, listed, spans)
                row = first + rows[found.table.row.to_numpy()]
                yield found.table.assign(row=row, confidence=found.table.confidence.round(5))
            first += len(chunk)
        if languages and (note := skipped(np.concatenate(languages))):
            self.warn(note)

    def topics(self) -> pd.DataFrame:
        reviews, general = join_reviews(list(self.chunks)), read_manifest(GENERAL_MODEL)
        with temporary_pipeline(
            reviews, general, about=(), topics="all", reader=self.reader
        ) as pipeline:
            found = pipeline.run(self.progress).load_topics()
        return (found or Topics.none(np.zeros(len(reviews), dtype=bool))).table()

    def find(self, says: Sequence[str]) -> pd.DataFrame:
        """Return each review's likeliest passage for each of these statements, the surest first."""
        general = read_manifest(GENERAL_MODEL)
        questions = {typed: clean_question(typed, general.languages) for typed in says}
        if not questions:
            raise InputError('Give a statement to find, such as "I was charged twice".')
        reviews, models = join_reviews(list(self.chunks)), ModelLoader()
        with temporary_pipeline(reviews, general, about=(), topics="all") as pipeline:
            pipeline = pipeline.run(self.progress, models)
            passages = storage.load_passages(pipeline.passages)
        if passages is None:
            raise InputError("No review has words in a language that is read. Check --text.")
        corpus, finder = Corpus(passages, pipeline.reviews), finder_of(models.general(general))
        chat = self.reader and Reading(self.reader, corpus.reviews, passages.row)

        def answer(question: str) -> pd.DataFrame:
            if not chat:
                return ask(corpus, finder, pipeline.topic_state.statements, question)
            self.warn(chat.notice_of(question, corpus, finder) or f"{chat.model} answered before.")
            return chat.ask(question, corpus, finder)

        table = pd.concat(
            by_review(answer(own)).assign(statement=typed) for typed, own in questions.items()
        )
        table = table.assign(chance=np.floor(table.chance.astype(float) * 1000) / 1000)
        return table[["statement", "row", "start", "end", "chance"]].reset_index(drop=True)

    def urgent(self) -> pd.DataFrame:
        reviews, general = join_reviews(list(self.chunks)), read_manifest(GENERAL_MODEL)
        with temporary_pipeline(
            reviews, general, about=(), topics="all", tables=(stages.URGENT,)
        ) as pipeline:
            found = pipeline.run(self.progress).load_urgent()
        if unread := urgent_list.coverage(reviews, found, np.ones(len(reviews), dtype=bool)):
            self.warn(unread)
        return urgent_list.table(reviews, found.listed)
