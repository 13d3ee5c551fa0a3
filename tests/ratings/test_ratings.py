import numpy as np
import pandas as pd
import pytest

from dmsc_core.insights.removal import remove_words
from dmsc_core.intake import read_reviews
from dmsc_core.models import choose_model
from dmsc_core.pipeline import passes
from dmsc_core.pipeline.passes import AnalyzeOptions, analyze
from dmsc_core.results.verdicts import Labels, decide, rating_columns
from dmsc_core.schema import Aspect

VALUE, ROOM, LOCATION, CLEANLINESS, CHECK_IN, SERVICE, BUSINESS = range(7)
MIXED = "The location is perfect, right by the station. Sadly the staff were rude and unhelpful."


def strongest(reviews, analysis, row, k):
    words, own = analysis.words, analysis.words.of(row)
    top = own.start + words.attention[own, k].argmax()
    return reviews.texts[row][words.start[top] : words.end[top]]


def test_aspects_get_their_own_ratings_and_silence_is_not_a_rating(hotels):
    reviews = read_reviews([MIXED])
    found = analyze(reviews, hotels)
    assert found.ratings[0, LOCATION] >= 4
    assert found.ratings[0, SERVICE] <= 2
    assert np.flatnonzero(found.mentioned[0] >= 0.5).tolist() == [LOCATION, SERVICE]
    assert strongest(reviews, found, 0, SERVICE) in ("rude", "unhelpful", "staff")


def test_a_long_review_is_read_to_its_last_sentence(hotels):
    filler = "We walked along the river and then looked round the old market for a while. " * 340
    reviews = read_reviews([filler + "The staff were rude and unhelpful.", filler])
    found = analyze(reviews, hotels)
    assert found.mentioned[0, SERVICE] > 0.5 > found.mentioned[1, SERVICE]
    assert found.expected[0, SERVICE] < found.expected[1, SERVICE] - 0.5
    assert found.focus[0, SERVICE] > len(filler)


def test_results_depend_on_neither_batch_nor_chunk(sample, hotels, analysed, monkeypatch):
    rows = np.array([150, 3, 77])
    monkeypatch.setattr(passes, "CHUNK_ROWS", 2)
    part = analyze(sample.take(rows), hotels, AnalyzeOptions(uncertainty_baselines=True))
    assert np.allclose(part.probabilities, analysed.probabilities[rows], atol=1e-5)
    assert np.allclose(part.uncertainty, analysed.uncertainty[rows], atol=1e-3)
    for name, score in part.uncertainty_baselines.items():
        assert np.allclose(score, analysed.uncertainty_baselines[name][rows], atol=1e-3)
    assert np.array_equal(
        part.words.start[part.words.of(2)], analysed.words.start[analysed.words.of(77)]
    )


@pytest.mark.parametrize("good", [[], [MIXED]])
def test_rows_that_cannot_be_read_have_no_result(hotels, good):
    found = analyze(
        read_reviews(["", "😍😍", *good]),
        hotels,
        AnalyzeOptions(tagger="tagger", uncertainty_baselines=True),
    )
    assert np.isnan(found.ratings[:2]).all()
    assert not np.isnan(found.ratings[2:]).any()


def test_an_overall_rating_is_converted_before_the_model_sees_it(hotels):
    def rated(overall):
        table = pd.DataFrame({"review": [MIXED] * 2, "rating": overall})
        return analyze(read_reviews(table), hotels, AnalyzeOptions(overall=True))

    five, ten = rated([1, 5]), rated([1, 10])
    assert np.allclose(five.probabilities, ten.probabilities)
    assert five.expected[0, ROOM] < five.expected[1, ROOM] - 0.3
    assert np.allclose(five.text_only[0], five.text_only[1], atol=1e-6)


def test_offsets_hold_after_emoji_and_curly_quotes(hotels):
    text = "  * * * WOW * * * 😍 The chef’s “special” soup was cold"
    seen = hotels.explain(text)
    words = [text[a:b] for a, b in zip(seen.start, seen.end, strict=True)]
    assert words == ["WOW", "chef’s", "special", "soup", "cold"]


def test_removing_the_highlights_moves_a_rating_more_than_removing_random_words(hotels):
    seen = hotels.explain("We came by train for a weekend in May with two friends. " + MIXED)
    found = remove_words(hotels, seen, SERVICE, seen.attention[SERVICE])
    assert found.highlighted.rating - found.original > found.random.moved


def test_a_label_overrides_the_prediction(sample, analysed):
    labels = Labels.none(len(sample), 7)
    labels.given[0, [ROOM, VALUE]] = True
    labels.rating[0, ROOM] = 2
    verdicts = decide(analysed, labels)
    assert verdicts.rating[0, ROOM] == verdicts.grouping[0, ROOM] == 2
    assert verdicts.mentioned[0, [ROOM, VALUE]].tolist() == [True, False]
    assert np.array_equal(verdicts.rating[1:], analysed.ratings[1:])


def test_columns_are_matched_to_aspects_by_name():
    aspects = [Aspect("room"), Aspect("check_in"), Aspect("value"), Aspect("service")]
    columns = ["Rooms rating", "Check-in / front desk", "score_value", "Business service"]
    assert list(rating_columns(columns, aspects).items()) == [
        ("room", "Rooms rating"), ("value", "score_value"), ("check_in", "Check-in / front desk"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("Our room was clean, and the hotel is a short walk from the beach.", "hotels"),
        ("Pours amber with a white head. Aroma of hops and citrus, bitter finish.", "beer"),
        ("The doctor listens, and her office staff got me an appointment.", "doctors"),
        ("Friendly staff and service, and the restaurant's food is worth the walk.", None),
        ("The phone's battery drains overnight and the camera is blurry.", None),
    ],
)
def test_the_model_that_fits_is_suggested(text, model):
    assert choose_model([text]) == (model or "general")
    assert choose_model([text], otherwise="hotels") == (model or "hotels")
