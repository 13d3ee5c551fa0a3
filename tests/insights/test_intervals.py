from dataclasses import astuple

import numpy as np
import pytest
from made_up import STARS, reviews_of
from scipy import stats

from dmsc_core.insights import groups, measures
from dmsc_core.insights.costs import cost_ranges, fix_first, if_clear
from dmsc_core.insights.intervals import Estimate, corrected_mean

NAN = np.nan


def stars(values):
    return measures.rating("a", np.array(values, dtype=float), STARS, "model")


def rating_costs(*given):
    return list(map(if_clear, cost_ranges(*given)))


def everyone(count, texts=None):
    return groups.as_one(reviews_of(count, texts=texts), np.ones(count, bool))


def test_a_mean_has_a_t_interval_and_a_share_has_wilsons():
    values = [2, 4, 3, 3, 2, 4, 3, 4]
    (mean,) = stars([*values, NAN]).means(everyone(9))
    assert astuple(mean) == pytest.approx(
        (3.125, *stats.ttest_1samp(values, 0).confidence_interval(), 8, 0)
    )
    (share,) = measures.share("", np.arange(20) < 3, np.ones(20, bool)).means(everyone(20))
    assert (share.low, share.high) == pytest.approx(
        stats.binomtest(3, 20).proportion_ci(method="wilson")
    )
    assert stars([5] * 10).means(everyone(10))[0].low == pytest.approx(5 - 4 * 3 / 10)


def test_repeats_count_in_a_mean_but_do_not_narrow_its_interval():
    values, texts = [2, 4, 3, 3, 2, 4] * 5, [f"A long enough review, number {n}." for n in range(6)]
    (repeated,) = stars(values).means(everyone(30, texts * 5))
    assert (repeated.mean, repeated.count) == (3, 30)
    assert repeated.high - 3 == pytest.approx(2.5706 * np.std(values, ddof=1) / 6**0.5, abs=1e-4)
    (short,) = stars(values).means(everyone(30, ["Good", "Fine", "OK"] * 10))
    assert short == stars(values).means(everyone(30))[0]


@pytest.mark.parametrize("most_copies", [1, 6])
def test_chance_seldom_marks_a_segment_and_a_real_gap_does(most_copies):
    rng = np.random.default_rng(0)
    rows = np.repeat(np.arange(400), rng.integers(1, most_copies + 1, 400))
    reviews, names = reviews_of(400).take(rows), list("uvwxyz")
    values = rng.choice([1, 4, 5, NAN], (400, 5), p=[0.04, 0.1, 0.56, 0.3])
    code = np.repeat(range(6), [200, 100, 50, 25, 20, 5])

    def marks(code):
        split = groups.Groups.of(reviews, names, code[rows])
        found = measures.against_the_rest(list(map(stars, values[rows].T)), split)
        return np.array([[gap.differs for gap in own] for own in found])

    assert np.mean([marks(rng.permutation(code)).any() for _ in range(200)]) <= 0.05
    values[code == 2, 1] -= 1
    values[code == 5, 0] = 1
    assert marks(code)[1, 2]
    assert not marks(code)[:, 5].any()  # too small to judge
    assert not marks(code)[2:].any()


def test_an_audit_corrects_both_the_ratings_and_the_mentions():
    predicted, audited = np.full(100, 4.0), np.arange(100) < 20
    known = np.r_[[3.0] * 15, [NAN] * 5, [4.0] * 80]
    found = corrected_mean(predicted, known, audited, audited)
    assert (found.mean, found.audited) == (pytest.approx(3), 15)
    assert corrected_mean(predicted, known, audited, np.arange(100) < 5) is None


def test_an_audit_leaves_the_other_labels_in_the_mean():
    predicted, row = np.full(100, 3.0), np.arange(100)
    known = np.select([row < 15, row < 90], [3.5, 1.0], 3.0)
    found = corrected_mean(predicted, known, row < 90, row < 15)
    assert found.mean == pytest.approx((15 * 3.5 + 75 * 1 + 10 * 3.5) / 100)


