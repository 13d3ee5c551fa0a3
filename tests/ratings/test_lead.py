import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from makers import tiny_model
from scipy.special import log_softmax

from dmsc_core.errors import InputError
from dmsc_core.labelling import queue
from dmsc_core.pipeline.passes import analyze
from dmsc_core.ratings import lead
from dmsc_core.ratings.fedar import Classifier, FedarConfig
from dmsc_core.results import ranking


def test_equation_12_on_the_papers_example():
    heard = np.log([[[[0.9, 0.1]]], [[[0.2, 0.8]]], [[[0.5, 0.5]]]])
    psi = lead.cross_entropy(np.array([[[0.0, 1.0]]]), heard)
    assert psi.flatten().tolist() == pytest.approx([2.30, 0.22, 0.69], abs=0.005)


def test_equation_13():
    psi = np.array([[[1.0, 2.0]], [[0.0, 3.0]]])
    assert lead.lead_score(psi).item() == pytest.approx(math.log((2 * 3 + 1) * (1 * 4 + 1)))
    assert np.isfinite(lead.lead_score(np.full((20, 1, 7), 50, np.float32)))


def test_every_score_is_higher_when_less_sure():
    logits = np.array([[[5.0, 0.0, 0.0]], [[0.1, 0.0, 0.0]]])
    heard = log_softmax(logits, -1)[None]
    scores = (
        lead.lead_score(lead.cross_entropy(logits, heard)),
        lead.max_margin(logits),
        lead.pl_variance(logits, [3]),
        lead.mc_dropout(heard),
    )
    assert all(unsure > sure for sure, unsure in scores)


def test_audiences_are_seeded_differ_and_leave_the_model_alone():
    classifier = tiny_model().weights.classifier
    hidden = classifier.weights["hidden"].copy()
    audiences, generator = lead.pruned(classifier, 20, 0.1), torch.Generator().manual_seed(0)
    assert len(audiences) == 20
    for audience in audiences:  # as earlier releases drew them
        keep = torch.rand(*hidden.shape[:2], 1, generator=generator).numpy() >= 0.1
        assert np.allclose(audience.weights["hidden"], hidden * keep / 0.9)
    assert np.array_equal(classifier.weights["hidden"], hidden)


def test_a_classifier_for_one_aspect_serves_any_number():
    torch.manual_seed(0)
    config = FedarConfig(hidden_dim=4)
    shared, summary = Classifier(config, [3]).frozen(), torch.randn(5, 4, config.state_dim).numpy()
    found, alone = (
        lead.assess(shared, s, uncertainty_baselines=True) for s in (summary, summary[:, 2:3])
    )
    assert (found.votes.sum(-1) == 20).all()
    assert np.allclose(found.probabilities[:, 2], alone.probabilities[:, 0], atol=1e-6)
    assert np.allclose(found.doubt[:, 2], alone.doubt[:, 0], atol=1e-6)
    assert [score.shape for score in found.uncertainty_baselines.values()] == [(5,)] * 3


def test_both_kinds_of_audience_vote_and_broadly_agree(sample, hotels):
    dropout, tuned = (
        analyze(sample, replace(hotels, audience=kind)) for kind in ("dropout", "tuned")
    )
    assert (tuned.votes.sum(-1) == 20).all()
    assert 0.9 < np.corrcoef(dropout.uncertainty, tuned.uncertainty)[0, 1] < 0.999999


@pytest.mark.parametrize(
    ("top", "count"), [("10%", 20), ("0.1%", 1), ("7%", 14), (5, 5), ("999", 200)]
)
def test_how_many(top, count):
    assert queue.how_many(top, 200) == count


@pytest.mark.parametrize("top", ["0", "-5", "120%", "ten", "0.1"])
def test_a_bad_top_is_refused(top):
    with pytest.raises(InputError, match="--top"):
        queue.how_many(top, 200)


def test_error_curves_pool_rated_cells():
    truth = np.array([[1, 1], [1, np.nan], [1, 1], [np.nan, np.nan]])
    predicted = np.array([[1.0, 1], [2, 2], [2, 1], [1, 1]])
    curves = ranking.error_curves(
        {"a": np.array([0, 2, 1, 9])}, predicted, truth, [1 / 3, 2 / 3, 1]
    )
    assert curves.error.tolist() == pytest.approx([1, 2 / 3, 2 / 5])


def test_audit_reviews_make_up_a_fifth():
    assert queue.with_audit(list(range(9)), [90, 91, 92]) == [0, 1, 2, 3, 90, 4, 5, 6, 7, 91, 8]
    assert queue.with_audit([7], [90], done=4, audited=0) == [90, 7]
    assert queue.with_audit([7], [91], done=5, audited=1) == [7]


def test_the_audit_pool_does_not_depend_on_the_order_of_rows(sample):
    backwards = sample.take(np.arange(len(sample))[::-1])
    pools = [
        [reviews.ids[row] for row in queue.audit_pool(reviews)] for reviews in (sample, backwards)
    ]
    assert pools[0] == pools[1]
    assert 30 < len(pools[0]) < 50  # about a fifth


def test_the_next_review_is_the_least_certain_until_an_audit_is_due():
    ranked, pool = np.array([9, 3, 2, 1, 0, 4]), np.array([9, 8])
    assert queue.next_review(ranked, pool, np.arange(10) < 0) == 3
    assert queue.next_review(ranked, pool, np.arange(10) < 4) == 9
    assert queue.next_review(ranked, pool, np.arange(10) < 10) is None


def test_an_export_takes_the_audit_reviews_that_are_not_done():
    rows, audit = queue.for_export(np.arange(5), np.array([7, 8, 9]), np.arange(10) == 7)
    assert (rows, audit) == ([0, 1, 2, 3, 8, 4], [8])


def test_unread_reviews_do_not_count_as_surer():
    assert ranking.share_surer(np.array([1, np.nan, 3, 2, 5]), 2) == 0.5
