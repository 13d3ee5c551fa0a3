"""Whether the Overview's intervals cover the truth, and whether shuffled segments raise alarms."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from benchmarks.common import Results, main
from dmsc_core.insights import groups, measures
from dmsc_core.insights.findings import Findings, from_ratings
from dmsc_core.insights.intervals import corrected_mean
from dmsc_core.insights.summary import Summary
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_rating_model
from dmsc_core.pipeline.passes import analyze
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.verdicts import true_ratings
from dmsc_core.schema import Array, Reviews

RUNS, SHUFFLES, FILE_ROWS = 1000, 1000, 2000


def coverage(
    findings: Findings, truth: Array, uncertainty: Array, audit: int, doubted: int = 0
) -> Results:
    """Return how often the intervals cover the truth.

    Each run draws a file from the test set, and an audit whose labels are the reviewers' own.

    The `doubted` least certain reviews are labelled too. The target is the whole test set's mean
    rating, among reviews that mention and rate an aspect.
    """
    rng, covered, plain, widths = np.random.default_rng(0), [], [], []
    audited = np.arange(FILE_ROWS) < audit
    for k in range(len(findings.aspects)):
        rated = np.flatnonzero(~np.isnan(truth[:, k]))
        labels = np.where(np.isnan(findings.predicted[:, k]), np.nan, truth[:, k])
        target = np.nanmean(labels)
        for _ in range(RUNS):
            rows = rng.choice(rated, FILE_ROWS)
            predicted, labelled = findings.predicted[rows, k], audited.copy()
            labelled[audit + np.argsort(-uncertainty[rows[audit:]])[:doubted]] = True
            known = np.where(labelled, labels[rows], predicted)
            if found := corrected_mean(predicted, known, labelled, audited):
                alone = predicted[~np.isnan(predicted)]
                covered.append(found.low <= target <= found.high)
                plain.append(abs(alone.mean() - target) <= 1.96 * alone.std() / len(alone) ** 0.5)
                widths.append(found.high - found.low)
    return {
        "intervals": len(covered),
        "coverage": np.mean(covered),
        "coverage_without_labels": np.mean(plain),
        "mean_width": np.mean(widths),
    }


def false_marks(reviews: Reviews, analysis: Analysis, most_copies: int, count: int) -> float:
    """Return the share of runs that mark any cell, among `count` uneven random groups.

    Each review is there from one to `most_copies` times, all in the same group.
    """
    rng = np.random.default_rng(0)
    rows = np.repeat(np.arange(len(reviews)), rng.integers(1, most_copies + 1, len(reviews)))
    summary = Summary("", reviews.take(rows), from_ratings(analysis.take(rows)))
    shown = summary.headline + [subject.text for subject in summary.subjects if subject.text]
    sizes, marked = 1 / np.arange(1, count + 1) ** 1.3, []
    for _ in range(SHUFFLES):
        code = rng.choice(count, len(reviews), p=sizes / sizes.sum())[rows]
        split = groups.Groups.of(summary.reviews, list(map(str, range(count))), code)
        marked.append(
            any(g.differs for own in measures.against_the_rest(shown, split) for g in own)
        )
    return float(np.mean(marked))


def measure(data: Path) -> Results:
    reviews = read_reviews(data / "hotels/test.parquet")
    analysis = analyze(reviews, load_rating_model("hotels"))
    findings = from_ratings(analysis)
    known = findings, true_ratings(reviews, findings.aspects), analysis.uncertainty
    return {
        **{f"audit of {n}": coverage(*known, n) for n in (50, 100, 400)},
        "audit of 100, and the 400 least certain": coverage(*known, 100, 400),
        "runs_with_a_false_mark": {
            f"{count} groups, up to {copies} copies": false_marks(reviews, analysis, copies, count)
            for count in (2, 5, 30)
            for copies in (1, 5)
        },
    }


if __name__ == "__main__":
    main(measure)
