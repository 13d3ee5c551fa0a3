"""Topics as the brief, the report and the workbook show them."""

import re

import numpy as np
import pytest
from made_up import book_of, findings_of, reviews_of, summary_of, topics_of

from dmsc_core.insights import caveats, quotes, report
from dmsc_core.insights.count_ranges import Count, count_range
from dmsc_core.insights.scope import Filter, Scope

ROW = np.arange(100)


def brief_of(summary):
    page = report.render(summary).partition("<body>")[2].partition("<section>")[0]
    return " ".join(re.sub("<[^>]+>", " ", page).split())


def test_each_kind_has_its_list_and_a_count_has_its_range():
    reviews = reviews_of(100)
    problems = {"Support > Support does not answer": ROW < 12, "“The lid is loose”": ROW % 20 == 0}
    topics = topics_of(reviews, problems, {"Kind": ROW > 90}, requests={"Add a map": ROW >= 95})
    summary, (low, high) = summary_of(reviews, topics=topics), count_range(12)
    brief = brief_of(summary)
    assert f"about 12 ({low} to {high}) 12%" in brief
    order = ["Support › Support does", "2 “The lid is loose”", "ask for Add a map", "praise Kind"]
    assert sorted(order, key=brief.index) == order
    assert brief.count("8 times in 10") == 1
    sheet = book_of(summary)["Topics"]
    assert sheet.polarity.tolist() == ["complaint", "complaint", "request", "praise"]
    first = sheet.loc[0, ["aspect", "reviews", "reviews_low", "reviews_high"]]
    assert first.tolist() == ["Support", 12, low, high]


@pytest.mark.parametrize(("count", "shown"), [(4, False), (5, True)])
def test_the_brief_names_no_request_or_headline_aspect_on_a_few_reviews(count, shown):
    reviews, few = reviews_of(100), count > ROW
    topics = topics_of(reviews, {}, requests={"Add a map": few})
    brief = brief_of(summary_of(reviews, findings_of(np.where(few, 1, 3)), topics=topics))
    assert ("Add a map" in brief, "most often about" in brief) == (shown, shown)


def test_a_rounded_range_holds_its_count():
    assert Count(106, 106, 107, of=500).shown_range == "106 to 110"
    assert Count(106, 106, 107, of=108).shown_range == "106 to 108"


def test_coverage_is_of_the_reviews_that_complain_and_a_short_list_is_filled_from_the_rest():
    reviews = reviews_of(
        100, texts=[f"Fine {n}." for n in range(99)] + ["The lid came off in my hand."]
    )
    problems = {f"Problem {k}": k == ROW // 5 for k in range(6)}
    summary = summary_of(reviews, topics=topics_of(reviews, problems, unplaced=ROW >= 99))
    assert (
        "These 5 problems cover 81% of the reviews that complain, and the full list 97%."
        in brief_of(summary)
    )  # 25 and 30 of 31
    assert "The lid came off" not in brief_of(summary)
    few = topics_of(reviews, {"Slow": ROW < 5}, unplaced=ROW >= 99)
    assert "other complaints The lid came off in my hand." in brief_of(
        summary_of(reviews, topics=few)
    )


@pytest.mark.parametrize(("shop", "name"), [("x", "The lid is loose"), ("y", "Its top falls off")])
def test_a_quoted_name_never_comes_from_outside_the_filter(shop, name):
    texts = ["The lid is loose!", "A wobbly lid", "Lid wobbles", "It leaks"]
    texts += ["Badly shut", "but its top falls off,", "Will not close"]
    reviews = reviews_of(7, texts=texts, shop=list("xxxxyyy"))
    topics = topics_of(reviews, {"“The lid is loose”": np.ones(7, bool)})
    topics.passages["chance"] = [0.6, 0.7, 0.7, 1.0, 0.8, 0.9, 0.7]
    summary = summary_of(reviews, topics=topics, scope=Scope(Filter(segments={"shop": [shop]})))
    assert f"“{name}”" in brief_of(summary)
    everything = report.render(summary) + "".join(s.to_csv() for s in book_of(summary).values())
    assert ("lid is loose" in everything) == (shop == "x")


def test_a_topic_that_came_with_the_latest_addition_is_marked():
    reviews = reviews_of(100)
    topics = topics_of(reviews, {"Crashes": ROW >= 90, "Slow": ROW % 4 == 0, "Odd": ROW == 99})
    summary = summary_of(reviews, topics=topics, scope=Scope(first_new=80))
    assert summary.topic_view.new == {0}
    assert re.findall(r"(\w+) New\b", brief_of(summary)) == ["Crashes"]


@pytest.mark.parametrize(
    ("text", "passage", "shown"),
    [
        ("Fine. I rang 020 7946 0958, but no one came.", "but no one came.", 2),
        ("Great location 😄 The staff were very friendly", "The staff", 1),
        ("Too slow, and it costs a lot.", "Too slow,", 2),
        ("The lift was broken for a whole week, but I coped.", "The lift was", 1),
        (f"It is {'very ' * 30}big, but it leaks.", "but it leaks.", 1),
    ],
)
def test_a_fragment_is_shown_in_its_sentence_if_that_is_short(text, passage, shown):
    start = text.index(passage)
    end = text.index(",") + 1 if start == 0 else len(text)
    found = quotes.of_passage(reviews_of(1, texts=[text]), 0, (start, end))
    assert len(found.runs) == shown
    assert max(found.runs, key=lambda run: run[1])[0] == text[start:end].rstrip(",")
    assert "7946" not in found.text and "Fine" not in found.text


def test_a_quote_does_not_start_with_the_mark_that_ends_the_clause_before():
    text = f"It is {'very ' * 30}big , and it leaks."
    found = quotes.of_passage(reviews_of(1, texts=[text]), 0, (text.index(","), len(text)))
    assert found.text == "and it leaks."


@pytest.mark.parametrize(
    ("read", "said"),
    [(ROW < 50, "None of these reviews was in the sample"), (ROW < 54, "only 4 of these 50")],
)
def test_a_filter_that_leaves_little_of_the_sample_is_warned_of(read, said):
    topics = topics_of(reviews_of(100), {"Slow": ROW % 2 == 0}, read=read)
    assert said in caveats.topic_sample(topics, ROW >= 50)


def test_a_change_that_no_one_topic_shows_is_put_down_to_its_aspect():
    row = np.arange(600)
    locked_out = (row >= 300) & (row % 5 == 0)
    dates = np.where(row < 300, "2023-06-15", "2024-12-15")
    reviews = reviews_of(600, 4.5 + np.resize([-0.2, 0.2], 600) - 3 * locked_out, dates)
    findings = findings_of(np.where(locked_out, 1, 4), names=["sign-in"])
    summary = summary_of(reviews, findings, topics=topics_of(reviews, {"Slow": row % 7 == 1}))
    assert summary.problems.mentions.kind == "topic"
    assert "Complaints about sign-in rose from 0% of reviews to 20%" in brief_of(summary)
