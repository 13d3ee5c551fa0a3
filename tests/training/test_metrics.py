import numpy as np
import pytest
import torch

from dmsc_core.schema import Aspect, Ratings, Scale
from dmsc_core.training import baselines, calibration, metrics

ASPECTS = [Aspect("a", Scale(1, 3)), Aspect("b", Scale(0, 1))]
TRUTH = np.array([[1, 0], [3, np.nan], [3, 1]])


def test_scores_are_pooled_over_rated_cells():
    found = metrics.score(TRUTH, np.array([[3.0, 0], [3, 0], [3, 1]]), ASPECTS)
    assert (found.accuracy, found.mse) == (4 / 5, 4 / 5)
    assert found.macro_f1 == pytest.approx(((0 + 0.8) / 2 + 1) / 2)


def test_calibration_error():
    confidence, right = np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 0, 1, 0])
    assert metrics.calibration_error(confidence, right) == pytest.approx((0.45 + 0.05) / 2)


def test_baselines():
    commonest = baselines.majority(TRUTH, ASPECTS, 2)
    assert commonest.tolist() == [[3, 0], [3, 0]]
    overall = Ratings(np.array([6.0, np.nan]), Scale(1, 10))
    assert baselines.copy_overall(overall, ASPECTS, commonest).tolist() == [[2, 1], [3, 0]]


def test_calibration_undoes_overconfidence():
    torch.manual_seed(0)
    logits = torch.randn(4000, 2, 5)
    classes = torch.distributions.Categorical(logits=logits).sample()
    found = calibration.fit_scaling(2 * logits, classes)
    assert found.temperature == pytest.approx(2, abs=0.1)
    assert found.tilt == pytest.approx(0, abs=0.03)


def test_a_comparison_is_sure_only_with_enough_reviews():
    def interval(reviews):
        truth = np.ones((reviews, 1))
        old, new = (
            truth + (np.arange(reviews) % 2)[:, None],
            truth + (np.arange(reviews) % 4 == 1)[:, None],
        )
        return metrics.compare(truth, old, new, ASPECTS[:1]).interval

    assert interval(4)[0] < 0 < interval(200)[0] < 0.25 < interval(200)[1]
    same = metrics.compare(TRUTH, np.nan_to_num(TRUTH), np.nan_to_num(TRUTH), ASPECTS).interval
    assert same[0] < 0 < same[1]


def test_a_confusion_has_a_place_for_classes_that_never_occur():
    found = metrics.confusion(np.array([1, 3, 3]), np.array([3, 3, 3]), range(1, 4))
    assert found == [[0, 0, 1], [0, 0, 0], [0, 0, 2]]


def test_an_interval_resamples_whole_reviews():
    """Each review's five cells are all right or all wrong, so the sample is 400, not 2,000."""
    low, high = metrics.ratio_interval(np.tile([5, 0], 200), np.full(400, 5))
    margin = 1.96 * 0.5 / 400**0.5
    assert (low, high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.005)


def test_reviews_that_are_all_right_give_the_exact_binomial_interval():
    assert metrics.ratio_interval(np.ones(7), np.ones(7)) == pytest.approx((0.5904, 1), abs=1e-4)
    one = metrics.ratio_interval(np.array([1, 0]), np.array([4, 0]))
    assert one == pytest.approx((0.00625, 0.98125))
