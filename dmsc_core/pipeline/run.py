"""Each command's work on a file's chunks, shared by the command line and the Python API."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.insights import trust
from dmsc_core.keywords import akr
from dmsc_core.keywords.tagger import SHIPPED
from dmsc_core.labelling import queue
from dmsc_core.labelling.label_export import LabellingQueue
from dmsc_core.models import load_rating_model, load_term_model
from dmsc_core.ratings import domain, encoding
from dmsc_core.ratings.fixed_model import RatingModel
from dmsc_core.results import ranking
from dmsc_core.results.analysis import Analysis, concatenate
from dmsc_core.results.tables import SUFFIX, results_table, with_evidence
from dmsc_core.results.verdicts import decide, true_ratings
from dmsc_core.runtime import checkpoint
from dmsc_core.schema import Progress, Reviews, join_reviews
from dmsc_core.terms.finding import find_terms
from dmsc_core.terms.targets import column_spans, listed_spans
from dmsc_core.terms.term_model import TermModel
from dmsc_core.training import baselines, metrics

TERM_ROWS = 500
EVIDENCE_ROWS = 500


def _slices(length: int, size: int) -> Iterator[np.ndarray]:
    return (np.arange(first, min(first + size, length)) for first in range(0, length, size))


@dataclass(frozen=True)
class Run:
    """One pass over `total` reviews. `warn` gets anything that the user should know."""

    chunks: Iterable[Reviews]
    total: int
    progress: Progress | None
    warn: Callable[[str], None]

    def _from(self, first: int) -> Progress:
        """Progress within a chunk, reported as progress in the whole."""
        return lambda done, _: self.progress(first + done, self.total) if self.progress else None

    def _analyses(self, model: RatingModel, **options: Any) -> Iterator[tuple[Reviews, Analysis]]:
        first = 0
        for chunk in (part for whole in self.chunks for part in encoding.chunks(whole)):
            if first == 0 and (problem := trust.misfit(chunk.texts, model.domain)):
                self.warn(f"{problem} `dmsc terms` works on reviews of anything.")
            yield chunk, encoding.analyze(chunk, model, progress=self._from(first), **options)
            first += len(chunk)

    def _whole(self, model: RatingModel, **options: Any) -> tuple[Reviews, Analysis]:
        """Without the words, which take most of the memory, unless keywords are wanted."""
        chunks, parts = [], []
        for chunk, analysis in self._analyses(model, **options):
            chunks.append(chunk)
            parts.append(analysis if options.get("tagger") else analysis.without_words())
        return join_reviews(chunks), concatenate(parts)

    def results(
        self, model: RatingModel, *, overall: bool, evidence: bool
    ) -> Iterator[pd.DataFrame]:
        for number, (chunk, analysis) in enumerate(self._analyses(model, use_overall=overall)):
            table = results_table(chunk, analysis)
            renamed = [c for c in table.columns[chunk.table.shape[1] :] if c.endswith(SUFFIX)]
            if renamed and number == 0:
                self.warn(
                    f"The input has columns named like ours, so ours are {', '.join(renamed)}."
                )
            if not evidence:
                yield table
                continue
            for rows in _slices(len(table), EVIDENCE_ROWS):
                yield with_evidence(table, analysis, rows)

    def tallies(self, model: RatingModel, *, overall: bool, tagger: str) -> Iterator[akr.Tallies]:
        for chunk, analysis in self._analyses(model, use_overall=overall, tagger=tagger):
            yield akr.tally_all(analysis.words, decide(chunk, analysis), chunk.readable)

    def queue(self, model: RatingModel, *, top: str | int, overall: bool) -> LabellingQueue:
        queue.how_many(top, self.total)  # a bad value is refused before the work, not after it
        reviews, analysis = self._whole(model, use_overall=overall)
        ranked = ranking.least_certain(analysis.uncertainty, queue.candidates(reviews))
        rows = ranked[: queue.how_many(top, len(ranked))].tolist()
        return LabellingQueue(reviews, rows, model.aspects, analysis)

    def evaluate(self, model: RatingModel, *, overall: bool) -> dict[str, Any]:
        reviews = join_reviews(list(self.chunks))
        truth = np.where(reviews.readable[:, None], true_ratings(reviews, model.aspects), np.nan)
        if np.isnan(truth).all():
            raise InputError(
                "There are no true ratings to score against. The file needs a column named after "
                f"at least one of the model's aspects: {', '.join(a.name for a in model.aspects)}."
            )
        _, analysis = replace(self, chunks=[reviews])._whole(
            model, use_overall=overall, rivals=True
        )
        commonest = baselines.majority(truth, model.aspects, len(truth))
        simple = {baselines.MAJORITY: commonest}
        if reviews.overall is not None:
            simple[baselines.COPY_OVERALL] = baselines.copy_overall(
                reviews.overall, model.aspects, commonest
            )
        result = metrics.evaluate(truth, analysis.probabilities, model.aspects, simple).to_dict()
        scores = {"LEAD": analysis.uncertainty} | analysis.rivals
        curves = ranking.error_curves(scores, analysis.ratings, truth)
        errors = {
            method: {
                f"{share:.0%}": error for share, error in zip(own.share, own.error, strict=True)
            }
            for method, own in curves.groupby("method", sort=False)
        }
        return result | {"error_among_least_certain": errors}

    def terms(
        self, model: TermModel, listed: Sequence[str], *, first: int = 0
    ) -> Iterator[pd.DataFrame]:
        """`first` is the number of the first chunk's first row."""
        for chunk in self.chunks:
            given = None if listed else column_spans(chunk, first_row=first)
            for rows in _slices(len(chunk), TERM_ROWS):
                # A span that the user points at is judged whatever the language check thinks.
                rows = rows if given else rows[chunk.readable[rows]]
                texts = [chunk.texts[row] for row in rows]
                spans = [given[row] for row in rows] if given else None
                spans = listed_spans(texts, listed) if listed else spans
                progress = self._from(first + int(rows[0]) if len(rows) else first)
                table = find_terms(model, texts, spans, progress).table
                row = first + rows[table.row.to_numpy()]
                yield table.assign(row=row, confidence=table.confidence.round(5))
            first += len(chunk)

    def report(self, model: Path | str | None, name: str) -> str:
        from dmsc_core.insights import findings
        from dmsc_core.insights.report import render
        from dmsc_core.terms import term_parts, themes

        reviews = join_reviews(list(self.chunks))
        if not reviews.readable.any():
            raise InputError(f"{name} has no review in English to report on. Check --text.")
        model = model or domain.suggest(reviews.texts, checkpoint.shipped_manifests()) or "terms"
        manifest = checkpoint.read_manifest(model)
        notes = trust.about_model(manifest.folder.resolve().name, manifest)
        if manifest.kind == checkpoint.RATINGS:
            whole = replace(self, chunks=[reviews])
            found = findings.from_ratings(whole._whole(load_rating_model(model), tagger=SHIPPED)[1])
            notes += filter(None, [trust.misfit(reviews.texts, manifest.domain)])
        else:
            judge, readable = load_term_model(model), np.flatnonzero(reviews.readable)
            part = themes.join_parts(
                [
                    term_parts.read_part(
                        judge, reviews, readable[rows], SHIPPED, (), self._from(int(rows[0]))
                    )
                    for rows in _slices(len(readable), 2 * TERM_ROWS)
                ]
            )
            found = findings.from_themes(part, themes.group(part), len(reviews))
        return render(name, reviews, found, np.ones(len(reviews), dtype=bool), notes)
