"""Whether the Overview's intervals cover the truth, and whether shuffled segments raise alarms."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, main
from dmsc_core.insights import summaries
from dmsc_core.insights.findings import Findings, from_ratings
from dmsc_core.insights.old_intervals import corrected_mean, sample_mean
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_rating_model
from dmsc_core.pipeline.passes import analyze
from dmsc_core.results.verdicts import true_ratings
from dmsc_core.schema import Array

RUNS, SHUFFLES, FILE_ROWS = 1000, 1000, 2000


def coverage(findings: Findings, truth: Array, audit: int, rng: np.random.Generator) -> Results:
    """Each run draws a file from the test set, and an audit whose labels are the reviewers' own.

    The target is the whole test set's mean rating, among reviews that mention and rate an aspect.
    """
    covered, plain, widths = [], [], []
    for k in range(len(findings.aspects)):
        rated = np.flatnonzero(~np.isnan(truth[:, k]))
        labels = np.where(np.isnan(findings.predicted[:, k]), np.nan, truth[:, k])
        target = np.nanmean(labels)
        for _ in range(RUNS):
            rows = rng.choice(rated, FILE_ROWS)
            predicted = findings.predicted[rows, k]
            if found := corrected_mean(predicted, np.arange(FILE_ROWS) < audit, labels[rows]):
                alone = sample_mean(predicted)
                covered.append(found.low <= target <= found.high)
                plain.append(alone.low <= target <= alone.high)
                widths.append(found.high - found.low)
    return {
        "intervals": len(covered),
        "coverage": np.mean(covered),
        "coverage_without_labels": np.mean(plain),
        "mean_width": np.mean(widths),
    }


def measure(data: Path) -> Results:
    reviews, rng = read_reviews(data / "hotels/test.parquet"), np.random.default_rng(0)
    findings = from_ratings(analyze(reviews, load_rating_model("hotels")))
    truth = true_ratings(reviews, findings.aspects)
    hotel = summaries.segments(reviews, "hotel_id", findings.read)

    def alarms(groups: pd.Series) -> int:
        return int(summaries.compare_groups(findings, groups, findings.read).differs.sum())

    shuffled = [alarms(pd.Series(rng.permutation(hotel))) > 0 for _ in range(SHUFFLES)]
    return {
        **{f"audit of {n}": coverage(findings, truth, n, rng) for n in (50, 100, 400)},
        "shuffled_runs_with_an_alarm": np.mean(shuffled),
        "cells_marked_with_the_real_hotels": alarms(hotel),
    }


if __name__ == "__main__":
    main(measure)
