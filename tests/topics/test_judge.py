"""The judge's features and weights, against values that were worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from topic_makers import corpus

from dmsc_core.topics.catalogue import Statement
from dmsc_core.topics.judge import FEATURES, TEMPERATURE, Judge, JudgeWeights

VECTORS = {"aaaa": [1, 0, 0], "bbbb": [0, 1, 0], "cccc": [0, 0, 1], "dddd": [0, 0.6, 0.8]}
LINES = [
    Statement("part/one", "problem", "One", "aaaa", ("bbbb",)),
    Statement("found/two", "praise", "Two", "cccc"),
    Statement("part/nothing", "none", "-", "Nothing", ("dddd",)),
]


def test_the_weights_are_a_perceptron_over_standardised_features():
    weights = JudgeWeights([1, 0], [2, 1], [[[1, -1], [1, 1]], [[2], [5]]], [[0, -1], [-3]])
    # (3, 1) is (1, 1) when standardised, (2, -1) in the hidden layer, and 2 * 2 - 3 = 1 after ReLU.
    # (1, 2) is (0, 2), then (2, 1), then 4 + 5 - 3 = 6.
    assert weights(np.array([[3.0, 1], [1, 2]])) == pytest.approx([0.7311, 0.9975], abs=1e-4)


def test_the_features_of_a_passage_and_its_candidates():
    own = corpus(["aaaa bad"])
    own = replace(own, passages=replace(own.passages, vectors=np.array([[4, 3, 0]], np.int8)))
    judge = Judge(own, LINES, lambda texts: np.array([VECTORS[t] for t in texts], np.float32), None)
    candidates, features = judge.features(np.array([0]))
    assert candidates.tolist() == [[0, 1]]
    found = dict(zip(FEATURES, features[0].T, strict=True))
    nearest = 0.8 + TEMPERATURE * np.log1p(np.exp(-0.2 / TEMPERATURE))
    wanted = {
        "centre": [1.4 / 2**0.5, 0],
        "nearest": [nearest, 0],
        "share": [0, -8],
        "lead": [nearest, -nearest],
        "nothing": [0.36, 0.36],
        "kind": np.log([1.01, 0.01]),
        "length": np.log([2, 2]),
        "prevalence": np.log([1.497 / 50.997, 0.5 / 50.997]),
        "tightness": [0.7 / 3, 0.7],
        "wordings": np.log([2, 1]),
        "from_file": [0, 1],
        "is_praise": [0, 1],
    }
    for name, values in wanted.items():
        assert found[name] == pytest.approx(values, abs=2e-3), name
