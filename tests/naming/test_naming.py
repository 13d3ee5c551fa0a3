import numpy as np
import pytest

from dmsc_core.errors import InputError
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.models import load_general_model
from dmsc_core.naming import lists, preview, suggestions
from dmsc_core.ratings.about import Named, check, parse_list
from dmsc_core.ratings.sentences import Encoding, Matches, split

TEXTS = ["One. Two.", "Three. ONE.", "Five.", "Six."]
CHANCES = np.array([[0.9, 0.1], [0.7, 0.6], [0.55, 0], [0.8, 0], [0.48, 0.2], [0.1, 0.3]])


@pytest.fixture
def matches():
    return Matches(split(TEXTS), CHANCES, CHANCES * 0.75, CHANCES * 0.1)


def test_a_review_counts_once_however_many_of_its_sentences_match(matches):
    found = preview.tally(matches)
    assert (found.reviews, found.mentions.tolist()) == (4, [2, 1])
    assert (found.complaints.tolist(), found.praise.tolist()) == ([2, 0], [0, 0])
    assert found.uncovered.tolist() == [2, 3]


def test_examples_are_distinct_and_the_best_all_match(matches):
    assert preview.best(matches, 0, 2) == [0, 1]
    assert preview.best(matches, 1, 3) == [1]
    assert preview.borderline(matches, 0, 2) == [2, 4]
    assert preview.borderline(matches, 1, 1) == [5]


def test_examples_of_missed_reviews_put_the_very_short_last():
    texts = ["Good", "Fine", "Good", "The lid came off in my bag", "Covered"]
    assert preview.missed(texts, [0, 1, 2, 3], 3) == [texts[3], "Good", "Fine"]


def test_only_the_names_that_changed_are_matched_again():
    encoding, asked = Encoding(split(TEXTS), None, None, None), []

    class Model:
        def __init__(self, about):
            asked.append([named.name for named in about])
            self.own = CHANCES[:, ["ab".index(named.name) for named in about]]

        def match(self, encoding):
            return Matches(encoding.sentences, self.own, self.own / 2, self.own / 4)

    matcher, a, b = preview.Matcher(encoding, Model), Named("a"), Named("b")
    matcher.match([b])
    assert np.array_equal(matcher.match([a, b]).complaint, CHANCES / 2)
    assert np.array_equal(matcher.match([b, a]).praise, CHANCES[:, ::-1] / 4)
    matcher.match([Named("a", ("first",)), b])
    assert asked == [["b"], ["a"], ["a"]]


def test_names_are_taken_for_what_they_add_and_twins_are_left():
    def column(sentences):
        return np.isin(np.arange(20), sentences).astype(float)

    wide, same, inside, apart, rare = range(10), range(1, 10), range(4), range(10, 13), [18, 19]
    opinion = np.column_stack([column(own) for own in (same, wide, inside, apart, rare)])
    twins = np.eye(5, dtype=bool)
    assert suggestions.cover(opinion, np.ones(5), twins) == [1, 3, 2]
    assert suggestions.cover(opinion, np.array([1, 1, 4, 1, 1]), twins) == [2, 1, 3]
    twins[1, 3] = True
    assert suggestions.cover(opinion, np.ones(5), twins) == [1, 2]


def test_nouns_leave_out_the_product_its_brand_and_vague_words():
    said = [
        "I like this kettle.",
        "The handle is loose.",
        "I wrote to Boilwell about it.",
        "I asked the boilwel.",
        "The thing is good.",
        "The water filter is small.",
    ]
    counted = suggestions.count_nouns(list(load_tagger().pipe(said * 3)))
    assert counted == {"handle": 3, "water filter": 3}


def test_a_starter_name_is_tried_only_if_the_file_uses_its_words():
    said = [f"The battery was {word}." for word in ("flat", "weak", "fine")]
    assert suggestions.candidates(said) == {Named("battery life"): 3 * suggestions.STARTER}


def test_a_file_with_nothing_to_go_on_still_gets_a_list():
    encoding = Encoding(split(["Good", "👍"]), None, None, None)
    assert suggestions.suggest(None, encoding, np.ones(2, bool)) == suggestions.FALLBACK


def test_a_file_in_another_language_gets_a_starter_set_and_none_of_its_own_words():
    said = ["Il cibo era {}.", "Anche il vino era {}.", "Il cameriere era sempre {}."]
    texts = [one.format(word) for one in said for word in ("ottimo", "pessimo", "perfetto")]
    model = load_general_model()
    found = suggestions.suggest(model, model.encode(texts), np.zeros(len(texts), bool))
    assert {"food", "service"} <= {named.name for named in found}
    assert set(found) <= {*suggestions.starter_sets()["Restaurants"], *suggestions.FALLBACK}


def test_the_starter_sets_come_back_from_their_files():
    assert len(suggestions.starter_sets()) == 8
    for about in suggestions.starter_sets().values():
        assert parse_list(lists.to_file(about).splitlines()) == about


def test_commas_part_names_unless_they_part_phrases():
    assert lists.from_typed(" fit,  size ,") == (Named("fit"), Named("size"))
    assert lists.from_typed("fees = charges, tax") == (Named("fees", ("charges", "tax")),)
    with pytest.raises(InputError, match="blank"):
        check(lists.from_typed("  "))


def test_the_first_list_is_what_the_file_has_ratings_for():
    columns, found = ["comfort_rating", "BarBeverages", "score_wifi"], (Named("food"),)
    names = [named.name for named in suggestions.first_list(columns, found)]
    assert names == ["comfort", "bar beverages", "wifi"]
    assert suggestions.first_list(columns[:2], found) == found
