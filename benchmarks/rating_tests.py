"""The FEDAR paper's kind of test, and the one way that every network is trained and scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results
from benchmarks.gains import paired_gain
from dmsc_core.ratings.fedar import Fedar, FedarConfig
from dmsc_core.ratings.fedar_task import Examples
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, RatedTexts
from dmsc_core.ratings.word_pieces import to_pieces
from dmsc_core.results.analysis import likeliest
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.weights import load_tokenizer
from dmsc_core.schema import Array, Aspect
from dmsc_core.text import tokenize
from dmsc_core.training import metrics
from recipes.long_training import Plan, Run, TrainingSet, chances, learn
from recipes.runs import kept

FEDAR = FedarConfig(mentions=False)
LEAST_SPREAD = 0.8
"""The paper's hotel reviews are those whose aspect ratings have about this standard deviation or
more: 99% of paper_dev does, and under half of the `varied` rows."""


def from_tables(
    tables: Sequence[pd.DataFrame], aspects: tuple[Aspect, ...], overall: Array
) -> RatedTexts:
    """Train, dev and test, in that order. `overall` is for all their rows, from 0 to 1."""
    rows = pd.concat(tables, ignore_index=True)
    ratings = rows[[aspect.name for aspect in aspects]].to_numpy(float, na_value=np.nan)
    split = np.repeat([TRAIN, DEV, TEST], [len(table) for table in tables])
    unknown = np.full(ratings.shape, np.nan)
    return RatedTexts(aspects, rows.text.tolist(), ratings, unknown, overall, split)


def paper_hotels(data: Path) -> Trial:
    """Return the `varied` training rows, and the paper's dev and test."""
    train, *others = (
        pd.read_parquet(data / f"hotels/{name}.parquet")
        for name in ("train", "paper_dev", "paper_test")
    )
    tables = [train[train.varied], *others]
    overall = pd.concat(tables).overall.to_numpy(float, na_value=np.nan)
    aspects = read_manifest("hotels").aspects
    rated = from_tables(tables, aspects, aspects[0].scale.position(overall))
    return Trial(rated, unlike_the_papers(rated))


def unlike_the_papers(data: RatedTexts) -> Array:
    """Return which training rows the paper's rule would not have picked."""
    return (data.split == TRAIN) & ~(np.nanstd(data.ratings, axis=1) >= LEAST_SPREAD)


@dataclass(frozen=True, eq=False)
class Trial:
    """Train, dev and test reviews, made ready once for all the models that are tried on them.

    `unlike` is as in `TrainingSet`.
    """

    data: RatedTexts
    unlike: Array | None = None

    def rows(self, *splits: int) -> Array:
        return np.flatnonzero(np.isin(self.data.split, splits))

    @cached_property
    def training_set(self) -> TrainingSet:
        data, tokenizer = self.data, load_tokenizer(read_manifest("hotels").folder)
        examples = Examples(
            to_pieces(tokenize(data.texts), tokenizer, skip_function_words=True),
            classes=data.classes,
            overall=data.overall.astype(np.float32),
            weight=np.ones(len(data.texts), dtype=np.float32),
            sentence=np.zeros(0),
            about=np.zeros(0),
        )
        sizes = [aspect.scale.size for aspect in data.aspects]
        return TrainingSet(examples, sizes, self.rows(TRAIN), self.rows(DEV), self.unlike)

    def run(self, folder: Path, name: str, plan: Plan) -> Run:
        return kept(folder, name, partial(learn, self.training_set, plan))

    def ratings(self, network: Fedar) -> list[Array]:
        """Return the test's ratings from text alone, and with the overall rating."""
        return self.likeliest(chances(network, self.training_set, self.rows(TEST)))

    def likeliest(self, found: Array) -> list[Array]:
        return [likeliest(found[:, use], self.data.aspects) for use in range(2)]

    def _right(self, ratings: Array) -> tuple[Array, Array]:
        """Return each test review's number of right ratings, and its number of ratings."""
        truth = self.data.ratings[self.rows(TEST)]
        return (ratings == truth).sum(1), (~np.isnan(truth)).sum(1)

    def score(self, ratings: Array) -> Results:
        found = metrics.score(self.data.ratings[self.rows(TEST)], ratings, self.data.aspects)
        return asdict(found) | {"accuracy_interval": metrics.ratio_interval(*self._right(ratings))}

    def score_both(self, ratings: Sequence[Array]) -> Results:
        return dict(zip(("text", "with_overall"), map(self.score, ratings), strict=True))

    def gain(self, ratings: Array, over: Array) -> Results:
        (right, rated), (before, _) = self._right(ratings), self._right(over)
        return paired_gain(right, before, rated)
