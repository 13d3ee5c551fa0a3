from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import logit

from dmsc_core.models import load_rating_model
from dmsc_core.ratings import tone
from dmsc_core.ratings.polarity import (
    Clauses,
    Polarity,
    PolarityCombiner,
    PolarityWeights,
    SideWeights,
    load_combiner,
    rating_logits,
)
from dmsc_core.results.analysis import voiced
from dmsc_core.runtime.weights import as_tensors
from dmsc_core.schema import Aspect, Scale
from dmsc_core.text import sentence_at, tokenize
from dmsc_core.ui.reviews.page import EXAMPLE
from recipes.tone import ToneNetwork

MIXED = "Great location but the room was dirty and the staff were rude."
ROOM, TOP = [Aspect("room", Scale(1, 5))], [0, 0.1, 0.1, 0.2, 0.6]
GLOWING = (
    "We stayed for four nights in June. The location is perfect, and the staff were wonderful from "
    "the moment we arrived. Our room was spacious, with a lovely view. Breakfast was excellent. "
)


def test_a_review_voices_a_side_if_any_clause_does():
    found = Clauses(
        row=np.array([0, 0, 1]),
        mention=logit([[0.5], [0.8], [0.5]]),
        offset=np.array([[3], [20], [7]]),
        tone=logit([[0.2, 0.9], [0.75, 0.1], [0.5, 0.5]]),
    )
    stars = np.array([[0.0], [np.log(3)]])
    complaint, complaint_at = SideWeights(stars=-1)(found, 0, stars)
    praise, praise_at = SideWeights(shift=np.log(2))(found, 1, stars)
    assert complaint[:, 0] == pytest.approx([1 - 0.9 * 0.4, 0.5 * 0.25], abs=1e-3)
    odds = 2 * np.array([0.494 / 0.506, 0.25 / 0.75])  # 0.494 = 1 - (1 - 0.45) * (1 - 0.08)
    assert praise[:, 0] == pytest.approx(odds / (1 + odds), abs=1e-3)
    assert (complaint_at.tolist(), praise_at.tolist()) == ([[20], [7]], [[3], [7]])


@pytest.mark.parametrize(
    ("rating", "tones", "expected"),
    [
        (TOP, (0.4, 0.1), (0.1, 0.7)),  # a faint complaint gives way, to praise
        (TOP, (0.9, 0.1), (0.8 * 0.9, 0.8 * 0.1)),  # a stated one stands
        (TOP[::-1], (0.1, 0.4), (0.8 * 0.1, 0.1)),  # faint praise gives way, to nothing
        (TOP[::-1], (0.1, 0.9), (0.8 * 0.1, 0.8 * 0.9)),
        ([0, 0.1, 0.1, 0.6, 0.2], (0.4, 0.1), (0.8 * 0.4, 0.8 * 0.1)),
    ],
)
def test_an_extreme_rating_overrules_only_what_no_clause_states(rating, tones, expected):
    found = Clauses(np.array([0]), logit([[0.8]]), np.array([[0]]), logit([tones]))
    combiner = PolarityCombiner(None, PolarityWeights(SideWeights(), SideWeights()))
    polarity = combiner.combine(found, np.array([[0.7]]), np.array([[rating]]), ROOM)
    assert polarity.chance[0, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("rating", "chances", "expected"),
    [
        (TOP, (0.9, 0.1), [0, 0.25, 0.25, 0.5, 0]),
        (TOP[::-1], (0.1, 0.9), [0, 0.5, 0.25, 0.25, 0]),
        (TOP, (0.9, 0.9), TOP),
        (TOP, (0.1, 0.9), TOP),
        (TOP, (0.1, 0.1), TOP),
    ],
)
def test_an_extreme_rating_is_ruled_out_beside_the_other_side_alone(rating, chances, expected):
    polarity = Polarity(np.array([[chances]]), np.zeros((1, 1, 2), int))
    assert polarity.constrain(np.array([[rating]]), ROOM)[0, 0] == pytest.approx(expected)


def test_many_faint_clauses_do_not_add_up():
    row = np.zeros(1000, int)
    faint = Clauses(row, logit(np.full((1000, 1), 0.2)), row[:, None], np.zeros((1000, 2)))
    chance, _ = SideWeights()(faint, 0, np.zeros((1, 1)))
    assert chance[0, 0] == pytest.approx(1 - 0.9**3, abs=1e-3)


