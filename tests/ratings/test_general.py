import numpy as np
import pytest

from dmsc_core.errors import InputError, ModelError
from dmsc_core.models import load_rating_model
from dmsc_core.ratings.about import Answer, AspectSpec, parse_list
from dmsc_core.ratings.passages import Encoding, split

TEXTS = [
    "The battery dies before noon. The screen is bright and sharp.",
    "Bought it for my sister in May.",
    "La batería es excelente, dura tres días.",
    "They take two pounds in commission on every transfer.",
    "👍",
]


@pytest.fixture(scope="module")
def model(general):
    return general.about(parse_list(["battery", "screen"]))


@pytest.fixture(scope="module")
def found(model):
    return model.read(TEXTS)


def test_it_tells_mentions_complaints_and_praise(found):
    assert (found.mentioned[:3] >= 0.5).tolist() == [[True, True], [False, False], [True, False]]
    assert found.ratings[0].tolist() == [-1, 1]
    assert found.ratings[2, 0] == 1
    assert (found.complaint[0] >= 0.5).tolist() == [True, False]
    assert (found.praise[0] >= 0.5).tolist() == [False, True]


def test_attention_sums_to_one_and_lies_in_the_right_sentence(model, found):
    seen = model.explain(TEXTS[0])
    for weights in (seen.global_attention, seen.deliberate_attention):
        assert weights.sum(1) == pytest.approx([1, 1], abs=1e-5)
        first = weights[:, seen.start < TEXTS[0].index(".")].sum(1)
        assert first[0] > 0.9 > 0.1 > first[1]
    assert pytest.approx(found.words.attention[found.words.of(0)], abs=1e-3) == seen.attention.T
    assert found.focus[0, 0] < TEXTS[0].index(".") < found.focus[0, 1]
    assert found.complaint_at[0, 0] < TEXTS[0].index(".") < found.praise_at[0, 1]


def test_a_result_depends_on_neither_its_batch_nor_the_other_names(general, found):
    crowd = parse_list(["fees=charges, commission", "screen", *(f"part {n}" for n in range(48))])
    alone = general.about(crowd).read([TEXTS[0]])
    for name in ("mentioned", "complaint", "praise", "probabilities", "doubt"):
        assert getattr(alone, name)[0, 1] == pytest.approx(getattr(found, name)[0, 1], abs=1e-4)


def test_a_phrase_widens_an_aspect(general):
    both = general.about(parse_list(["extras", "add-ons=extras, commission", "commission"]))
    plain, wide, phrase = both.read([TEXTS[3]]).mentioned[0]
    assert wide >= phrase - 1e-6 > plain


def test_a_long_review_is_read_to_its_end(model):
    long = "We went there on a Tuesday " * 90 + "and the battery is terrible"
    result = model.read([long])
    assert result.complaint[0, 0] > 0.5
    assert result.focus[0, 0] >= long.index("battery")


def test_blocks_and_stored_encodings_give_the_same_results(model, found, monkeypatch):
    kept = model.encode(TEXTS)
    again = model.rate(Encoding(split(TEXTS), kept.embedding, kept.keys, kept.states))
    monkeypatch.setattr("dmsc_core.ratings.general_model.BLOCK_TEXTS", 2)
    for other in (again, model.read(TEXTS)):
        assert other.uncertainty == pytest.approx(found.uncertainty, abs=1e-3)
        assert other.words.row.tolist() == found.words.row.tolist()
    assert model.read([]).mentioned.shape == (0, 2)


def test_lead_doubts_a_vague_review_more_than_a_plain_one(general):
    texts = ["The battery is awful.", "The battery is what it is, I suppose.", "My cat is asleep."]
    plain, vague, silent = general.about([AspectSpec("battery")]).read(texts).uncertainty
    assert vague > max(plain, silent)


def test_answers_carry_over_to_like_sentences_and_into_a_saved_model(general, tmp_path):
    yes = ["It rattles all night.", "A loud hum keeps me awake.", "The fan is so noisy."]
    no = ["The colour is lovely.", "It was cheap.", "Delivery took a week."]
    answers = tuple(Answer(sentence, sentence in yes) for sentence in yes + no)
    taught, texts = general.about([AspectSpec("issue A", (), answers)]), ["It makes a loud noise."]
    before, after = (
        m.read(texts).mentioned[0, 0] for m in (general.about([AspectSpec("issue A")]), taught)
    )
    assert after > 2 * before
    assert (taught.read(yes + no).mentioned[:, 0] > 0.5).tolist() == [True] * 3 + [False] * 3

    taught.save(tmp_path / "saved", "A card")
    assert "rattles" not in (tmp_path / "saved" / "config.json").read_text()
    saved = load_rating_model(tmp_path / "saved")
    for again in (saved, saved.about([AspectSpec("issue A", (), answers)])):
        assert again.read(texts).mentioned[0, 0] == pytest.approx(after)


def test_misuse_says_what_to_do(general, model):
    with pytest.raises(InputError, match="aspects that you name"):
        general.read(TEXTS)
    with pytest.raises(ModelError, match="from the text alone"):
        model.read(TEXTS[:1], overall=np.zeros(1))
    with pytest.raises(ModelError, match="aspects are fixed"):
        load_rating_model("beer", [AspectSpec("foam")])
