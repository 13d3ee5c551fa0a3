from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from dmsc_core.models import load_rating_model
from dmsc_core.ratings import tone
from dmsc_core.ratings.complaints import Clauses, Joining, Side, leaning
from dmsc_core.results.analysis import voiced
from dmsc_core.schema import Aspect, Scale
from dmsc_core.text import sentence_at, tokenize

MIXED = "Great location but the room was dirty and the staff were rude."


def test_a_review_voices_a_side_if_any_clause_does():
    found = Clauses(
        row=np.array([0, 0, 1]),
        mention=logit([[0.5], [0.8], [0.5]]),
        offset=np.array([[3], [20], [7]]),
        tone=logit([[0.2, 0.9], [0.75, 0.1], [0.5, 0.5]]),
    )
    lean = np.array([[0.0], [np.log(3)]])
    complaint, praise = Joining(Side(stars=-1), Side(shift=np.log(2)))(found, lean)
    assert complaint.chance[:, 0] == pytest.approx([1 - 0.9 * 0.4, 0.5 * 0.25], abs=1e-3)
    odds = 2 * np.array([0.494 / 0.506, 0.25 / 0.75])  # 0.494 = 1 - (1 - 0.45) * (1 - 0.08)
    assert praise.chance[:, 0] == pytest.approx(odds / (1 + odds), abs=1e-3)
    assert (complaint.at.tolist(), praise.at.tolist()) == ([[20], [7]], [[3], [7]])


def test_many_faint_clauses_do_not_add_up():
    row = np.zeros(1000, int)
    faint = Clauses(row, logit(np.full((1000, 1), 0.2)), row[:, None], np.zeros((1000, 2)))
    assert Side()(faint, 0, np.zeros((1, 1))).chance[0, 0] == pytest.approx(1 - 0.9**3, abs=1e-3)


def test_leaning_is_by_each_aspects_own_scale():
    chances = np.array([[[0, 0, 0, 1, 0], [0.5, 0.5, 0, 0, 0]]])
    aspects = [Aspect("room", Scale(1, 5)), Aspect("again", Scale(0, 1))]
    assert leaning(chances, aspects)[0] == pytest.approx([np.log(3), 0])


def test_a_clauses_tone_depends_on_its_sentence_alone(monkeypatch):
    def read(texts):
        shipped = tone.load_tone()
        return shipped.read(shipped.stream(tokenize(texts))[1])

    alone, texts = read([MIXED]), ["Awful", f"I did not. {MIXED} Never again."]
    assert np.allclose(read(texts)[2:5], alone, atol=1e-4)
    monkeypatch.setattr(tone, "BATCH_PIECES", 3)
    assert np.allclose(read(texts)[2:5], alone, atol=1e-4)


def test_the_tone_graph_is_the_network_that_was_trained():
    shipped = tone.load_tone.__wrapped__()  # the shared one may be for inference only
    _, stream = shipped.stream(tokenize(["Awful", MIXED]))
    trained = shipped.network(shipped.table[stream.pieces], stream)
    assert trained.requires_grad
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


def test_a_models_own_joining_is_saved_and_one_without_takes_the_usual(hotels, tmp_path):
    assert hotels.joining is None
    deaf = Joining(Side(about_bias=-20), Side(about_bias=-20))
    replace(hotels, joining=deaf).save(tmp_path / "deaf", "")
    assert said(load_rating_model(tmp_path / "deaf"), MIXED) == (set(), set())


def test_a_model_that_cannot_tell_mentions_goes_by_its_stars(hotels):
    found = replace(hotels, mentions="none").read([MIXED])
    assert np.allclose(found.complaint, found.text_only[..., :2].sum(-1))
