import numpy as np
import pandas as pd
import pytest

from dmsc_core.errors import InputError
from dmsc_core.intake import read_reviews
from dmsc_core.results.verdicts import decide
from dmsc_core.terms import themes
from dmsc_core.terms.targets import column_spans, listed_spans
from dmsc_core.terms.term_parts import join_parts, sentences_of, skipped, to_part
from dmsc_core.terms.term_results import Terms


def classified(model, text, spans=None):
    table = model.read([text], spans and [spans]).table
    assert [text[a:b] for a, b in zip(table.start, table.end, strict=True)] == table.term.tolist()
    return list(zip(table.term, table.polarity, strict=True))


@pytest.fixture(scope="module")
def part(sample_terms):
    return join_parts(sample_terms[:2])


def test_each_term_has_its_own_polarity(terms_model):
    found = classified(terms_model, "The screen is lovely but the battery is awful.")
    assert found == [("screen", "positive"), ("battery", "negative")]


def test_a_repeated_term_is_classified_in_each_place(terms_model):
    found = classified(terms_model, "The pizza here was great, the pizza next door was vile.")
    assert found == [("pizza", "positive"), ("pizza", "negative")]


def test_offsets_hold_after_emoji_and_markup(terms_model):
    found = classified(terms_model, "  * * * WOW * * * 😍 The chef’s “special” soup was cold")
    assert found[-1][0].endswith("soup")
    assert ("service", "negative") in classified(
        terms_model, "Tasty &amp; cheap<br>The service was slow."
    )


def test_a_target_can_be_anywhere(terms_model):
    assert classified(terms_model, "Staff were wonderful", [(0, 5)]) == [("Staff", "positive")]
    assert classified(terms_model, "I hated the wine list", [(12, 21)]) == [
        ("wine list", "negative")
    ]
    text = "we sat and talked and " * 300 + "the soup was awful"
    at = text.index("soup")
    assert classified(terms_model, text, [(at, at + 4)]) == [("soup", "negative")]
    assert ("soup", "negative") in classified(terms_model, text)


def test_a_result_does_not_depend_on_its_batch(terms_model, sample):
    together = terms_model.read(sample.texts[:12]).table.query("row == 5")
    alone = terms_model.read(sample.texts[5:6]).table
    assert together.term.tolist() == alone.term.tolist() != []
    assert together.confidence.tolist() == pytest.approx(alone.confidence.tolist(), abs=1e-4)


def test_the_view_has_the_papers_position_weights(terms_model):
    view = terms_model.explain("The staff should be a bit more friendly .", (4, 9))
    assert (view.position[1], view.position[7]) == (1, 0.625)
    assert view.attention.shape == (6, 9)
    assert not np.allclose(view.probabilities, view.without_position)


def test_listed_terms_match_whole_words_longest_first():
    spans = listed_spans(["Wine lists, swine, WINE (c++)"], ["wine", "wine list", "c++"])
    assert spans == [[(0, 10), (19, 23), (25, 28)]]
    assert listed_spans(["new news"], ["news"]) == [[(4, 8)]]


@pytest.mark.parametrize(
    "pair",
    [("battery", "batteries"), ("shelf", "shelves"), ("glass", "glasses"), ("child", "children")],
)
def test_a_listed_term_matches_in_either_number(pair):
    assert all(listed_spans([text], [term]) == [[(0, len(text))]] for text in pair for term in pair)


def test_spans_from_columns():
    table = pd.DataFrame({"text": ["Good soup", "Bad wine"], "start": ["5", ""], "end": ["9", ""]})
    assert column_spans(read_reviews(table)) == [[(5, 9)], []]
    with pytest.raises(InputError, match="row 1 has start 5 and end 99"):
        column_spans(read_reviews(table.assign(end=["99", ""])))


def test_net_sentiment_counts_each_review_once():
    polarity = ["positive"] * 3 + ["negative", "neutral", "negative"]
    terms = pd.DataFrame({"lemma": "a", "row": [0, 0, 0, 1, 1, 2], "polarity": polarity})
    found = themes.summary(terms, "lemma").loc[0, ["reviews", "negative", "positive", "net"]]
    assert found.tolist() == [3, 2, 1, pytest.approx((1 - 0.5 - 1) / 3)]


