from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dmsc_core.insights import findings, summaries
from dmsc_core.insights.old_intervals import corrected_mean, sample_mean, stands_out
from dmsc_core.intake import read_reviews
from dmsc_core.pipeline.passes import Wanted, analyze
from dmsc_core.results import style
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import Labels
from dmsc_core.schema import Aspect, Ratings

NAN = np.nan


def made(values, words=None):
    values = np.array(values, dtype=float)
    aspects = tuple(Aspect(name) for name in "abcdefg"[: values.shape[1]])
    read, none = np.ones(len(values), dtype=bool), Labels.none(*values.shape)
    return findings.Findings(
        aspects, False, read, values, values.round(), values, words, values, none
    )


def test_the_scorecard_counts_only_reviews_that_mention_an_aspect():
    found = made([[2], [4], [NAN], [3], [5]])
    row = summaries.scorecard(found, np.arange(5) < 4).iloc[0]
    assert (row["mean"], row.mentions, row.share, row.counts) == (3, 3, 0.75, [0, 1, 1, 1, 0])
    assert sample_mean(np.array([2.0, 4, 3])).high == pytest.approx(3 + 4.303 / 3**0.5, abs=1e-3)
    assert (row.low, row.high) == (1, 5)
    assert sample_mean(np.ones(10)).low == 0.7


def test_an_audit_corrects_both_the_ratings_and_the_mentions():
    predicted = np.full(100, 4.0)
    labels = np.r_[[3.0] * 15, [NAN] * 5, [NAN] * 80]
    found = corrected_mean(predicted, np.arange(100) < 20, labels)
    assert (found.mean, found.audited) == (pytest.approx(3), 15)
    assert corrected_mean(predicted, np.arange(100) < 5, labels) is None


def test_corrected_intervals_cover_the_truth_where_plain_ones_do_not():
    rng, covered, plain = np.random.default_rng(0), [], []
    for _ in range(400):
        truth = np.where(rng.random(1500) < 0.6, rng.integers(1, 6, 1500), NAN)
        said = np.nan_to_num(truth, nan=4) * 0.7 + 1.3 + rng.normal(0, 0.5, 1500)
        predicted = np.where(np.isnan(truth) ^ (rng.random(1500) < 0.1), NAN, said)
        found = corrected_mean(predicted, np.arange(1500) < 100, truth)
        covered.append(found.low <= 3 <= found.high)
        plain.append(sample_mean(predicted).low <= 3)
    assert 0.92 <= np.mean(covered) <= 0.98
    assert np.mean(plain) < 0.05


def test_shuffled_groups_rarely_raise_an_alarm_and_a_real_gap_does():
    rng = np.random.default_rng(0)
    values = rng.choice([1, 4, 5, NAN], (400, 5), p=[0.04, 0.1, 0.56, 0.3])
    group = np.repeat(range(6), [200, 100, 50, 25, 20, 5])
    alarms = [stands_out(values, rng.permutation(group), 6).any() for _ in range(100)]
    assert np.mean(alarms) <= 0.09
    values[group == 2, 1] -= 1
    values[group == 5, 0] = 1
    found = stands_out(values, group, 6)
    assert found[2, 1]
    assert not found[5].any()  # too small to judge
    assert not found[:, 2:].any()


def test_priorities_weigh_complaints_by_their_link_with_the_overall_rating():
    overall = np.tile([1.0, 5, 5, 5], 10)
    unrelated = np.tile([5.0, 1, 1, 5, 1, 5, 5, 1], 5)
    reviews = replace(read_reviews(["Fine"] * 40), overall=Ratings(overall, Aspect("").scale))
    found = made(np.column_stack([unrelated, overall]))
    table = summaries.priorities(found, reviews, found.read)
    assert table[["topic", "share"]].to_numpy().tolist() == [["b", 0.25], ["a", 0.5]]
    assert table.association[0] == pytest.approx(1)
    unrated = summaries.priorities(found, replace(reviews, overall=None), found.read)
    assert unrated.topic.tolist() == ["a", "b"]


def test_the_overview_never_uses_predictions_that_saw_the_overall_rating(sample, hotels, analysed):
    informed = analyze(sample, hotels, Wanted(overall=True))
    assert not np.allclose(informed.expected, analysed.expected, atol=0.1)
    values = [findings.from_ratings(analysis).value for analysis in (informed, analysed)]
    assert np.allclose(*values, equal_nan=True)


def test_trends_and_changes():
    days = ["2025-01-15"] * 20 + ["2025-05-20"] * 20 + [""]
    reviews = read_reviews(pd.DataFrame({"review": "Fine place", "date": days}))
    found = made(
        [[4 + n % 2, 3 + n % 2] for n in range(20)] + [[2 + n % 2, 3 + n % 2] for n in range(21)]
    )
    quarter = summaries.periods(reviews, "Quarter")
    means = summaries.means_by(found, quarter, found.read).query("topic == 'a'")
    assert [summaries.period_name(day, "Quarter") for day in means.key] == ["Q1 2025", "Q2 2025"]
    assert means[["mean", "mentions"]].to_numpy().tolist() == [[4.5, 20], [2.5, 20]]
    moved = summaries.changes(found, *((quarter == day).to_numpy() for day in means.key))
    assert moved[["change", "differs"]].to_numpy().tolist() == [[-2, True], [0, False]]


def test_only_keywords_that_moved_beyond_chance_are_listed():
    rows = np.r_[100:140, 0:3, 0:20, 100:124]
    keyword = np.repeat([0, 1], [43, 44])
    vocabulary = pd.DataFrame({"word": ["mould", "view"], "kind": "aspect"})
    found = made(np.ones((200, 1)), Words(rows, rows, rows, rows, keyword, vocabulary))
    shifts = summaries.keyword_shifts(found, np.arange(200) < 100, np.arange(200) >= 100)
    assert shifts[["word", "before", "after"]].to_numpy().tolist() == [["mould", 0.03, 0.4]]


def test_a_quote_is_the_sentence_about_the_aspect(hotels):
    reviews = read_reviews(["😍 Great location. The staff were rude. Big room."])
    found = findings.from_ratings(analyze(reviews, hotels))
    k = found.names.index("service")
    runs = findings.quote(reviews, found.words, k, 0, found.focus[0, k]).runs
    assert "".join(text for text, _ in runs) == "The staff were rude."
    assert "rude" in [text for text, strength in runs if strength]


def test_reviews_are_ordered_by_their_mean_or_by_one_aspect():
    found = made([[5, 1], [2, NAN], [NAN, NAN], [NAN, 4]])
    assert findings.by_rating(found, found.read, None, lowest=True).tolist() == [1, 0, 3, 2]
    assert findings.by_rating(found, found.read, 1, lowest=False).tolist() == [3, 0]
    assert found.side.tolist() == [[1, -1], [-1, 0], [0, 0], [0, 1]]


def test_the_most_telling_group_differs_beyond_chance():
    groups = pd.DataFrame({"differs": [False, True], "gap": [-2, 0.3], "mentions": [90, 20]})
    assert summaries.most_telling(groups).mentions == 20
    assert summaries.most_telling(groups.assign(differs=False)).mentions == 90


def test_aspects_that_share_a_colour_get_different_ones_side_by_side():
    assert style.colours([2, 5]) == {2: style.colour(2), 5: style.colour(5)}
    assert style.colours([0, 10, 20]) == {
        0: style.PALETTE[0],
        10: style.PALETTE[1],
        20: style.PALETTE[2],
    }
