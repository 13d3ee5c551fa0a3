"""The hotel model's mention head, trained afresh with and without the recipe's word patterns."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

import dmsc_core
from benchmarks.common import Results, main
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.vectors import Vectors
from dmsc_core.results.analysis import MENTIONED
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import Array
from dmsc_core.training.loop import fit
from recipes.hotel_evidence import ASPECTS, FLOORS, read_evidence
from recipes.hotels import MENTION_SCHEDULE, hotel_tasks

SINGLED_OUT = 1.5
"""A rating this many stars from the mean of its writer's others singles an aspect out."""


def _mentions(model: FixedModel, texts: list[str]) -> Array:
    return dmsc_core.analyze(texts, model)[[f"mentioned_{a}" for a in ASPECTS]].to_numpy(float)


def _scores(model: FixedModel, data: Path, split: str) -> Results:
    """Score mentions against the labellers', and against the aspects reviewers singled out."""
    labelled = read_evidence(data, split)
    truth = np.array([review.mentions for review in labelled])
    said = _mentions(model, [review.text for review in labelled])
    rated = pd.read_parquet(data / f"hotels/{split}.parquet")
    found = _mentions(model, rated.text.tolist())
    results: Results = {}
    for aspect in sorted({aspect for aspect, *_ in FLOORS}):
        k, others = ASPECTS.index(aspect), [name for name in ASPECTS if name != aspect]
        precision, recall, f1, _ = precision_recall_fscore_support(
            truth[:, k], said[:, k] >= MENTIONED, average="binary", zero_division=0
        )
        gap = (rated[aspect] - rated[others].mean(axis=1)).abs().to_numpy(float, na_value=np.nan)
        known = ~np.isnan(gap + found[:, k])
        results[aspect] = {
            "mentions": int(truth[:, k].sum()),
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "f1_of_always": 2 * truth[:, k].sum() / (truth[:, k].sum() + len(truth)),
            "auc": roc_auc_score(truth[:, k], said[:, k]),
            "auc_singled_out": roc_auc_score(gap[known] >= SINGLED_OUT, found[known, k]),
        }
    return results


def measure(data: Path) -> Results:
    model = FixedModel.load(read_manifest("hotels"))
    network = model.network
    whole, raised = hotel_tasks(data, Vectors(model.tokenizer, network.embedding.weight))
    network.requires_grad_(False).mention.requires_grad_(True)
    results: Results = {}
    for name, examples in (("with", raised.examples), ("without", whole.examples)):
        torch.manual_seed(0)
        for layer in network.mention.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.reset_parameters()
        fit(replace(raised, network=network, examples=examples), MENTION_SCHEDULE)
        trained = replace(model, weights=network.frozen())
        results[name] = {split: _scores(trained, data, split) for split in ("dev", "test")}
    return results


if __name__ == "__main__":
    main(measure)
