"""The benchmarks' own methods, on made-up data."""

import numpy as np
import pandas as pd
import pytest
import torch

from benchmarks import rating_baselines
from benchmarks.binary import polarity
from benchmarks.rating_tests import Trial, from_tables, unlike_the_papers
from dmsc_core.ratings.fedar import Batch
from dmsc_core.schema import Aspect, Scale


def rated(train, test, overall):
    tables = [pd.DataFrame(rows, columns=["a", "b"]).assign(text="x") for rows in (train, [], test)]
    return from_tables(tables, (Aspect("a"), Aspect("b")), np.array(overall))


def test_the_baselines_learn_from_train_alone():
    train, test = [[1, 2], [1, None], [5, 4], [5, 4], [5, 3]], [[3, 3], [3, 3], [5, 3]]
    trial = Trial(rated(train, test, overall=[0, 0, 1, 1, 1, 0, 1, 0.5]))
    assert rating_baselines.major(trial).tolist() == [[5, 4]] * 3
    looked_up = rating_baselines.lookup(trial)
    assert looked_up.tolist() == [[1, 2], [5, 4], [5, 4]]
    scores = trial.score(looked_up)
    assert (scores["accuracy"], scores["mse"]) == (1 / 6, (4 + 1 + 4 + 1 + 0 + 1) / 6)


def test_the_papers_rule_picks_training_rows_whose_ratings_spread():
    data = rated([[4, 5], [3, 5], [2, None]], [[1, 5]], overall=[0] * 4)
    assert unlike_the_papers(data).tolist() == [True, False, True, False]


def test_a_gain_is_paired_by_review():
    trial = Trial(rated([[1, 1]], [[3, 3], [5, None]], overall=[0] * 3))
    right, half, wrong = np.array([[[3, 3], [5, 1]], [[3, 1], [5, 1]], [[1, 1], [1, 1]]])
    assert trial.gain(half, wrong)["gain"] == pytest.approx(2 / 3)
    assert trial.gain(half, right)["interval"] == (-0.5, 0)  # the two reviews' own gains
    assert np.allclose(trial.gain(half, half)["interval"], np.array([-1, 1]) * (1 - 0.025**0.5))


def test_the_middle_of_a_scale_is_neutral():
    five, ten = (polarity(Scale(1, n).position(np.arange(1, n + 1))) for n in (5, 10))
    assert np.array_equal(five, [0, 0, np.nan, 1, 1], equal_nan=True)
    assert np.array_equal(ten, [0] * 4 + [np.nan] * 2 + [1] * 4, equal_nan=True)


def test_mcnn_ignores_padding():
    network = rating_baselines.Mcnn(rating_baselines.MLSTM, torch.randn(9, 4), [5]).eval()

    def summary(*pieces):
        return network(Batch(torch.tensor([pieces]), torch.tensor([3]), None, None, None)).summary

    assert torch.allclose(summary(1, 2, 3), summary(1, 2, 3, 7, 8), atol=1e-6)
    assert not torch.allclose(summary(1, 2, 3), summary(1, 2, 4))