@pytest.mark.parametrize(
    "text",
    [
        "The screen is lovely but the battery is awful.",
        "Awful battery, although the screen is lovely",
        "A lovely screen with an awful battery",
    ],
)
def test_a_term_keeps_only_its_own_opinion_words(text):
    at = text.lower().index
    table = pd.DataFrame({"term": ["screen", "battery"], "polarity": ["positive", "negative"]})
    table = table.assign(row=0, start=table.term.map(at), end=lambda t: t.start + t.term.str.len())
    both = np.array([[at("lovely"), at("awful")]] * 2)
    found = to_part(Terms(table, both, np.ones((2, 2)), np.eye(2)), [text], np.arange(1), "tagger")
    assert found.cues[["term", "word"]].to_numpy().tolist() == [[0, "lovely"], [1, "awful"]]


def test_terms_go_under_the_aspect_of_their_clauses(part, analysed):
    under = themes.under_aspects(part.terms, analysed.words, decide(analysed))
    assert [under[lemma] for lemma in ("bed", "staff", "price")] == ["room", "service", "value"]
    assert set(under) == set(part.terms.lemma)


def test_a_hidden_word_takes_its_terms_and_leaves_the_others_their_words(part, sample):
    def said(part):
        return part.cues.join(part.terms.lemma, on="term")[["lemma", "start", "word"]]

    left = part.without(sample.texts, ["Rooms", "good"])
    wanted = said(part).query(
        r"not lemma.str.contains(r'\brooms?\b') and word not in ('good', 'not good')"
    )
    assert said(left).to_numpy().tolist() == wanted.to_numpy().tolist()
    assert 0 < len(wanted) < len(part.cues)
    assert not left.terms.lemma.str.contains(r"\broom\b").any()


def test_reviews_with_no_term_have_no_theme(terms_model):
    found = to_part(terms_model.read(["Wow"], [[]]), ["Wow"], np.arange(1), "tagger")
    assert themes.group(found.without(["Wow"], ["wow"])) == {}


def test_each_term_comes_with_its_sentence():
    terms = pd.DataFrame({"row": [1, 0, 1], "start": [15, 5, 0]}, index=[7, 3, 5])
    found = sentences_of(terms, ["Good soup", "Wine was fine. Bread was not."])
    assert found.to_dict() == {7: "Bread was not.", 3: "Good soup", 5: "Wine was fine."}


def test_reviews_that_are_not_in_english_are_counted():
    assert skipped(np.array(["en", ""])) is None
    note = skipped(np.array(["de", "es", "es", "", "en"]))
    assert "3 of 5 reviews were skipped (2 Spanish, 1 German)" in note


def test_terms_merge_by_lemma_and_group_into_themes(part):
    assert set(part.terms.lemma[part.terms.term.str.lower().isin(["room", "rooms"])]) == {"room"}
    theme = themes.group(part)
    assert theme["bedroom"] == theme["room"] == "Room"
    assert len({theme[lemma] for lemma in ("breakfast", "room", "staff", "wifi")}) == 4


def test_edits_rename_and_merge_and_later_lemmas_follow():
    found = {"soup": "Soup", "stew": "Soup", "wine": "Wine", "waiter": "Waiter"}
    edited = themes.with_edits(found, {"Soup": "Menu", "wine": "Menu"})
    assert edited == {"soup": "Menu", "stew": "Menu", "wine": "Menu", "waiter": "Waiter"}


def test_a_merge_takes_a_found_theme_along_only_if_it_moves_whole():
    found = {"soup": "Soup", "stew": "Soup", "wine": "Wine"}
    now = themes.with_edits(found, {"stew": "Mains"})
    edits = themes.merge(found, now, ("Soup", "Wine"), "Menu")
    assert edits == dict.fromkeys(["soup", "wine", "Wine"], "Menu")


def test_other_comes_last_however_large():
    terms = pd.DataFrame(
        {"theme": ["Other", "Other", "Room"], "row": range(3), "polarity": "neutral"}
    )
    assert themes.summary(terms, "theme").theme.tolist() == ["Room", "Other"]


def test_a_repeated_text_is_read_once_and_each_row_keeps_its_own_targets(terms_model, monkeypatch):
    text, read, answer = "Lovely screen, awful battery.", [], type(terms_model)._answer
    monkeypatch.setattr(type(terms_model), "_answer", lambda *a: read.extend(a[2]) or answer(*a))
    found = terms_model.read([text] * 4, [[(21, 28)], [], [(21, 28), (7, 13)], [(7, 13)]])
    assert len(read) == 1
    assert found.table[["row", "polarity"]].values.tolist() == [
        [0, "negative"],
        [2, "positive"],
        [2, "negative"],
        [3, "positive"],
    ]
    assert np.array_equal(found.vectors[0], found.vectors[2])
    assert terms_model.read([text] * 2).table.row.tolist() == [0, 0, 1, 1]
