"""Each domain with its ratings cut to negative or positive, and the neutral ones left out."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import rating_baselines
from benchmarks.common import Results, main
from benchmarks.rating_tests import FEDAR, Trial, from_tables, paper_hotels
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, RatedTexts
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import Array, Aspect, Scale
from recipes.distil import OVERALL
from recipes.long_training import Plan
from recipes.runs import kept

NEUTRAL = 0.1  # either side of a scale's middle: 3 of 5, and 5 or 6 of 10
PLAN = Plan(FEDAR)


def polarity(position: Array) -> Array:
    """Return 0 for a negative position on a scale, 1 for a positive one, and else NaN."""
    return np.where(np.abs(position - 0.5) > NEUTRAL, position > 0.5, np.nan)


def _positions(data: RatedTexts) -> Array:
    pairs = zip(data.aspects, data.ratings.T, strict=True)
    return np.column_stack([aspect.scale.position(column) for aspect, column in pairs])


def _balanced(data: Path, name: str) -> RatedTexts:
    """Return as many good reviews as bad ones, as in the paper's RateMDs-B."""
    tables = [pd.read_parquet(data / name / f"{part}.parquet") for part in ("train", "dev", "test")]
    overall = np.full(sum(map(len, tables)), np.nan)
    if name == "beer":
        overall = OVERALL[name].position(pd.concat(tables).overall.to_numpy(float, na_value=np.nan))
    whole = from_tables(tables, read_manifest(name).aspects, overall)
    tone = polarity(whole.overall if name == "beer" else np.nanmean(_positions(whole), 1))
    rng, kept = np.random.default_rng(0), []
    for split in (TRAIN, DEV, TEST):
        sides = [np.flatnonzero((whole.split == split) & (tone == side)) for side in (0, 1)]
        kept += [rng.permutation(rows)[: min(map(len, sides))] for rows in sides]
    return whole.take(np.concatenate(kept))


def _binary(trial: Trial) -> Trial:
    aspects = tuple(Aspect(aspect.name, Scale(0, 1)) for aspect in trial.data.aspects)
    cut = replace(trial.data, aspects=aspects, ratings=polarity(_positions(trial.data)))
    rows = np.flatnonzero(~np.isnan(cut.ratings).all(1))
    return Trial(cut.take(rows), None if trial.unlike is None else trial.unlike[rows])


def measure(data: Path, runs: str = "runs") -> Results:
    trials = {"hotels": _binary(paper_hotels(data))}
    trials |= {name: _binary(Trial(_balanced(data, name))) for name in ("beer", "doctors")}
    results = {}
    for name, trial in trials.items():
        run = trial.run(Path(runs), f"{name} binary", PLAN)
        bowl = kept(Path(runs), f"{name} binary BOWL", partial(rating_baselines.bowl, trial))
        results[name] = trial.score_both(trial.ratings(run.network)) | {
            "trained_on": len(trial.rows(TRAIN)),
            "reviews": len(trial.rows(TEST)),
            "dev_losses": [epoch.loss for epoch in run.epochs],
            "MAJOR": trial.score(rating_baselines.major(trial)),
            "BOWL": trial.score(bowl),
        }
    return results


if __name__ == "__main__":
    main(measure)
