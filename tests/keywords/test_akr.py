from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dmsc_core.errors import ModelError
from dmsc_core.keywords import akr
from dmsc_core.keywords.lexicon import find_keywords, negated
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.paths import CHECKPOINTS
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import decide
from dmsc_core.text import tokenize

WORDS = Words(
    row=np.array([0, 0, 0, 1, 1]),
    start=np.arange(5),
    end=np.arange(5) + 1,
    attention=np.array([[0.5], [0.3], [0.2], [0.9], [0.1]]),
    keyword=np.array([0, 1, 0, 1, 2]),
    vocabulary=pd.DataFrame({"word": ["bed", "view", "big"], "kind": ["aspect"] * 2 + ["opinion"]}),
)
BOTH, FIRST = np.array([True, True]), np.array([True, False])


def keywords(text, tagger="tagger"):
    tokens = tokenize([text])
    index, vocabulary = find_keywords(load_tagger(tagger), tokens, np.arange(len(tokens.form)))
    return dict(vocabulary.iloc[index[index >= 0]].to_numpy())


def test_scores_are_equations_9_and_10():
    ranked = akr.tally(WORDS, 0, "aspect", BOTH).ranked(gamma=2)
    assert ranked.word.tolist() == ["view", "bed"]
    assert ranked.score.tolist() == pytest.approx([(0.3 + 0.9) / (2 + 2), (0.5 + 0.2) / (2 + 2)])


def test_equation_11_counts_within_the_rated_reviews_only():
    ranked = akr.tally(WORDS, 0, "aspect", FIRST).ranked(gamma=2)
    assert ranked.score.tolist() == pytest.approx([0.7 / 4, 0.3 / 3])


def test_tallies_of_parts_add_up_to_the_whole():
    parts = akr.tally(WORDS, 0, "aspect", FIRST) + akr.tally(WORDS, 0, "aspect", ~FIRST)
    pd.testing.assert_frame_equal(parts.ranked(), akr.tally(WORDS, 0, "aspect", BOTH).ranked())


def test_leaning_keeps_the_words_that_tell_two_sides_apart():
    first, second = (akr.tally(WORDS, 0, "aspect", rows) for rows in (FIRST, ~FIRST))
    assert first.leaning(second).ranked().word.tolist() == ["bed"]
    assert second.leaning(first).ranked().word.tolist() == ["view"]


def test_a_participle_that_describes_is_not_cut_to_its_verb():
    assert "appointed" in keywords("The room was nicely appointed.")


def test_stop_words_and_empty_filters():
    assert akr.tally(WORDS, 0, "aspect", BOTH).ranked(stop_words=[" View"]).word.tolist() == ["bed"]
    assert akr.tally(WORDS, 0, "aspect", ~BOTH).ranked().empty


def test_the_sentences_behind_a_word_come_most_attended_first():
    assert akr.occurrences(WORDS, 0, "view", "aspect", BOTH).tolist() == [3, 1]
    assert akr.occurrences(WORDS, 0, "bed", "aspect", BOTH).tolist() == [0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("not clean, not friendly", ["clean", "friendly"]),
        ("It wasn’t very clean or quiet but cheap", ["clean", "quiet"]),
        ("The room did not feel clean. Nice view", ["clean"]),
        ("No wifi", ["wifi"]),
        ("not only clean but quiet", []),
        ("They could not have been friendlier", []),
        ("I can't recommend it enough", []),
        ("I can't recommend it", ["recommend"]),
        ("No, lovely", []),
    ],
)
def test_what_a_negation_covers(text, words):
    tokens = tokenize([text])
    assert [tokens.forms[form] for form in tokens.form[negated(tokens)]] == words


def test_words_are_lemmas_of_their_kind_and_keep_their_negation():
    assert keywords("not clean, not friendly") == {
        "not clean": "opinion",
        "not friendly": "opinion",
    }
    assert keywords("We loved the spacious rooms, but there were no towels.") == {
        "love": "opinion", "spacious": "opinion", "room": "aspect", "no towel": "aspect",
    }  # fmt: skip


def test_another_pipeline_can_be_named():
    assert keywords("The beds were soft.", str(CHECKPOINTS / "tagger"))["bed"] == "aspect"
    with pytest.raises(ModelError, match="could not be loaded. Install it"):
        load_tagger("en_no_such_pipeline")


def test_the_sample_gives_keywords_that_fit(sample, analysed):
    table = akr.keyword_table([akr.tally_all(analysed.words, decide(analysed), sample.readable)])
    assert "staff" in table.query("aspect == 'service' and kind == 'aspect'").word[:5].tolist()
    assert "spotless" in table.query("aspect == 'cleanliness' and rating == 5").word[:5].tolist()


def test_a_word_belongs_to_the_aspect_that_attends_to_it_most():
    attention = np.hstack([WORDS.attention, np.full((5, 1), 0.4)])
    assert replace(WORDS, attention=attention).owners.tolist() == [1, 0, 1]


def test_a_clouds_reviews_follow_true_ratings_where_there_are_any(analysed):
    truth = np.full(analysed.mentioned.shape, np.nan)
    row = np.flatnonzero(akr.reviews_about(decide(analysed), 1, side=1))[0]
    truth[row, 1] = 2
    verdicts = decide(analysed, truth=truth)
    asked = ({}, {"side": 1}, {"side": -1}, {"rating": 2})
    assert [akr.reviews_about(verdicts, 1, **how)[row] for how in asked] == [1, 0, 1, 1]
