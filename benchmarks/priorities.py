"""Whether "What to fix first" is as steady as a plain count, and claims no cost from noise."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import Results, main
from dmsc_core.insights.findings import Findings, from_ratings
from dmsc_core.insights.rankings import Ranking
from dmsc_core.insights.summary import Summary
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_rating_model
from dmsc_core.pipeline.passes import analyze
from dmsc_core.schema import Ratings, Reviews, Rows

RUNS, FILE_ROWS, TOP = 300, 2000, 3


def ranked(reviews: Reviews, findings: Findings, rows: Rows) -> Ranking:
    """Return the ranking as if the model had read only these rows."""
    read = findings.read & np.isin(np.arange(len(reviews)), rows)
    hits = findings.complaints.hits & read[:, None]
    own = replace(
        findings, read=read, complaints=replace(findings.complaints, read=read, hits=hits)
    )
    return Summary("", reviews, own).aspect_complaints


def orders(ranking: Ranking) -> dict[str, list[int]]:
    bare = sorted(ranking.commonest, key=lambda item: -(item.cost.mean if item.cost else 0))
    found = {"shipped": ranking.costliest, "count": ranking.commonest, "estimate alone": bare}
    return {name: [item.k for item in items[:TOP]] for name, items in found.items()}


def steadiness(reviews: Reviews, findings: Findings, overall: Ratings, runs: int) -> Results:
    """Rank both halves of 2,000 random reviews, and then all with the ratings shuffled."""
    rng, same, claims = np.random.default_rng(0), dict[str, list[tuple[bool, bool]]](), []
    for _ in range(runs):
        rows = rng.choice(np.flatnonzero(findings.read), FILE_ROWS, replace=False)
        halves = [ranked(reviews, findings, half) for half in np.split(rows, 2)]
        for name, one in orders(halves[0]).items():
            other = orders(halves[1])[name]
            same.setdefault(name, []).append((set(one) == set(other), one == other))
        shuffled = replace(reviews, overall=overall.take(rng.permutation(len(reviews))))
        claims.append(ranked(shuffled, findings, rows).has_costs)
    whole = ranked(reviews, findings, np.arange(len(reviews))).costliest
    return {
        "halves_with_the_same_top_three": {name: np.mean(v, 0)[0] for name, v in same.items()},
        "and_in_the_same_order": {name: np.mean(v, 0)[1] for name, v in same.items()},
        "shuffled_runs_with_no_cost": 1 - np.mean(claims),
        "all_reviews": {p.key: [p.count, p.cost and p.cost.mean] for p in whole},
    }


def measure(data: Path, split: str = "test") -> Results:
    reviews = read_reviews(data / f"hotels/{split}.parquet")
    findings = from_ratings(analyze(reviews, load_rating_model("hotels")))
    assert reviews.overall is not None
    return steadiness(reviews, findings, reviews.overall, RUNS)


if __name__ == "__main__":
    main(measure)
