import numpy as np
import pytest

from dmsc_core.keywords.highlights import highlight
from dmsc_core.models import load_general_model, load_rating_model
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.text import tokenize


def shares(text, start, weights):
    found = highlight(text, start, weights[None])
    return {
        text[a:b]: share for a, b, share in zip(*found[:2], found.share[0], strict=True) if share
    }


def marked(text, **attention):
    tokens = tokenize([text])
    weights = np.array([attention.get(tokens.forms[form], 0.0) for form in tokens.form])
    return shares(text, tokens.start, weights)


def test_a_clause_that_stands_out_adds_its_next_phrase_and_another_clause_nothing():
    text = "The old carpet was not very clean, but the view was lovely."
    found = marked(text, carpet=0.87, old=0.01, very=0.01, clean=0.02, lovely=0.09)
    assert found == pytest.approx({"carpet": 0.87, "not very clean": 0.03})


@pytest.mark.parametrize(
    ("text", "word", "phrase"),
    [
        ("They could not have been kinder", "kinder", "could not have been kinder"),
        ("It wasn’t a good fit", "good", "wasn’t a good"),
        ("It is not clean", "not", "not clean"),
        ("It was much too small", "small", "much too small"),
        ("The Wi-Fi - slow", "Wi", "Wi-Fi"),
        ("No, lovely", "lovely", "lovely"),
        ("It was not. Clean", "Clean", "Clean"),
        ("It was very pretty and new", "pretty", "very pretty"),
        ("I would not", "not", "would not"),
    ],
)
def test_a_word_keeps_its_negation_and_degree(text, word, phrase):
    assert marked(text, **{word: 1.0}) == {phrase: 1.0}


def test_a_text_with_no_attended_word_has_no_highlight():
    assert shares("", np.zeros(0, int), np.zeros(0)) == {}


def test_both_kinds_of_model_highlight_the_opinion():
    text = "The carpet was not clean, but the staff could not have been kinder."
    named = load_general_model("general").about([AspectSpec("cleanliness"), AspectSpec("service")])
    for model in (load_rating_model("hotels"), named):
        seen = model.explain(text)
        found = {
            aspect.name: shares(text, seen.start, weights)
            for aspect, weights in zip(seen.aspects, seen.attention, strict=True)
        }
        assert "not clean" in found["cleanliness"]
        assert {"staff", "could not have been kinder"} <= set(found["service"])
