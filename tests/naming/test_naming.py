import numpy as np
import pandas as pd
import pytest

from dmsc_core.errors import InputError
from dmsc_core.intake import ReadOptions, read_reviews
from dmsc_core.naming import lists, preview, suggestions
from dmsc_core.pipeline import topic_pass
from dmsc_core.ratings.about import AspectSpec, check, parse_list
from dmsc_core.ratings.passages import Encoding, Matches, split
from dmsc_core.topics.catalogue import read_catalogue
from dmsc_core.topics.passages import Corpus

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
            return Matches(encoding.passages, self.own, self.own / 2, self.own / 4)

    matcher, a, b = preview.Matcher(encoding, Model), AspectSpec("a"), AspectSpec("b")
    matcher.match([b])
    assert np.array_equal(matcher.match([a, b]).complaint, CHANCES / 2)
    assert np.array_equal(matcher.match([b, a]).praise, CHANCES[:, ::-1] / 4)
    matcher.match([AspectSpec("a", ("first",)), b])
    assert asked == [["b"], ["a"], ["a"]]


def suggested(general, reviews):
    passages = topic_pass.passages_of(general.encode(reviews.texts), general)
    return suggestions.suggest_aspects(Corpus(passages, reviews), topic_pass.finder_of(general))


def test_a_file_with_nothing_to_go_on_still_gets_a_list(general):
    assert len(suggested(general, read_reviews(["Good", "Fine"]))) >= suggestions.FEWEST


@pytest.mark.parametrize(
    "said",
    [
        ["The Zorbo food was cold.", "The waiter was rude to us.", "The portions were tiny."],
        ["Il cibo era freddo.", "Il cameriere era scortese.", "Le porzioni erano minuscole."],
    ],
)
def test_any_language_gets_the_aspects_of_the_statements_that_it_says(general, said):
    found = {named.name for named in suggested(general, read_reviews(said))}
    assert "portions" in found and found & {"food", "meals", "cooking"}
    assert found <= {
        s.aspect.lower() for part in read_catalogue().values() for s in part.statements
    }


def test_the_industries_aspects_come_back_from_their_files():
    assert len(suggestions.industry_aspects()) >= 24
    for about in suggestions.industry_aspects().values():
        assert parse_list(lists.to_file(about).splitlines()) == about


def test_commas_part_names_unless_they_part_phrases():
    assert lists.from_typed(" fit,  size ,") == (AspectSpec("fit"), AspectSpec("size"))
    assert lists.from_typed("fees = charges, tax") == (AspectSpec("fees", ("charges", "tax")),)
    with pytest.raises(InputError, match="blank"):
        check(lists.from_typed("  "))


def test_the_suggested_aspects_are_those_that_the_file_has_ratings_for(general):
    table = pd.DataFrame({"review": [f"The food was good on day {day}." for day in range(5)]})
    table = table.assign(
        **dict.fromkeys(["comfort_rating", "BarBeverages", "score_wifi"], range(1, 6))
    )
    reviews = read_reviews(table, options=ReadOptions(aspects=tuple(table.columns[1:])))
    found = suggested(general, reviews)
    assert [named.name for named in found] == ["comfort", "bar beverages", "wifi"]
