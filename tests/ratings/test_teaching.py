import math

import numpy as np
import pytest

from dmsc_core.ratings.teaching import least_certain
from dmsc_core.training.adapter import LogisticAdapter, fit_adapter


def test_like_answers_move_only_the_shift_to_where_prior_and_evidence_balance():
    # Thirty answers give a shift the variance 1, so shift = 30 * 2 * (1 - sigmoid(logit + shift)).
    lesson = fit_adapter(np.ones((30, 2)), np.full(30, math.log(19) - 3), np.ones(30, dtype=bool))
    assert lesson.weights == (0, 0)
    assert lesson.shift == pytest.approx(3, abs=0.01)


def test_a_lesson_leans_toward_the_yeses_and_more_with_more_answers():
    meaning, yes = np.eye(2), np.array([True, False])
    few, many = (
        fit_adapter(np.tile(meaning, (n, 1)), np.zeros(2 * n), np.tile(yes, n))(meaning)
        for n in (1, 20)
    )
    assert many[0] > few[0] > 0 > few[1] > many[1]


def test_no_answers_change_nothing():
    assert fit_adapter(np.zeros((0, 2)), np.zeros(0), np.zeros(0)) == LogisticAdapter((0, 0), 0)


def test_the_next_question_is_the_closest_call_not_yet_asked():
    chances, sentences = np.array([0.9, 0.55, 0.4, 0.52]), ["a", "b", "c", "b"]
    assert least_certain(chances, sentences, ()) == 3
    assert least_certain(chances, sentences, {"b"}) == 2
    assert least_certain(chances, sentences, {"a", "b", "c"}) is None
