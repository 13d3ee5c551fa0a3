"""Attention and mentions against sentence labels that the model did not train on."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common import Results, main
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_rating_model
from dmsc_core.pipeline.passes import analyze
from dmsc_core.training.metrics import calibration_error, ratio_interval
from recipes.hotel_evidence import ASPECTS, read_evidence


def measure(data: Path, model: str = "hotels", split: str = "test") -> Results:
    labelled = read_evidence(data, split)
    found = analyze(read_reviews([review.text for review in labelled]), load_rating_model(model))
    order = [[aspect.name for aspect in found.aspects].index(name) for name in ASPECTS]
    truth, said = np.array([review.mentions for review in labelled]), found.mentioned[:, order]
    hits, chance = np.zeros(truth.shape), np.zeros(truth.shape)
    for row, k in np.argwhere(truth):
        own, sentences = found.words.of(row), labelled[row].sentences
        sentence = np.searchsorted(
            [start for start, *_ in sentences], found.words.start[own], "right"
        )
        mass = np.bincount(sentence - 1, found.words.attention[own, order[k]])
        about = [ASPECTS[k] in aspects for *_, aspects in sentences]
        hits[row, k], chance[row, k] = about[mass.argmax()], np.mean(about)
    by_aspect = dict(zip(ASPECTS, roc_auc_score(truth, said, average=None), strict=True))
    return {
        "reviews": len(labelled),
        "top_sentence": hits.sum() / truth.sum(),
        "top_sentence_interval": ratio_interval(hits.sum(1), truth.sum(1)),
        "top_sentence_by_chance": chance.sum() / truth.sum(),
        "mention_auc_pooled": roc_auc_score(truth.ravel(), said.ravel()),
        "mention_auc_pooled_from_base_rates": roc_auc_score(
            truth.ravel(), np.tile(truth.mean(0), len(truth))
        ),
        "mention_auc_mean": np.mean(list(by_aspect.values())),
        "mention_auc": by_aspect,
        "mention_calibration_error": calibration_error(said.ravel(), truth.ravel()),
    }


if __name__ == "__main__":
    main(measure)
