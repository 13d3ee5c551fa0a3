"""Nothing that is made to be passed on holds a personal detail, and the stored text stays whole."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import book_of, findings_of, reviews_of, summary_of, topics_of

import dmsc_core
from dmsc_core.insights import quotes, report
from dmsc_core.insights.scope import Filter, Scope
from dmsc_core.intake import read_reviews

TEXTS = [
    "My refund never came, write to me at jo.sample@example.com.",
    "Still no refund for order 402-5519873-0012345.",
    "No refund yet, call me on +44 7700 900123.",
    "The refund to GB82 WEST 1234 5698 7654 32 never arrived.",
    "They never refunded my card 4111 1111 1111 1111.",
    "I am still waiting for my refund, see https://example.com/t/8812.",
    "Refund promised in May and never paid.",
]
SECRETS = ["jo.sample", "example.com", "5519873", "900123", "GB82", "5698", "4111", "8812"]


def leaks(text):
    return [secret for secret in SECRETS if secret in text]


def body(page):
    return page.partition("<body>")[2]


def test_a_file_with_no_term_gets_a_report_with_its_details_masked():
    page = body(dmsc_core.report(pd.DataFrame({"rating": 1, "review": TEXTS})))
    assert "refund" in page.partition("The biggest problems")[2].partition("What people")[0]
    assert leaks(page) == []


@pytest.mark.parametrize("row", range(6))
def test_a_topics_name_its_quotes_and_the_search_are_masked(row):
    reviews = reviews_of(4, texts=[f"{TEXTS[row]} {word * 9}" for word in "abcd"])
    topics = topics_of(reviews, {TEXTS[row]: np.ones(4, bool)})
    scope = Scope(Filter(TEXTS[row]))
    summary = summary_of(reviews, findings_of([1] * 4), topics=topics, scope=scope)
    assert summary.by_kind["problem"].commonest[0].count == 4
    assert leaks(body(report.render(summary))) == []
    assert leaks(" ".join(sheet.to_csv() for sheet in book_of(summary).values())) == []
    assert reviews.texts[0].startswith(TEXTS[row])


def test_a_quote_that_cuts_or_highlights_a_detail_shows_none_of_it():
    reviews = reviews_of(1, texts=[TEXTS[4]])
    found = quotes.of_span(reviews, 0, (5, 37), [(11, 19, 1.0), (28, 32, 0.5)])
    assert found.runs == (("never ", 0), ("refunded", 1), (" my card [card number]", 0))


def test_the_workbook_holds_other_columns_only_when_asked():
    reviews = reviews_of(7, np.ones(7), texts=TEXTS, shop=list("xyxyxyx"))
    table = reviews.table.assign(author="Jo Sample", email="jo.sample@example.com")
    summary = summary_of(replace(reviews, table=table))
    assert list(book_of(summary)["Reviews"]) == ["text", "shop", "row", "status", "language"]
    assert set(book_of(summary, all_columns=True)["Reviews"].email) == {"jo.sample@example.com"}


def test_the_words_of_an_address_are_no_keywords(hotels):
    def words(place):
        texts = [f"The staff were rude at {place}, and the room was dirty."] * 3
        return set(dmsc_core.keywords(read_reviews(texts), hotels).word)

    assert "garden" in words("the Garden Street")
    assert "garden" not in words("12 Garden Street")
