"""The FEDAR paper's kind of test, and the one way that every network is trained and scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from benchmarks.common import Results
from dmsc_core.ratings import vectors
from dmsc_core.ratings.fedar import Fedar, FedarConfig
from dmsc_core.ratings.fedar_task import Examples, FedarTask
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, RatedTexts
from dmsc_core.ratings.word_pieces import to_pieces
from dmsc_core.results.analysis import likeliest
from dmsc_core.schema import Array, Aspect
from dmsc_core.text import tokenize
from dmsc_core.training import metrics
from dmsc_core.training.calibration import fit_scaling
from recipes.hotel_evidence import ASPECTS
from recipes.hotels import STARS, VECTORS

FEDAR = FedarConfig(mentions=False)
LEAST_SPREAD = 0.8
"""The paper's hotel reviews are those whose aspect ratings have about this standard deviation or
more: 99% of paper_dev does, and under half of the `varied` rows."""


@cache
def word_vectors() -> vectors.Vectors:
    return vectors.from_encoder(*VECTORS)


def from_tables(
    tables: Sequence[pd.DataFrame], aspects: tuple[Aspect, ...], overall: Array
) -> RatedTexts:
    """Train, dev and test, in that order. `overall` is for all their rows, from 0 to 1."""
    rows = pd.concat(tables, ignore_index=True)
    ratings = rows[[aspect.name for aspect in aspects]].to_numpy(float, na_value=np.nan)
    split = np.repeat([TRAIN, DEV, TEST], [len(table) for table in tables])
    unknown = np.full(ratings.shape, np.nan)
    return RatedTexts(aspects, rows.text.tolist(), ratings, unknown, overall, split)


def paper_hotels(data: Path) -> RatedTexts:
    """The `varied` training rows, in a seeded random order, and the paper's dev and test."""
    train, *others = (
        pd.read_parquet(data / f"hotels/{name}.parquet")
        for name in ("train", "paper_dev", "paper_test")
    )
    tables = [train[train.varied].sample(frac=1, random_state=0), *others]
    overall = pd.concat(tables).overall.to_numpy(float, na_value=np.nan)
    aspects = tuple(Aspect(name, STARS) for name in ASPECTS)
    return from_tables(tables, aspects, STARS.position(overall))


def like_the_papers(data: RatedTexts) -> Array:
    """The training rows that the paper's rule would have picked."""
    spread = np.nanstd(data.ratings, axis=1)
    return np.flatnonzero((data.split == TRAIN) & (spread >= LEAST_SPREAD))


@dataclass(frozen=True, eq=False)
class Trial:
    """Train, dev and test reviews, made ready once for all the models that are tried on them."""

    data: RatedTexts

    @classmethod
    def training_on(cls, data: RatedTexts, rows: Array) -> Trial:
        return cls(data.take(np.concatenate([rows, np.flatnonzero(data.split != TRAIN)])))

    def rows(self, split: int) -> Array:
        return np.flatnonzero(self.data.split == split)

    @cached_property
    def examples(self) -> Examples:
        data, tokenizer = self.data, word_vectors().tokenizer
        return Examples(
            to_pieces(tokenize(data.texts), tokenizer, skip_function_words=True),
            classes=data.classes,
            overall=data.overall.astype(np.float32),
            weight=np.ones(len(data.texts), dtype=np.float32),
            sentence=np.zeros(0),
            about=np.zeros(0),
        )

    def task(self, config: FedarConfig, kind: type[Fedar] = Fedar) -> FedarTask:
        torch.manual_seed(0)
        if np.isnan(self.data.overall).all():
            config = replace(config, overall=False)
        classes = [aspect.scale.size for aspect in self.data.aspects]
        network = kind(config, word_vectors().table.clone(), classes)
        return FedarTask(network, self.examples, self.rows(TRAIN), self.rows(DEV), muon=True)

    def score(self, predicted: Array) -> Results:
        """For (N, K) ratings of the test rows."""
        truth = self.data.ratings[self.rows(TEST)]
        right, rated = (predicted == truth).sum(1), (~np.isnan(truth)).sum(1)
        found = asdict(metrics.score(truth, predicted, self.data.aspects))
        return found | {"accuracy_interval": metrics.ratio_interval(right, rated)}

    @torch.no_grad()
    def score_network(self, task: FedarTask) -> Results:
        """From text alone, and with the overall rating if it is an input. Calibrated on dev."""
        dev, test = self.rows(DEV), self.rows(TEST)
        on_dev, on_test = task.summaries(dev), task.summaries(test)
        classifier, overall = task.network.classifier, task.tensor(self.examples.overall)
        inputs = {"text": torch.full_like(overall, torch.nan)}
        if task.network.config.overall:
            inputs["with_overall"] = overall
        results = {}
        for name, given in inputs.items():
            scaling = fit_scaling(
                classifier(on_dev, given[dev]), task.tensor(self.examples.classes[dev])
            )
            logits = scaling(classifier(on_test, given[test]))
            results[name] = self.score(likeliest(logits.softmax(-1).numpy(), self.data.aspects))
        return results