def test_corrected_intervals_cover_the_truth_where_plain_ones_do_not():
    rng, covered, audited = np.random.default_rng(0), [], np.arange(1500) < 100
    for _ in range(400):
        truth = np.where(rng.random(1500) < 0.6, rng.integers(1, 6, 1500), NAN)
        said = np.nan_to_num(truth, nan=4) * 0.7 + 1.3 + rng.normal(0, 0.5, 1500)
        predicted = np.where(np.isnan(truth) ^ (rng.random(1500) < 0.1), NAN, said)
        found = corrected_mean(predicted, np.where(audited, truth, predicted), audited, audited)
        covered.append(found.low <= 3 <= found.high)
    assert 0.92 <= np.mean(covered) <= 0.98
    assert stars(predicted).means(everyone(1500))[0].low > 3


def complaining(rng, count=1500):
    """The first is common and cheap, the second dear, the third only rides with the second."""
    made = rng.random((count, 5)) < [0.3, 0.15, 0.03, 0.05, 0]
    made[:, 2] |= made[:, 1] & (rng.random(count) < 0.6)
    made[:2, 4] = True
    return 4.5 - made @ [0.3, 1.5, 0, 0.8, 3] + rng.normal(0, 0.6, count), made


def test_costs_are_estimated_together_and_need_a_least_count():
    overall, made = complaining(np.random.default_rng(0))
    costs = rating_costs(overall, made, made[:, :0])
    assert np.corrcoef(overall, made[:, 2])[0, 1] < -0.3
    assert (costs[2], costs[4]) == (None, None)
    for k, true in ((0, 0.3), (1, 1.5), (3, 0.8)):
        assert true - 0.3 < costs[k].low < true < costs[k].high < true + 0.3


def test_a_rarer_complaint_comes_first_only_if_it_clearly_costs_more():
    costs = [Estimate(mean, mean - 1, mean + 1, 0) for mean in (2, 3, 9)]
    assert fix_first(np.array([50, 40, 10, 70, 90]), [*costs, None, None]) == [2, 0, 1, 4, 3]


def test_a_cost_is_against_silence_and_not_against_praise():
    rng = np.random.default_rng(0)
    tone = rng.choice([-1, 0, 1], (2000, 1))
    overall = 3.5 + np.choose(tone[:, 0] + 1, [-0.5, 0, 1]) + rng.normal(0, 0.5, 2000)
    assert rating_costs(overall, tone < 0, tone > 0)[0].mean == pytest.approx(0.5, abs=0.06)
    loud = tone[:, 0] != 0  # nobody is silent
    (cost,) = rating_costs(overall[loud], tone[loud] < 0, tone[loud] > 0)
    assert cost.low < 1.5 < cost.high < 1.6


def test_a_rare_complaints_cost_is_drawn_toward_the_others():
    rng = np.random.default_rng(0)
    made = np.column_stack([rng.random((2000, 8)) < 0.1, np.arange(2000) < 6])
    overall = 4.5 - made @ [*[0.5] * 8, 2] + rng.normal(0, 1, 2000) * ~made[:, 8]
    assert 0.5 < rating_costs(overall, made, made[:, :0])[8].mean < 1.3


def test_shuffled_ratings_seldom_show_a_cost():
    rng = np.random.default_rng(0)
    overall = rng.choice([1.0, 3, 4, 5], 300, p=[0.08, 0.05, 0.07, 0.8])
    made = rng.random((300, 8)) < [0.2, 0.1, 0.05, 0.03, 0.02, 0.02, 0.02, 0.02]
    claims = [any(rating_costs(rng.permutation(overall), made, made[:, :0])) for _ in range(200)]
    assert np.mean(claims) <= 0.05
    assert rating_costs(np.full(300, 5.0), made, made[:, :0]) == [None] * 8
