import numpy as np
from made_up import findings_of

from dmsc_core.insights import findings, quotes
from dmsc_core.insights.quotes import Quote, distinct
from dmsc_core.intake import read_reviews
from dmsc_core.pipeline.passes import analyze
from dmsc_core.results import style

NAN = np.nan


def test_a_quote_is_the_sentence_about_the_aspect(hotels):
    reviews = read_reviews(["😍 Great location. The staff were rude. Big room."])
    found = findings.from_ratings(analyze(reviews, hotels))
    k = found.names.index("service")
    runs = quotes.of_word(reviews, found.words, k, 0, found.focus[0, k]).runs
    assert "".join(text for text, _ in runs) == "The staff were rude."
    assert "rude" in [text for text, strength in runs if strength]


def test_reviews_are_ordered_by_their_mean_or_by_one_aspect():
    found = findings_of([[5, 1], [2, NAN], [NAN, NAN], [NAN, 4]])
    assert findings.by_rating(found, found.read, None, lowest=True).tolist() == [1, 0, 3, 2]
    assert findings.by_rating(found, found.read, 1, lowest=False).tolist() == [3, 0]
    assert found.polarity.tolist() == [[1, -1], [-1, 0], [0, 0], [0, 1]]


def test_aspects_that_share_a_colour_get_different_ones_side_by_side():
    assert style.colours([2, 5]) == {2: style.colour(2), 5: style.colour(5)}
    assert style.colours([0, 10, 20]) == {
        0: style.PALETTE[0],
        10: style.PALETTE[1],
        20: style.PALETTE[2],
    }


def test_a_review_that_does_both_is_quoted_for_the_sentence_that_fits(hotels):
    reviews = read_reviews(["The room was huge and lovely. Sadly the room was filthy and smelled."])
    found = findings.from_ratings(analyze(reviews, hotels))
    k = found.names.index("room")
    sides = (side.quotes(reviews, k, found.read) for side in (found.praise, found.complaints))
    assert [side.at(0).text.split()[-1] for side in sides] == ["lovely.", "smelled."]


def test_quotes_differ_from_each_other():
    texts = ["The wifi was slow.", "the WiFi was very slow", "No signal in the rooms.", "Other."]
    found = [Quote(row, (0, 0), ((text, 0.0),)) for row, text in enumerate(texts)]
    assert [quote.row for quote in distinct(found, 2)] == [0, 2]
    assert [quote.row for quote in distinct(found, 2, unlike=texts[:1])] == [2, 3]
