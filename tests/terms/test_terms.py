import numpy as np
import pandas as pd
import pytest

from dmsc_core.errors import InputError
from dmsc_core.insights import findings, summaries
from dmsc_core.intake import read_reviews
from dmsc_core.pipeline.passes import term_parts
from dmsc_core.terms import themes
from dmsc_core.terms.targets import column_spans, listed_spans
from dmsc_core.terms.term_parts import join_parts


def classified(model, text, spans=None):
    table = model.read([text], spans and [spans]).table
    assert [text[a:b] for a, b in zip(table.start, table.end, strict=True)] == table.term.tolist()
    return list(zip(table.term, table.polarity, strict=True))


@pytest.fixture(scope="module")
def part(terms_model, sample):
    return join_parts(
        list(term_parts(sample, terms_model, waiting=np.split(np.arange(120), [100])))
    )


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
    assert together.confidence.tolist() == pytest.approx(alone.confidence.tolist(), abs=0.02)


def test_the_view_has_the_papers_position_weights(terms_model):
    view = terms_model.explain("The staff should be a bit more friendly .", (4, 9))
    assert (view.position[1], view.position[7]) == (1, 0.625)
    assert view.attention.shape == (6, 9)
    assert not np.allclose(view.probabilities, view.without_position)


def test_listed_terms_match_whole_words_longest_first():
    spans = listed_spans(["Wine lists, swine, WINE (c++)"], ["wine", "wine list", "c++"])
    assert spans == [[(0, 10), (19, 23), (25, 28)]]


def test_spans_from_columns():
    table = pd.DataFrame({"text": ["Good soup", "Bad wine"], "start": ["5", ""], "end": ["9", ""]})
    assert column_spans(read_reviews(table)) == [[(5, 9)], []]
    with pytest.raises(InputError, match="row 1 has start 5 and end 99"):
        column_spans(read_reviews(table.assign(end=["99", ""])))


def test_net_sentiment_is_share_positive_minus_share_negative():
    terms = pd.DataFrame({"lemma": "a", "polarity": ["positive"] * 3 + ["negative", "neutral"]})
    assert themes.summary(terms, "lemma").loc[0, ["mentions", "net"]].tolist() == [5, 0.4]


def test_terms_merge_by_lemma_and_group_into_themes(part):
    assert set(part.terms.lemma[part.terms.term.str.lower().isin(["room", "rooms"])]) == {"room"}
    theme = themes.group(part)
    assert theme["breakfast"] == theme["food"] != theme["room"] != theme["staff"]


def test_edits_rename_and_merge_and_later_lemmas_follow():
    found = {"soup": "Soup", "stew": "Soup", "wine": "Wine", "waiter": "Waiter"}
    edited = themes.with_edits(found, {"Soup": "Menu", "wine": "Menu"})
    assert edited == {"soup": "Menu", "stew": "Menu", "wine": "Menu", "waiter": "Waiter"}


def test_themes_serve_the_overview_as_aspects_do(part, sample):
    theme = themes.group(part)
    found = findings.from_themes(part, theme, len(sample))
    k, everyone = found.names.index(theme["staff"]), np.ones(len(sample), dtype=bool)
    mentioning = part.terms.row[part.terms.lemma.map(theme) == theme["staff"]].nunique()
    assert summaries.scorecard(found, everyone).share[k] == mentioning / 120
    assert len(summaries.opinion_words(found, k, everyone, praise=True))


def test_a_merge_takes_a_found_theme_along_only_if_it_moves_whole():
    found = {"soup": "Soup", "stew": "Soup", "wine": "Wine"}
    now = themes.with_edits(found, {"stew": "Mains"})
    edits = themes.merge(found, now, ("Soup", "Wine"), "Menu")
    assert edits == dict.fromkeys(["soup", "wine", "Wine"], "Menu")


def test_other_comes_last_however_large():
    terms = pd.DataFrame({"theme": ["Other", "Other", "Room"], "polarity": "neutral"})
    assert themes.summary(terms, "theme").theme.tolist() == ["Room", "Other"]
