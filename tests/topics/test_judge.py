"""The judge's features and weights, against values that were worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from topic_makers import corpus

from dmsc_core.topics.catalogue import Statement
from dmsc_core.topics.judge import FEATURES, Judge, JudgeWeights, _peers
from dmsc_core.topics.ridge import NOTHING, WordingRidge
from dmsc_core.topics.twins import find_twins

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
    ridge, nothing = judge.ridge(["aaaa bad"], own.vectors([0]), candidates)[0].T
    wanted = {
        "centre": [1.4 / 2**0.5, 0],
        "title": [0.8, 0],
        "share": [0, -8],
        "ridge": ridge,
        "lead": [ridge[0] - max(ridge[1], 0), ridge[1] - ridge[0]],
        "nothing": nothing,
        "peers": [0, 0],
        "density": np.log([0.1, 0.1]),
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


def test_the_ridge_weighs_vectors_and_stems_and_leaves_a_wording_out_of_its_own_score():
    ridge = WordingRidge(["late", "fine"], np.eye(2, dtype=np.float32), np.array([0, NOTHING]))
    # With the penalty, the kernel is 2 on its diagonal, and exp(-4) = 0.0183 off it.
    # Its inverse is then 0.50004 and -0.00458. The first passage's kernel with the two wordings is
    # exp(-0.8) + 0.5 = 0.9493, since "lately" has the stem "late", and exp(-1.6) = 0.2019.
    vectors = np.array([[0.8, 0.6], [1, 0]], np.float32)
    scores = ridge(["Lately", "late"], vectors, np.zeros((2, 1), int))[:, 0]
    assert scores[0] == pytest.approx([0.4738, 0.0966], abs=1e-3)
    assert scores[1] == pytest.approx([0, 0.0183 / 2], abs=1e-4)


def test_peers_are_the_other_passages_with_that_candidate():
    vectors = np.array([[1, 0], [0.8, 0.6], [1, 0]])
    mean, density = _peers(vectors, np.array([[0], [0], [1]]), np.array([[0.2], [0.55], [0.9]]))
    assert mean[:, 0] == pytest.approx([0.55 / 1.1, 0.2 / 1.1, 0])
    assert density[:, 0] == pytest.approx(np.log([1.1, 1.1, 0.1]))


@pytest.mark.parametrize(
    ("shared", "settled", "twins"),
    [
        (0.4, [], [("b", "a")]),
        (0.2, [], []),
        (0.4, ["b"], [("a", "b")]),
        (0.4, ["a", "b"], []),
    ],
)
def test_a_statement_is_a_twin_if_its_passages_say_a_larger_one_too(shared, settled, twins):
    statements = [Statement(key, "problem", "One", key) for key in "ab"]
    chances = np.array([[0.9, 0.0]] * 5 + [[shared, 0.6]] * 3)
    assert list(find_twins(statements, np.tile([0, 1], (8, 1)), chances, settled)) == twins


def test_a_passages_surroundings_leave_itself_out():
    own = corpus(["Bad battery here. Good screen here. Good zip here.", "Bad refund."])
    expected = [[2.5 / 3.5, 0.5 / 3.5], *[[1.5 / 3.5, 1.5 / 3.5]] * 2, [1 / 3, 1 / 3]]
    np.testing.assert_allclose(own.surroundings, expected, rtol=1e-6)