def test_a_rating_logit_is_by_each_aspects_own_scale():
    chances = np.array([[[0, 0, 0, 1, 0], [0.5, 0.5, 0, 0, 0]]])
    aspects = [Aspect("room", Scale(1, 5)), Aspect("again", Scale(0, 1))]
    assert rating_logits(chances, aspects)[0] == pytest.approx([np.log(3), 0])


def test_a_clauses_tone_depends_on_its_sentence_alone(monkeypatch):
    def read(texts):
        combiner = load_combiner()
        return combiner.tone.read(combiner.split(tokenize(texts))[1])

    alone, texts = read([MIXED]), ["Awful", f"I did not. {MIXED} Never again."]
    assert np.allclose(read(texts)[2:5], alone, atol=1e-4)
    monkeypatch.setattr(tone, "BATCH_PIECES", 3)
    assert np.allclose(read(texts)[2:5], alone, atol=1e-4)


def test_the_tone_graph_is_the_network_that_was_trained():
    shipped, network = tone.load_tone(), ToneNetwork()
    network.load_state_dict(as_tensors(shipped.weights))
    _, stream = load_combiner().split(tokenize(["Awful", MIXED]))
    trained = network(torch.from_numpy(shipped.table[stream.pieces]), stream)
    assert np.allclose(shipped.read(stream), trained.detach(), atol=1e-4)


def said(model, text):
    found, names = model.read([text]), np.array([aspect.name for aspect in model.aspects])
    assert (np.maximum(found.complaint, found.praise) <= found.mentioned).all()
    return set(names[voiced(found.complaint[0])]), set(names[voiced(found.praise[0])])


def test_one_sentence_can_complain_and_praise(hotels):
    assert said(hotels, MIXED) == ({"room", "cleanliness", "service"}, {"location"})


@pytest.mark.parametrize(
    "text", ["The room was not dirty at all.", "The staff were never rude.", "It wasn't noisy."]
)
def test_a_denied_fault_is_no_complaint(hotels, text):
    assert not said(hotels, text)[0]


def test_one_aspect_can_have_both_and_each_has_its_sentence(hotels):
    text = "The room was beautiful and spacious. We came by train. The bed was uncomfortable."
    found = hotels.read([text])
    assert "room" in set.intersection(*said(hotels, text))
    assert text[slice(*sentence_at(text, found.praise_at[0, 1]))].startswith("The room")
    assert text[slice(*sentence_at(text, found.complaint_at[0, 1]))].startswith("The bed")
    assert np.allclose(hotels.explain(text, overall=1.0).complaint, found.complaint[0])


def test_a_model_with_no_sentence_labels_finds_a_complaint_beside_praise():
    text = "She is very knowledgeable and listens well, but the receptionist was rude."
    complaints, praise = said(load_rating_model("doctors"), text)
    assert "staff" in complaints - praise
    assert "knowledge" in praise - complaints


@pytest.mark.parametrize(("model", "staff"), [("hotels", "service"), ("doctors", "staff")])
def test_the_reviews_pages_example_praises_the_staff(model, staff):
    complaints, praise = said(load_rating_model(model), EXAMPLE)
    assert staff in praise - complaints


@pytest.mark.parametrize("overall", [None, 1.0])
def test_a_complaint_that_ends_a_glowing_review_counts_and_takes_the_fifth_star(hotels, overall):
    text = GLOWING * 3 + "The bathroom was filthy with mould everywhere."
    complaints, praise = said(hotels, text)
    assert "cleanliness" in complaints - praise
    cleanliness = [aspect.name for aspect in hotels.aspects].index("cleanliness")
    chances = hotels.explain(text, overall).probabilities[cleanliness]
    assert chances.argmax() < 4
    assert chances.sum() == pytest.approx(1)


def test_a_models_own_weights_are_saved_and_one_without_takes_the_default(hotels, tmp_path):
    assert hotels.polarity_weights is None
    deaf = PolarityWeights(SideWeights(about_bias=-20), SideWeights(about_bias=-20))
    replace(hotels, polarity_weights=deaf).save(tmp_path / "deaf", "")
    text = "The room was dirty and the staff were rude."
    assert said(hotels, text)[0]
    assert said(load_rating_model(tmp_path / "deaf"), text) == (set(), set())


def test_a_model_that_cannot_tell_mentions_goes_by_its_stars(hotels):
    found = replace(hotels, mentions="none").read([MIXED])
    assert np.allclose(found.complaint, found.text_only[..., :2].sum(-1))
